// Joins a thread's accesses to neighbouring cells into aligned ones of up to 16 bytes, and repeated loads into one.
//
// Within a stretch of straight code, loads or stores whose addresses differ by constants form a *cluster*. A cluster is
// cut into aligned *chunks* that its cells fill. A chunk is loaded where its first load was, or stored where its last
// store was.
#include "compiler/passes/threads/threads.h"

#include <stdlib.h>

enum {
    WORD = 4,
    WORDS = THREADS_WIDEST_ACCESS / WORD,
    MAX_OPEN = 64,
    MAX_MEMBERS = 256,
    FAR = 1 << 20,
    ALL_ZEROS = 32
};

typedef struct {
    const ir_inst *access;
    int64_t at; // in bytes, from the cluster's base
    uint32_t order;
} member;

typedef TW_LIST(member) members;

typedef struct {
    const ir_inst *base; // the index, less a constant; NULL if it is all constant
    const ir_inst *first;
    members cells;
    members overwritten; // of loads: the stores since the first, which a later load must not pass
} cluster;

typedef struct {
    int64_t at;
    uint32_t size;
    const member *cells;
    size_t count;
    const member *leader; // where the access happens
    ir_inst *words[WORDS];
} chunk;

typedef struct {
    ir_rewriter r;
    uint8_t *zeros; // by id: the low bits of an integer that are known to be zero
    chunk **chunks; // by id
    int64_t *at;    // by id, for a member of a chunk
    cluster open[MAX_OPEN];
    size_t open_count;
    uint32_t order;
    bool changed;
} joiner;

// ---- Alignment ----

static unsigned low_zeros(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits | (uint64_t)1 << ALL_ZEROS);
}

static unsigned zeros_of(const joiner *j, const ir_inst *value)
{
    return !value ? ALL_ZEROS : value->op == IR_CONST ? low_zeros(value->imm) : j->zeros[value->id];
}

static unsigned find_zeros(const joiner *j, const ir_inst *inst, const uint8_t *of_variables)
{
    if (inst->op == IR_GET)
        return of_variables[inst->imm];
    if (!ir_is(inst, IR_ARITH) || !ir_is_integer(inst->type))
        return 0;
    unsigned first = zeros_of(j, inst->args[0]), last = zeros_of(j, inst->args[inst->arg_count - 1]);
    switch (inst->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_OR:
    case IR_MIN:
    case IR_MAX:
    case IR_SEXT:
    case IR_ZEXT:
    case IR_TRUNC: return threads_least(first, last);
    case IR_SELECT: return threads_least(zeros_of(j, inst->args[1]), last);
    case IR_AND: return first > last ? first : last;
    case IR_MUL: return threads_least(first + last, ALL_ZEROS);
    case IR_SHL:
        return inst->args[1]->op == IR_CONST ? threads_least(first + inst->args[1]->imm % 32, ALL_ZEROS) : first;
    default: return 0;
    }
}

// Starts each variable from "all zeros", so that a counter in steps of 4 keeps its two.
static void find_all_zeros(joiner *j)
{
    const ir_function *function = j->r.old;
    uint8_t *of_variables = TW_NEW_ARRAY(j->r.arena, uint8_t, function->variables.count);
    for (size_t i = 0; i < function->variables.count; i++)
        of_variables[i] = ALL_ZEROS;
    for (bool changed = true; changed;) {
        changed = false;
        IR_WALK(inst, &function->body) {
            j->zeros[inst->id] = (uint8_t)find_zeros(j, inst, of_variables);
            if (inst->op == IR_SET && zeros_of(j, inst->args[0]) < of_variables[inst->imm]) {
                of_variables[inst->imm] = (uint8_t)zeros_of(j, inst->args[0]);
                changed = true;
            }
        }
    }
}

// ---- Cutting a cluster into chunks ----

static const tw_object *object_of(const joiner *j, const ir_inst *access)
{
    return &j->r.old->objects.items[access->args[0]->imm];
}

