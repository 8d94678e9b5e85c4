// Arithmetic from narrow loads to a narrow store, on cells that stay packed as they are in memory.
//
// Such a computation does not care which lane holds which item. So it loads whole vectors of words, and works on the
// first cell of every word, then on the second, and so on, which takes no shuffles. Where every value fits 16 bits, or
// only its low 16 bits matter, a lane holds two items at once; and likewise four, with 8 bits.
#include "compiler/passes/widen/access.h"

enum { MOST_NODES = 128 };

// An old value that the stored one is computed from.
typedef struct {
    const ir_inst *old;
    ir_inst *value; // in the slice being computed
} node;

typedef struct {
    gang *g;
    int bits;               // of a cell
    int lane_bits;          // that each item has: 8, 16 or 32
    node nodes[MOST_NODES]; // each after its operands
    uint32_t count;
} formula;

static const tw_interval signed_half = {INT16_MIN, INT16_MAX}, unsigned_half = {0, UINT16_MAX}, byte = {0, UINT8_MAX};

static node *find(formula *f, const ir_inst *old)
{
    for (uint32_t i = 0; i < f->count; i++)
        if (f->nodes[i].old == old)
            return &f->nodes[i];
    return NULL;
}

static bool fits(formula *f, const ir_inst *old, tw_interval range)
{
    return old->type == IR_I32 && interval_within(f->g->ranges[old->id], range);
}

// The high half of a product of two halves, shifted further: a division by a constant.
static bool is_high_product(formula *f, const ir_inst *shift)
{
    const ir_inst *product = shift->args[0];
    return shift->op == IR_SHR && shift->args[1]->imm % 32 >= 16 && product->op == IR_MUL &&
           gang_variance(f->g, product).axes & TW_AXIS_X && fits(f, product->args[0], unsigned_half) &&
           fits(f, product->args[1], unsigned_half);
}

static bool works_in_halves(formula *f, const ir_inst *old)
{
    const ir_inst *x = old->args[0], *y = old->args[old->arg_count - 1];
    bool by_constant = y->op == IR_CONST && y->imm % 32 < 16;
    switch (old->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_NEG:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NOT:
    case IR_SELECT: return old->type == IR_I32 || old->type == IR_BOOL;
    case IR_SHL: return old->type == IR_I32 && by_constant;
    case IR_SHR: return by_constant ? fits(f, x, unsigned_half) : y->op == IR_CONST && is_high_product(f, old);
    case IR_SAR: return by_constant && (fits(f, x, unsigned_half) || fits(f, x, signed_half));
    case IR_ABS:
    case IR_MIN:
    case IR_MAX:
    case IR_EQ:
    case IR_NE:
    case IR_LT:
    case IR_LE: return fits(f, x, signed_half) && fits(f, y, signed_half);
    case IR_UMIN:
    case IR_UMAX:
    case IR_ULT:
    case IR_ULE: return fits(f, x, unsigned_half) && fits(f, y, unsigned_half);
    default: return false;
    }
}

// Given that it works in halves.
static bool works_in_bytes(formula *f, const ir_inst *old)
{
    const ir_inst *x = old->args[0], *y = old->args[old->arg_count - 1];
    switch (old->op) {
    case IR_MUL: return y->op == IR_CONST && __builtin_popcountll(y->imm) == 1 && y->imm < 256;
    case IR_SHL: return y->imm % 32 < 8;
    case IR_SHR:
    case IR_SAR: return y->imm % 32 < 8 && fits(f, x, byte);
    case IR_ABS: return false;
    default:
        return !(ir_is(old, IR_COMPARES) || (old->op >= IR_MIN && old->op <= IR_UMAX)) ||
               (fits(f, x, byte) && fits(f, y, byte));
    }
}

static bool collect(formula *f, const ir_inst *old, uint32_t depth)
{
    if (find(f, old))
        return true;
    bool is_shared = !(gang_variance(f->g, old).axes & TW_AXIS_X);
    bool is_cell = old->op == IR_LOAD && f->g->words[old->id] && 8 * (int)tw_ir_cell_size(old->access.cell) == f->bits;
    bool is_leaf = is_shared || is_cell;
    if (!is_leaf && (!ir_is(old, IR_ARITH) || gang_variance(f->g, old).kind == TW_STRIDE_EXACT || depth == MOST_NODES))
        return false;
    for (unsigned i = 0; !is_leaf && i < old->arg_count; i++)
        if (!collect(f, old->args[i], depth + 1))
            return false;
    if (f->count == MOST_NODES)
        return false;
    if (is_leaf ? old->type != IR_I32 && old->type != IR_BOOL : !works_in_halves(f, old))
        f->lane_bits = 32;
    else if (f->lane_bits == 8 && !is_leaf && !works_in_bytes(f, old))
        f->lane_bits = 16;
    f->nodes[f->count++] = (node){old, NULL};
    return true;
}

