// Unrolls loops whose count of rounds is a constant: where a pragma asks for it, where it makes the indices of private
// arrays or tables constant, and where the loop is tiny. Once the target is known, also where a group steps through the
// levels of a tree.
#include "compiler/passes/optimise/optimise.h"
#include "compiler/passes/optimise/rounds.h"

// Sizes are in instructions, after unrolling.
enum {
    MAX_ROUNDS = 256,
    TINY_ROUNDS = 8,
    TINY_SIZE = 640,
    INDEXING_ROUNDS = 64,
    INDEXING_SIZE = 3072,
    TREE_ROUNDS = 12,
    TREE_SIZE = 1024,
    PRAGMA_SIZE = 16384,
    MAX_GROWTH = 32768, // of the function
    MAX_EXPRESSION_DEPTH = 6,
};

typedef struct {
    const ir_inst *loop, *first, *next; // `loop` is NULL if it is no loop's phi
    bool is_known, is_known_next;
    uint64_t bits, next_bits; // while the loop is simulated
    ir_inst *value;           // while it is copied
} counter;

typedef struct {
    ir_rewriter r;
    const ir_function *function;
    counter *counters; // by variable
    bool *unrolls;     // by id
    size_t growth;
    const tw_target *target; // or NULL
} unroller;

static void find_counters(unroller *u)
{
    IR_WALK(inst, &u->function->body) {
        counter *c = inst->op == IR_SET || inst->op == IR_GET ? &u->counters[inst->imm] : NULL;
        if (inst->op == IR_SET)
            *(c->first ? &c->next : &c->first) = inst;
        else if (c && c->first && inst->region->depth > c->first->region->depth)
            c->loop = inst->region->owner;
    }
}

static bool evaluate(const unroller *u, const ir_inst *value, int depth, uint64_t *bits)
{
    if (value->op == IR_CONST || value->op == IR_GET) {
        *bits = value->op == IR_CONST ? value->imm : u->counters[value->imm].bits;
        return value->op == IR_CONST || u->counters[value->imm].is_known;
    }
    if (depth == 0 || !ir_is(value, IR_ARITH) || value->op == IR_MATH)
        return false;
    uint64_t operands[3] = {0};
    for (unsigned i = 0; i < value->arg_count; i++)
        if (!evaluate(u, value->args[i], depth - 1, &operands[i]))
            return false;
    *bits = tw_ir_eval(value->op, value->type, value->args[0]->type, value->imm, operands);
    return true;
}

// Whether the loop is left in the round at hand. It is unknown if no exit depends on constants alone.
typedef enum { LEAVES, STAYS, UNKNOWN } round_outcome;

static round_outcome run_round(const unroller *u, const ir_inst *loop)
{
    round_outcome outcome = UNKNOWN;
    IR_EACH(inst, loop->body) {
        uint64_t taken;
        if (ir_is_exit(inst) && evaluate(u, inst->args[0], MAX_EXPRESSION_DEPTH, &taken)) {
            if (taken)
                return LEAVES;
            outcome = STAYS;
        }
    }
    IR_EACH_CARRIED(get, loop) {
        counter *c = &u->counters[get->imm];
        c->is_known_next = c->next && evaluate(u, c->next->args[0], MAX_EXPRESSION_DEPTH, &c->next_bits);
    }
    IR_EACH_CARRIED(get, loop) {
        counter *c = &u->counters[get->imm];
        c->is_known = c->is_known_next;
        c->bits = c->next_bits;
    }
    return outcome;
}

// The whole rounds before the one in which it is left, or more than MAX_ROUNDS.
static size_t count_rounds(const unroller *u, const ir_inst *loop)
{
    IR_EACH_CARRIED(get, loop) {
        counter *c = &u->counters[get->imm];
        c->is_known = c->first->args[0]->op == IR_CONST;
        c->bits = c->first->args[0]->imm;
    }
    size_t rounds = 0;
    round_outcome outcome = run_round(u, loop);
    for (; outcome == STAYS && rounds <= MAX_ROUNDS; rounds++)
        outcome = run_round(u, loop);
    IR_EACH_CARRIED(get, loop)
        u->counters[get->imm].is_known = false;
    return outcome == LEAVES ? rounds : MAX_ROUNDS + 1;
}

// Whether only constants and loops' phis make up a value, and one of them is this loop's.
static bool follows_counters(const unroller *u, const ir_inst *value, const ir_inst *loop, int depth, bool *follows)
{
    if (value->op == IR_GET) {
        *follows |= u->counters[value->imm].loop == loop;
        return u->counters[value->imm].loop;
    }
    if (depth == 0 || !ir_is(value, IR_ARITH))
        return value->op == IR_CONST;
    for (unsigned i = 0; i < value->arg_count; i++)
        if (!follows_counters(u, value->args[i], loop, depth - 1, follows))
            return false;
    return true;
}