static int64_t end_of(const member *cell)
{
    return cell->at + tw_ir_cell_size(cell->access->access.cell);
}

static int by_address(const void *first, const void *second)
{
    const member *a = first, *b = second;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : (a->order > b->order) - (a->order < b->order);
}

// How many cells, from the first, fill `size` bytes; 0 if they do not. A load may skip some in the middle.
static size_t count_filling(const member *cells, size_t count, uint32_t size)
{
    int64_t end = cells[0].at + size, reached = cells[0].at;
    size_t taken = 0;
    for (; taken < count && end_of(&cells[taken]) <= end; taken++) {
        const member *cell = &cells[taken];
        if (cell->at % (end_of(cell) - cell->at) || (cell->access->op == IR_STORE && cell->at != reached))
            return 0;
        reached = end_of(cell) > reached ? end_of(cell) : reached;
    }
    return reached == end ? taken : 0;
}

static void add_chunk(joiner *j, const member *cells, size_t count, uint32_t size)
{
    chunk *joined = TW_NEW(j->r.arena, chunk);
    *joined = (chunk){.at = cells[0].at, .size = size, .cells = cells, .count = count, .leader = cells};
    for (const member *cell = cells; cell < cells + count; cell++) {
        if ((cell->order < joined->leader->order) == (cell->access->op == IR_LOAD))
            joined->leader = cell;
        j->chunks[cell->access->id] = joined;
        j->at[cell->access->id] = cell->at;
    }
    j->changed = true;
}

static void close_cluster(joiner *j, size_t index)
{
    cluster c = j->open[index];
    j->open[index] = j->open[--j->open_count];
    const tw_object *object = object_of(j, c.first);
    uint64_t multiples =
        threads_alignment(object) | THREADS_WIDEST_ACCESS | (uint64_t)c.first->access.scale << zeros_of(j, c.base);
    qsort(c.cells.items, c.cells.count, sizeof(member), by_address);
    for (size_t i = 0, taken; i < c.cells.count; i += taken ? taken : 1) {
        uint32_t size = 1u << low_zeros(multiples | (uint64_t)c.cells.items[i].at);
        while (!(taken = count_filling(&c.cells.items[i], c.cells.count - i, size)) && size > 1)
            size /= 2;
        if (taken > 1)
            add_chunk(j, &c.cells.items[i], taken, size);
    }
}

static void close_all(joiner *j)
{
    while (j->open_count)
        close_cluster(j, 0);
}

// ---- Gathering clusters ----

static bool is_near(int64_t distance)
{
    return distance > -FAR && distance < FAR;
}

// Both of two accesses are in bounds, so if their indices differ by a small constant, neither sum has wrapped.
static member split_address(const ir_inst *access, const ir_inst **base)
{
    const ir_inst *index = access->args[1];
    int64_t term = 0;
    while (index->op == IR_ADD && index->args[1]->op == IR_CONST && is_near(ir_const_value(index->args[1])) &&
           is_near(term)) {
        term += ir_const_value(index->args[1]);
        index = index->args[0];
    }
    bool is_constant = index->op == IR_CONST && is_near(ir_const_value(index));
    *base = is_constant ? NULL : index;
    term += is_constant ? ir_const_value(index) : 0;
    return (member){access, term * access->access.scale + access->access.offset, 0};
}

static bool overlaps(const members *cells, const member *cell)
{
    for (size_t i = 0; i < cells->count; i++)
        if (cells->items[i].at < end_of(cell) && cell->at < end_of(&cells->items[i]))
            return true;
    return false;
}

static bool shares_base(const cluster *c, const ir_inst *access, const ir_inst *base)
{
    return c->first->args[0] == access->args[0] && c->base == base &&
           (!base || c->first->access.scale == access->access.scale);
}