static ir_inst *apply(formula *f, ir_op op, ir_inst *x, ir_inst *y)
{
    if (f->lane_bits == 16)
        return tw_gang_within_lanes(f->g, IR_HALVES, op, x, y);
    op = op == IR_MIN ? IR_UMIN : op == IR_MAX ? IR_UMAX : op == IR_LT ? IR_ULT : op == IR_LE ? IR_ULE : op;
    return tw_gang_within_lanes(f->g, IR_QUARTERS, op, x, y);
}

// What a word must be multiplied by to repeat its lowest piece in the others.
static int64_t repeater(const formula *f)
{
    return UINT32_MAX / (UINT32_MAX >> (32 - f->lane_bits));
}

// Bytes are shifted in whole words, and lose what they get from their neighbours.
static ir_inst *shift(formula *f, ir_op op, ir_inst *x, int count)
{
    ir_builder *b = &f->g->r.b;
    if (count == 0)
        return x;
    if (f->lane_bits == 16)
        return tw_gang_within_lanes(f->g, IR_HALVES, op, x, tw_ir_int(b, IR_I32, count));
    x = tw_ir_binary_int(b, op, x, count);
    if (f->lane_bits == 32)
        return x;
    uint8_t kept = (uint8_t)(op == IR_SHL ? UINT8_MAX << count : UINT8_MAX >> count);
    return tw_ir_binary_int(b, IR_AND, x, kept * repeater(f));
}

static ir_inst *keep_cell(formula *f, ir_inst *lanes)
{
    return tw_ir_binary_int(&f->g->r.b, IR_AND, lanes, ((1 << f->bits) - 1) * repeater(f));
}

static ir_inst *unpack(formula *f, const ir_inst *load, ir_inst *words, int slice)
{
    int above = f->lane_bits - f->bits * (slice + 1);
    if (load->access.cell == IR_CELL_I8 || load->access.cell == IR_CELL_I16)
        return shift(f, IR_SAR, shift(f, IR_SHL, words, above), f->lane_bits - f->bits);
    words = shift(f, IR_SHR, words, f->bits * slice);
    return above ? keep_cell(f, words) : words;
}

// In a part of a lane, a bool is all ones or all zeros.
static ir_inst *spread(formula *f, ir_inst *scalar)
{
    ir_builder *b = &f->g->r.b;
    if (f->lane_bits < 32 && scalar->type == IR_BOOL)
        scalar = tw_ir_ternary(b, IR_SELECT, scalar, tw_ir_int(b, IR_I32, -1), tw_ir_int(b, IR_I32, 0));
    else if (f->lane_bits < 32)
        scalar = tw_ir_binary_int(b, IR_MUL, tw_ir_binary_int(b, IR_AND, scalar, (1 << f->lane_bits) - 1), repeater(f));
    return tw_gang_spread(f->g, scalar);
}

static ir_inst *multiply(formula *f, const ir_inst *old, ir_inst *const *x)
{
    if (ir_is_const(old->args[1], 2))
        return apply(f, IR_ADD, x[0], x[0]);
    return f->lane_bits == 8 ? shift(f, IR_SHL, x[0], __builtin_ctzll(old->args[1]->imm))
                             : apply(f, IR_MUL, x[0], x[1]);
}