static bool indexes_small_memory(const unroller *u, const ir_inst *loop)
{
    IR_WALK(inst, loop->body) {
        if (inst->op != IR_LOAD && inst->op != IR_STORE)
            continue;
        const tw_object *object = accessed_object(u->function, inst);
        bool follows = false;
        if (object->space != TW_SPACE_GLOBAL && object->space != TW_SPACE_SHARED &&
            object->size <= 2 * INDEXING_ROUNDS * tw_ir_cell_size(inst->access.cell) &&
            follows_counters(u, inst->args[1], loop, MAX_EXPRESSION_DEPTH + 2, &follows) && follows)
            return true;
    }
    return false;
}

// A tiny loop gains little if it holds other loops, barriers or long operations.
static bool is_simple(const unroller *u, const ir_inst *loop)
{
    IR_WALK(inst, loop->body)
        if ((inst->op == IR_LOOP && !u->unrolls[inst->id]) || inst->op == IR_MATH || inst->op == IR_PRINT ||
            ir_is(inst, IR_GROUP_WIDE))
            return false;
    return true;
}

// Whether it has a barrier, and a counter that doubles or halves. As a constant, that makes shifts of its divisions and
// proves its checks. Nested trees, as in a bitonic sort, would be too much code for a CPU's gangs.
static bool walks_a_tree(const unroller *u, const ir_inst *loop)
{
    bool scales = false, has_barrier = false, nests = false;
    IR_EACH_CARRIED(get, loop) {
        const ir_inst *next = tw_carried_next(get);
        scales |= next && ir_is_integer(get->type) && ir_is(next, IR_ARITH) && next->args[0] == get &&
                  next->op != IR_ADD && next->arg_count == 2 && next->args[1]->op == IR_CONST;
    }
    IR_WALK(inst, loop->body) {
        has_barrier |= inst->op == IR_BARRIER;
        nests |= inst->op == IR_LOOP;
    }
    return scales && has_barrier && (u->target->is_gpu || !nests);
}

static bool is_worthwhile(const unroller *u, const ir_inst *loop, size_t rounds, size_t size)
{
    if (rounds > MAX_ROUNDS || u->growth + size > MAX_GROWTH)
        return false;
    if (loop->imm)
        return rounds <= loop->imm && size <= PRAGMA_SIZE;
    return rounds <= 1 || (rounds <= TINY_ROUNDS && size <= TINY_SIZE && is_simple(u, loop)) ||
           (u->target && rounds <= TREE_ROUNDS && size <= TREE_SIZE && walks_a_tree(u, loop)) ||
           (rounds <= INDEXING_ROUNDS && size <= INDEXING_SIZE && indexes_small_memory(u, loop));
}

// Returns the region's size after unrolling.
static size_t choose(unroller *u, const ir_region *region)
{
    size_t total = 0;
    IR_EACH(inst, region) {
        size_t size = inst->op != IR_GET && inst->op != IR_SET;
        if (ir_is(inst, IR_NESTS))
            size += choose(u, inst->body) + (inst->orelse ? choose(u, inst->orelse) : 0);
        size_t rounds = inst->op == IR_LOOP ? count_rounds(u, inst) : 0;
        if (inst->op == IR_LOOP && is_worthwhile(u, inst, rounds, rounds * size)) {
            u->unrolls[inst->id] = true;
            size *= rounds ? rounds : 1;
            u->growth += size;
        }
        total += size;
    }
    return total;
}

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    unroller *u = (unroller *)r;
    if (old->op == IR_GET || old->op == IR_SET) {
        counter *c = &u->counters[old->imm];
        if (c->loop && u->unrolls[c->loop->id])
            return old->op == IR_GET ? c->value : (c->value = tw_ir_mapped(r, old->args[0]));
    }
    if (old->op != IR_LOOP || !u->unrolls[old->id])
        return tw_ir_copy(r, old);
    // The builder folds what the simulation evaluated, so the last copy ends the block.
    r->map[old->id] = tw_ir_open(&r->b, IR_BLOCK, 0);
    while (!tw_ir_ended(&r->b))
        tw_ir_rewrite_region(r, old->body);
    tw_ir_close(&r->b);
    return NULL;
}

ir_function *tw_pass_unroll(const tw_pipeline *p)
{
    const ir_function *old = p->function;
    tw_arena *arena = tw_arena_new(p->context);
    unroller u = {.function = old,
                  .target = p->target,
                  .counters = TW_NEW_ARRAY(arena, counter, old->variables.count),
                  .unrolls = TW_NEW_ARRAY(arena, bool, old->inst_count)};
    find_counters(&u);
    choose(&u, &old->body);
    ir_function *result = u.growth ? tw_ir_rewrite(&u.r, p->context, old, IR_FOLD_CONSTANTS, visit) : NULL;
    tw_arena_free(arena);
    return result;
}