// Whether the cluster must end before the access.
static bool is_in_the_way(joiner *j, cluster *c, const member *cell, const ir_inst *base)
{
    const ir_inst *access = cell->access;
    bool of_loads = c->first->op == IR_LOAD;
    if (!shares_base(c, access, base))
        return !(of_loads && access->op == IR_LOAD) && ir_may_alias(object_of(j, c->first), object_of(j, access));
    if (c->cells.count + c->overwritten.count >= MAX_MEMBERS)
        return true;
    if (of_loads && access->op == IR_STORE) {
        TW_PUSH(j->r.arena, c->overwritten, *cell);
        return false;
    }
    return overlaps(of_loads ? &c->overwritten : &c->cells, cell);
}

static void gather(joiner *j, const ir_inst *access)
{
    tw_space space = object_of(j, access)->space;
    if (space != TW_SPACE_GLOBAL && space != TW_SPACE_SHARED)
        return;
    const ir_inst *base;
    member cell = split_address(access, &base);
    cell.order = j->order++;
    for (size_t i = j->open_count; i-- > 0;)
        if (is_in_the_way(j, &j->open[i], &cell, base))
            close_cluster(j, i);

    cluster *home = j->open;
    while (home < j->open + j->open_count && !(home->first->op == access->op && shares_base(home, access, base)))
        home++;
    if (home == j->open + j->open_count) {
        if (j->open_count == MAX_OPEN)
            close_all(j);
        home = &j->open[j->open_count++];
        *home = (cluster){.base = base, .first = access};
    }
    TW_PUSH(j->r.arena, home->cells, cell);
}

static void gather_region(joiner *j, const ir_region *region)
{
    IR_EACH(inst, region) {
        if (inst->op == IR_LOAD || inst->op == IR_STORE)
            gather(j, inst);
        else if (ir_is(inst, IR_EFFECT) && inst->op != IR_SET)
            close_all(j);
        if (ir_is(inst, IR_NESTS))
            gather_region(j, inst->body);
        if (inst->op == IR_IF)
            gather_region(j, inst->orelse);
    }
    close_all(j);
}

// ---- Rewriting ----

static ir_inst *from_words(ir_builder *b, ir_inst *const *words, ir_cell cell, int64_t at)
{
    ir_type type = tw_ir_cell_type(cell);
    int64_t bits = 8 * (int64_t)tw_ir_cell_size(cell), shift = at % WORD * 8;
    ir_inst *value = words[at / WORD];
    if (cell == IR_CELL_I8 || cell == IR_CELL_I16)
        return tw_ir_binary_int(b, IR_SAR, tw_ir_binary_int(b, IR_SHL, value, 32 - bits - shift), 32 - bits);
    if (bits < 32)
        return tw_ir_binary_int(b, IR_AND, tw_ir_binary_int(b, IR_SHR, value, shift), (1 << bits) - 1);
    if (bits == 64) {
        ir_inst *high = tw_ir_binary_int(b, IR_SHL, tw_ir_convert(b, IR_ZEXT, IR_I64, words[at / WORD + 1]), 32);
        value = tw_ir_binary(b, IR_OR, high, tw_ir_convert(b, IR_ZEXT, IR_I64, value));
    }
    return ir_is_float(type) ? tw_ir_convert(b, IR_BITCAST, type, value) : value;
}

static void into_words(ir_builder *b, ir_inst **words, ir_cell cell, int64_t at, ir_inst *value)
{
    int64_t bits = 8 * (int64_t)tw_ir_cell_size(cell);
    ir_inst **word = &words[at / WORD];
    if (ir_is_float(value->type))
        value = tw_ir_convert(b, IR_BITCAST, bits == 64 ? IR_I64 : IR_I32, value);
    if (bits < 32)
        value = tw_ir_binary_int(b, IR_SHL, tw_ir_binary_int(b, IR_AND, value, (1 << bits) - 1), at % WORD * 8);
    if (bits == 64)
        word[1] = tw_ir_resize(b, IR_I32, tw_ir_binary_int(b, IR_SHR, value, 32));
    *word = *word ? tw_ir_binary(b, IR_OR, *word, value) : tw_ir_resize(b, IR_I32, value);
}