static ir_inst *compute_in_parts(formula *f, const ir_inst *old, ir_inst *const *x)
{
    ir_builder *b = &f->g->r.b;
    int count = (int)(old->args[old->arg_count - 1]->imm % 32);
    ir_inst *zero = spread(f, tw_ir_int(b, IR_I32, 0));
    switch (old->op) {
    case IR_AND:
    case IR_OR:
    case IR_XOR: return tw_ir_binary(b, old->op, x[0], x[1]);
    case IR_NOT: return tw_ir_unary(b, IR_NOT, x[0]);
    case IR_SELECT:
        return tw_ir_binary(b, IR_XOR, x[2], tw_ir_binary(b, IR_AND, x[0], tw_ir_binary(b, IR_XOR, x[1], x[2])));
    case IR_NEG: return apply(f, IR_SUB, zero, x[0]);
    case IR_ABS: return apply(f, IR_MAX, x[0], apply(f, IR_SUB, zero, x[0]));
    case IR_MUL: return multiply(f, old, x);
    case IR_SHL: return shift(f, IR_SHL, x[0], count);
    case IR_SAR: return shift(f, fits(f, old->args[0], unsigned_half) ? IR_SHR : IR_SAR, x[0], count);
    case IR_SHR:
        if (count < 16)
            return shift(f, IR_SHR, x[0], count);
        return shift(f, IR_SHR,
                     apply(f, IR_UMULHI, find(f, old->args[0]->args[0])->value, find(f, old->args[0]->args[1])->value),
                     count - 16);
    default: return apply(f, old->op, x[0], x[1]);
    }
}

// One cell of each item's part of the lanes of a vector.
static ir_inst *compute_slice(formula *f, uint32_t row, uint32_t vector, int slice)
{
    gang *g = f->g;
    for (node *n = f->nodes; n < f->nodes + f->count; n++) {
        const ir_inst *old = n->old;
        tw_variance variance = gang_variance(g, old);
        if (!(variance.axes & TW_AXIS_X)) {
            n->value = spread(f, tw_gang_base(g, old, row));
        } else if (old->op == IR_LOAD) {
            n->value =
                unpack(f, old, g->words[old->id][row % gang_rows(g, variance) * g->shape.parts_x + vector], slice);
        } else {
            ir_inst *args[3] = {0};
            for (unsigned i = 0; i < old->arg_count; i++)
                args[i] = find(f, old->args[i])->value;
            n->value = f->lane_bits < 32 ? compute_in_parts(f, old, args) : tw_gang_emit(g, old, args, true);
        }
    }
    return f->nodes[f->count - 1].value;
}

static ir_inst *compute_words(formula *f, uint32_t row, uint32_t vector)
{
    bool is_cell = fits(f, f->nodes[f->count - 1].old, (tw_interval){0, (1 << f->bits) - 1});
    ir_inst *words = NULL;
    for (int slice = 0, last = f->lane_bits / f->bits - 1; slice <= last; slice++) {
        ir_inst *cells = compute_slice(f, row, vector, slice);
        cells = shift(f, IR_SHL, is_cell || slice == last ? cells : keep_cell(f, cells), f->bits * slice);
        words = words ? tw_ir_binary(&f->g->r.b, IR_OR, words, cells) : cells;
    }
    return words;
}

// The vectors of words in a row of a narrow access, or 0 if it cannot be packed.
static uint32_t count_vectors(const gang *g, const ir_inst *access)
{
    uint32_t per_word = WORD / tw_ir_cell_size(access->access.cell);
    bool is_exact = gang_variance(g, access->args[1]).kind == TW_STRIDE_EXACT;
    bool can = g->on_cpu && g->mask.full && per_word > 1 && g->shape.parts_x % per_word == 0 && is_exact;
    return can && tw_variance_packs(g->variances, access) ? g->shape.parts_x / per_word : 0;
}

void tw_gang_load_packed(gang *g, const ir_inst *old)
{
    uint32_t vectors = count_vectors(g, old);
    g->words[old->id] = vectors ? TW_NEW_ARRAY(g->r.arena, ir_inst *, g->parts) : NULL;
    for (uint32_t row = 0; row < gang_rows(g, gang_variance(g, old)); row++)
        for (uint32_t vector = 0; vector < vectors; vector++)
            g->words[old->id][row * g->shape.parts_x + vector] = tw_gang_access_words(g, old, row, vector, NULL);
}

bool tw_gang_store_packed(gang *g, const ir_inst *old)
{
    uint32_t vectors = count_vectors(g, old);
    if (!vectors)
        return false;
    formula *f = TW_NEW(g->r.arena, formula);
    f->g = g;
    f->bits = 8 * (int)tw_ir_cell_size(old->access.cell);
    f->lane_bits = f->bits;
    if (!collect(f, old->args[2], 0))
        return false;
    for (uint32_t row = 0; row < g->shape.parts_y; row++)
        for (uint32_t vector = 0; vector < vectors; vector++)
            tw_gang_access_words(g, old, row, vector, compute_words(f, row, vector));
    return true;
}