static ir_cell cell_of_size(uint32_t size)
{
    return size == 1 ? IR_CELL_U8 : size == 2 ? IR_CELL_U16 : size == 8 ? IR_CELL_I64 : IR_CELL_I32;
}

// Loads the chunk, or stores `value` to it, by way of its leader's index.
static ir_inst *access_chunk(joiner *j, const chunk *c, ir_inst *value)
{
    const ir_inst *old = c->leader->access;
    bool is_vector = c->size == THREADS_WIDEST_ACCESS;
    ir_inst *args[] = {tw_ir_mapped(&j->r, old->args[0]), tw_ir_mapped(&j->r, old->args[1]), value};
    ir_inst model = {.op = old->op, .arg_count = old->arg_count, .args = args, .access = old->access};
    model.access.cell = cell_of_size(c->size);
    model.access.offset += (int32_t)(c->at - c->leader->at);
    model.type = value ? IR_VOID : tw_ir_cell_type(model.access.cell);
    model.vector = is_vector && !value;
    if (is_vector)
        model.op = value ? IR_VSTORE : IR_VLOAD;
    return tw_ir_emit(&j->r.b, &model);
}

static void load_chunk(joiner *j, chunk *c)
{
    ir_inst *loaded = access_chunk(j, c, NULL);
    for (int i = 0; loaded->vector && i < WORDS; i++)
        c->words[i] = tw_ir_binary_int(&j->r.b, IR_EXTRACT, loaded, i);
    if (!loaded->vector)
        into_words(&j->r.b, c->words, c->size == 8 ? IR_CELL_I64 : IR_CELL_I32, 0, loaded);
}

static void store_chunk(joiner *j, chunk *c)
{
    ir_builder *b = &j->r.b;
    for (const member *cell = c->cells; cell < c->cells + c->count; cell++)
        into_words(b, c->words, cell->access->access.cell, cell->at - c->at,
                   tw_ir_mapped(&j->r, cell->access->args[2]));
    if (c->size == THREADS_WIDEST_ACCESS)
        access_chunk(
            j, c,
            tw_ir_emit(
                b, &(ir_inst){.op = IR_PACK, .type = IR_I32, .vector = true, .arg_count = WORDS, .args = c->words}));
    else
        access_chunk(j, c, from_words(b, c->words, c->size == 8 ? IR_CELL_I64 : IR_CELL_I32, 0));
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    joiner *j = (joiner *)r;
    chunk *c = j->chunks[old->id];
    if (!c)
        return tw_ir_copy(r, old);
    if (old == c->leader->access)
        (old->op == IR_LOAD ? load_chunk : store_chunk)(j, c);
    return old->op == IR_LOAD ? from_words(&r->b, c->words, old->access.cell, j->at[old->id] - c->at) : NULL;
}

ir_function *tw_pass_join_accesses(const tw_pipeline *p)
{
    const ir_function *old = p->function;
    joiner j = {0};
    tw_ir_rewrite_begin(&j.r, p->context, old, IR_FOLD_ALL, visit);
    j.r.b.function->kernel.lanes = WORDS;
    j.zeros = TW_NEW_ARRAY(j.r.arena, uint8_t, old->inst_count);
    j.chunks = TW_NEW_ARRAY(j.r.arena, chunk *, old->inst_count);
    j.at = TW_NEW_ARRAY(j.r.arena, int64_t, old->inst_count);
    find_all_zeros(&j);
    gather_region(&j, &old->body);
    if (j.changed) {
        tw_ir_rewrite_region(&j.r, &old->body);
        return tw_ir_rewrite_end(&j.r);
    }
    tw_ir_function_free(tw_ir_rewrite_end(&j.r));
    return NULL;
}
