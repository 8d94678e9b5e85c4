// Instructions whose value or operands are vectors, but for accesses. What C's operators do not say is a call of the
// prelude, or where that has no such function, a loop over the lanes.
#include "compiler/emit/vector.h"

static uint32_t lane_count(const tw_printer *p)
{
    return p->function->kernel.lanes;
}

const char *tw_print_native_type(ir_type type)
{
    return type == IR_I64 ? "hu64" : type == IR_F64 ? "hf64" : tw_print_type(type, true);
}

const char *tw_print_part(tw_printer *p, const ir_inst *value, tw_part part)
{
    const char *name = tw_print_value(p, value);
    if (part == TW_PART_WHOLE || !value->vector)
        return name;
    if (ir_is_wide(value->type))
        return tw_arena_format(p->arena, "%s.%s", name, part == TW_PART_LOW ? "lo" : "hi");
    if (value->type == IR_BOOL)
        return tw_arena_format(p->arena, "tw_v%s_bool(%s)", part == TW_PART_LOW ? "low" : "high", name);
    if (part == TW_PART_LOW)
        return name;
    return tw_arena_format(p->arena, "(%s)tw_vupper((vu32)%s)", tw_print_type(value->type, true), name);
}

void tw_print_lanes(tw_printer *p, const char *name, const ir_inst *vector)
{
    tw_print_line(p, "tw_lanes_%s %s = {%s};", tw_print_type(vector->type, true), name, tw_print_value(p, vector));
}

static const char *joined(tw_printer *p, const char *const *items, size_t count)
{
    tw_text text = {.arena = p->arena};
    for (size_t i = 0; i < count; i++)
        tw_text_format(&text, "%s%s", i ? ", " : "", items[i]);
    return text.data;
}

const char *tw_print_pack(tw_printer *p, ir_type type, const char *const *lanes)
{
    const char *vector = tw_print_type(type, true);
    uint32_t half = lane_count(p) / 2;
    if (!ir_is_wide(type))
        return tw_arena_format(p->arena, "(%s){%s}", vector, joined(p, lanes, lane_count(p)));
    return tw_arena_format(p->arena, "(%s){{%s}, {%s}}", vector, joined(p, lanes, half), joined(p, lanes + half, half));
}

// ---- Arithmetic. Each function gives the expression for one part. ----

// The scalar that all lanes of a value hold, or NULL.
static const ir_inst *uniform(const ir_inst *value)
{
    return !value->vector ? value : value->op == IR_SPLAT ? value->args[0] : NULL;
}

static const ir_inst *constant(const ir_inst *value)
{
    const ir_inst *scalar = uniform(value);
    return scalar && scalar->op == IR_CONST ? scalar : NULL;
}

static bool is_zero(const ir_inst *value)
{
    return constant(value) && constant(value)->imm == 0;
}

// Vectors take the scalars' operators, but a comparison must give a mask.
static const char *infix(ir_op op, ir_type operands)
{
    if (tw_ir_ops[op].flags & IR_COMPARES)
        return op == IR_NE && operands == IR_BOOL ? "^" : NULL;
    return tw_print_operator(op, operands);
}

static const char *shift(tw_printer *p, const ir_inst *inst, tw_part part)
{
    const ir_inst *count = uniform(inst->args[1]) ? uniform(inst->args[1]) : inst->args[1];
    const char *x = tw_print_part(p, inst->args[0], part), *with_sign = inst->type == IR_I64 ? "hi64" : "vi32";
    const char *by =
        tw_arena_format(p->arena, "(%s & %d)", tw_print_part(p, count, part), inst->type == IR_I64 ? 63 : 31);
    if (inst->op != IR_SAR)
        return tw_arena_format(p->arena, "%s %s %s", x, inst->op == IR_SHL ? "<<" : ">>", by);
    return tw_arena_format(p->arena, "(%s)((%s)%s >> (%s)%s)", tw_print_native_type(inst->type), with_sign, x,
                           count->vector ? with_sign : "int", by);
}

// Whether each lane of a 64-bit value is the SEXT, or the ZEXT, of its low 32 bits.
static bool is_extended(const ir_inst *value, ir_op extension)
{
    const ir_inst *source = uniform(value) ? uniform(value) : value;
    if (source->op != IR_CONST)
        return source->op == extension;
    return extension == IR_ZEXT ? source->imm <= UINT32_MAX : ir_const_value(source) == (int32_t)source->imm;
}

// The prelude's name for a product that needs only 32 bits of each factor, or NULL.
static const char *short_product(const ir_inst *inst)
{
    if (inst->op != IR_MUL || inst->type != IR_I64)
        return NULL;
    if (is_extended(inst->args[0], IR_ZEXT) && is_extended(inst->args[1], IR_ZEXT))
        return "tw_vumul32";
    return is_extended(inst->args[0], IR_SEXT) && is_extended(inst->args[1], IR_SEXT) ? "tw_vmul32" : NULL;
}

// Whether it is a product that the C compiler does well to make into a shift or two.
static bool has_few_bits(const ir_inst *inst)
{
    const ir_inst *factor = inst->op == IR_MUL && ir_is_integer(inst->type) ? constant(inst->args[1]) : NULL;
    return factor && (__builtin_popcountll(factor->imm) <= 2 || (factor->imm & (factor->imm + 1)) == 0);
}

// Whether `bound` is the right answer of a floating MIN or MAX whenever the other operand equals it or is a NaN.
static bool wins_ties(const ir_inst *inst, const ir_inst *bound)
{
    if (!constant(bound))
        return false;
    uint64_t bits = constant(bound)->imm, sign = inst->type == IR_F64 ? UINT64_C(1) << 63 : UINT64_C(1) << 31;
    uint64_t infinity = inst->type == IR_F64 ? UINT64_C(0x7ff) << 52 : UINT64_C(0xff) << 23;
    return (bits & ~sign) <= infinity && bits != (inst->op == IR_MIN ? 0 : sign);
}

static const char *extreme(tw_printer *p, const ir_inst *inst, const char *const *x)
{
    bool swap = wins_ties(inst, inst->args[0]);
    bool quick = swap || wins_ties(inst, inst->args[1]) || p->code->fast_math;
    return tw_arena_format(p->arena, "tw_v%s%s_%s(%s, %s)", quick ? "quick_" : "", tw_ir_ops[inst->op].name,
                           tw_ir_type_name(inst->type), x[swap], x[!swap]);
}

static const char *selection(tw_printer *p, const ir_inst *inst, const char *const *x)
{
    const char *type = tw_ir_type_name(inst->type);
    // `a < b ? a : b` is what the processors' own minimum means.
    const ir_inst *test = inst->args[0];
    for (int least = 0; test->op == IR_LT && ir_is_float(inst->type) && least < 2; least++)
        if (test->args[!least] == inst->args[1] && test->args[least] == inst->args[2])
            return tw_arena_format(p->arena, "tw_vquick_%s_%s(%s, %s)", least ? "min" : "max", type, x[1], x[2]);
    if (inst->type != IR_BOOL && is_zero(inst->args[2]))
        return tw_arena_format(p->arena, "tw_vkeep_%s(%s, %s)", type, x[0], x[1]);
    return tw_arena_format(p->arena, "tw_vselect_%s(%s)", type, joined(p, x, 3));
}

static bool is_conversion(ir_op op)
{
    return op >= IR_SEXT && op <= IR_FCONV;
}

static const char *function_name(tw_printer *p, const ir_inst *inst)
{
    const char *name = inst->op == IR_MATH ? tw_ir_maths[inst->imm].name : tw_ir_ops[inst->op].name;
    const char *from = tw_ir_type_name(inst->args[0]->type);
    if (is_conversion(inst->op))
        return tw_arena_format(p->arena, "tw_v%s_%s_%s", name, tw_ir_type_name(inst->type), from);
    return tw_arena_format(p->arena, "tw_v%s_%s", name, from);
}

static const char *arithmetic(tw_printer *p, const ir_inst *inst, tw_part part)
{
    ir_type from = inst->args[0]->type;
    const char *x[3] = {"", "", ""};
    for (size_t i = 0; i < inst->arg_count; i++)
        x[i] = tw_print_part(p, inst->args[i], part);
    if (has_few_bits(inst))
        return tw_arena_format(p->arena, "%s * %s", x[0], tw_print_value(p, constant(inst->args[1])));
    if (short_product(inst))
        return tw_arena_format(p->arena, "%s(%s, %s)", short_product(inst), x[0], x[1]);
    if (infix(inst->op, from))
        return tw_arena_format(p->arena, "%s %s %s", x[0], infix(inst->op, from), x[1]);
    if ((inst->op == IR_MIN || inst->op == IR_MAX) && ir_is_float(from))
        return extreme(p, inst, x);
    if (inst->op == IR_EQ && from == IR_BOOL)
        return tw_arena_format(p->arena, "tw_vnot_bool(%s ^ %s)", x[0], x[1]);
    switch (inst->op) {
    case IR_NEG: return tw_arena_format(p->arena, "-%s", x[0]);
    case IR_NOT: return tw_arena_format(p->arena, from == IR_BOOL ? "tw_vnot_bool(%s)" : "~%s", x[0]);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR: return shift(p, inst, part);
    case IR_SELECT: return selection(p, inst, x);
    case IR_BITCAST: return tw_arena_format(p->arena, "(%s)%s", tw_print_native_type(inst->type), x[0]);
    default: return tw_arena_format(p->arena, "%s(%s)", function_name(p, inst), joined(p, x, inst->arg_count));
    }
}

// ---- Whole instructions ----

static void print_parts(tw_printer *p, const ir_inst *inst,
                        const char *(*expression)(tw_printer *, const ir_inst *, tw_part))
{
    if (ir_is_wide(inst->type))
        tw_print_define(p, inst, "(%s){%s, %s}", tw_print_type(inst->type, true), expression(p, inst, TW_PART_LOW),
                        expression(p, inst, TW_PART_HIGH));
    else
        tw_print_define(p, inst, "%s", expression(p, inst, TW_PART_WHOLE));
}

static void print_by_lane(tw_printer *p, const ir_inst *inst)
{
    static const char *const copies[] = {"tw_a", "tw_b"}, *const lanes[] = {"tw_a.at[tw_l]", "tw_b.at[tw_l]"};
    tw_print_declare(p, inst);
    tw_print_line(p, "{");
    for (size_t i = 0; i < inst->arg_count && i < TW_COUNT(copies); i++)
        tw_print_lanes(p, copies[i], inst->args[i]);
    tw_print_line(p, "tw_lanes_%s tw_r;", tw_print_type(inst->type, true));
    tw_print_line(p, "for (int tw_l = 0; tw_l < %u; tw_l++) tw_r.at[tw_l] = %s;", lane_count(p),
                  tw_print_arith(p, inst, lanes));
    tw_print_line(p, "%s = tw_r.all;", tw_print_value(p, inst));
    tw_print_line(p, "}");
}

enum { SUM_STRETCH = 6, LONGEST_SUM = 1024 };

// The additions, one after another, that end in a value.
static uint32_t sum_length(const ir_inst *value)
{
    uint32_t length = 0;
    for (; value->op == IR_ADD && length < LONGEST_SUM; length++)
        value = value->args[value->args[0]->op != IR_ADD];
    return length;
}

static void print_arithmetic(tw_printer *p, const ir_inst *inst)
{
    const ir_inst *x = inst->args[0];
    bool narrows = ir_is_wide(x->type) && !ir_is_wide(inst->type);
    if (inst->op == IR_MATH && !tw_prelude_has(p->prelude, function_name(p, inst)))
        print_by_lane(p, inst);
    else if (narrows && ir_is(inst, IR_COMPARES))
        tw_print_define(p, inst, "tw_vjoin_bool(%s, %s)", arithmetic(p, inst, TW_PART_LOW),
                        arithmetic(p, inst, TW_PART_HIGH));
    else if (narrows)
        tw_print_define(p, inst, "%s(%s, %s)", function_name(p, inst), tw_print_part(p, x, TW_PART_LOW),
                        tw_print_part(p, x, TW_PART_HIGH));
    else
        print_parts(p, inst, arithmetic);
    if (inst->type == IR_I32 && sum_length(inst) % SUM_STRETCH == SUM_STRETCH - 1)
        tw_print_line(p, "TW_SETTLE(%s);", tw_print_value(p, inst));
}

static const char *splat(tw_printer *p, const ir_inst *inst, tw_part part)
{
    bool is_literal = ir_is_integer(inst->type) && constant(inst) && !is_zero(inst) && !ir_is_const(inst->args[0], -1);
    return tw_arena_format(p->arena, "tw_v%s_%s(%s)", is_literal ? "constant" : "splat", tw_ir_type_name(inst->type),
                           tw_print_part(p, inst->args[0], part));
}

static const char *shuffle(tw_printer *p, ir_type type, const char *a, const char *b, const uint8_t *pattern)
{
    tw_text text = {.arena = p->arena};
    tw_text_format(&text, "TW_SHUFFLE(%s, %s, %s", ir_is_wide(type) ? "hi64" : "vi32", a, b);
    for (uint32_t l = 0; l < lane_count(p) >> ir_is_wide(type); l++)
        tw_text_format(&text, ", %u", pattern[l]);
    tw_text_put(&text, ")");
    return text.data;
}

// A half draws on up to four halves. It starts as the first that it needs, and takes in the others one at a time.
static const char *permutation(tw_printer *p, const ir_inst *inst, tw_part part)
{
    if (part == TW_PART_WHOLE)
        return shuffle(p, inst->type, tw_print_value(p, inst->args[0]), tw_print_value(p, inst->args[1]),
                       inst->pattern);
    uint32_t half = lane_count(p) / 2;
    const uint8_t *wanted = inst->pattern + (part == TW_PART_HIGH ? half : 0);
    uint8_t places[TW_MAX_LANES / 2] = {0}; // where each lane of the result is in `so_far` and then the source
    const char *so_far = NULL;
    bool shuffled = false;
    for (uint32_t source = 0; source < 4; source++) {
        bool needed = false;
        for (uint32_t l = 0; l < half; l++) {
            if (wanted[l] / half == source) {
                places[l] = (uint8_t)(wanted[l] % half + (so_far ? half : 0));
                needed = true;
            }
        }
        if (!needed)
            continue;
        const char *next = tw_print_part(p, inst->args[source / 2], (tw_part)(source % 2));
        shuffled = so_far;
        so_far = shuffled ? shuffle(p, inst->type, so_far, next, places) : next;
        for (uint8_t l = 0; shuffled && l < half; l++)
            places[l] = l;
    }
    return shuffled ? so_far : shuffle(p, inst->type, so_far, so_far, places);
}

static void print_extract(tw_printer *p, const ir_inst *inst)
{
    const ir_inst *vector = inst->args[0], *lane = inst->args[1];
    uint32_t lanes = lane_count(p) >> ir_is_wide(inst->type); // of a native vector
    tw_part part = !ir_is_wide(inst->type) ? TW_PART_WHOLE : lane->imm & lanes ? TW_PART_HIGH : TW_PART_LOW;
    if (lane->op == IR_CONST) {
        tw_print_define(p, inst, "%s[%u]", tw_print_part(p, vector, part), (uint32_t)lane->imm % lanes);
        return;
    }
    tw_print_declare(p, inst);
    tw_print_line(p, "{");
    tw_print_lanes(p, "tw_cells", vector);
    tw_print_line(p, "TW_SPILL(tw_cells);");
    tw_print_line(p, "%s = tw_cells.at[%s & %u];", tw_print_value(p, inst), tw_print_value(p, lane), lane_count(p) - 1);
    tw_print_line(p, "}");
}

// A selection keeps the vector out of memory, where loading it after a store to one lane would stall.
static const char *insertion(tw_printer *p, const ir_inst *inst, tw_part part)
{
    const char *type = tw_ir_type_name(inst->type);
    const char *mask = tw_arena_format(p->arena, "tw_veq_i32(tw_viota, tw_vsplat_i32(%s & %u))",
                                       tw_print_value(p, inst->args[1]), lane_count(p) - 1);
    if (part != TW_PART_WHOLE)
        mask = tw_arena_format(p->arena, "tw_v%s_bool(%s)", part == TW_PART_LOW ? "low" : "high", mask);
    return tw_arena_format(p->arena, "tw_vselect_%s(%s, tw_vsplat_%s(%s), %s)", type, mask, type,
                           tw_print_value(p, inst->args[2]), tw_print_part(p, inst->args[0], part));
}

static void print_pack(tw_printer *p, const ir_inst *pack)
{
    const char *lanes[TW_MAX_LANES] = {0};
    for (size_t l = 0; l < pack->arg_count; l++)
        lanes[l] = tw_print_value(p, pack->args[l]);
    tw_print_define(p, pack, "%s", tw_print_pack(p, pack->type, lanes));
}

void tw_print_vector(tw_printer *p, const ir_inst *inst)
{
    switch (inst->op) {
    case IR_SPLAT: print_parts(p, inst, splat); break;
    case IR_PACK: print_pack(p, inst); break;
    case IR_MASK_BITS: tw_print_define(p, inst, "tw_vbits(%s)", tw_print_value(p, inst->args[0])); break;
    case IR_HALVES:
        tw_print_define(p, inst, "(vu32)tw_v%s_i16((vu16)%s, %s%s)", tw_ir_ops[inst->imm].name,
                        tw_print_value(p, inst->args[0]), inst->args[1]->vector ? "(vu16)" : "",
                        tw_print_value(p, inst->args[1]));
        break;
    case IR_QUARTERS:
        tw_print_define(p, inst, "(vu32)tw_v%s_i8((vu8)%s, (vu8)%s)", tw_ir_ops[inst->imm].name,
                        tw_print_value(p, inst->args[0]), tw_print_value(p, inst->args[1]));
        break;
    case IR_EXTRACT: print_extract(p, inst); break;
    case IR_INSERT: print_parts(p, inst, insertion); break;
    case IR_PERMUTE: print_parts(p, inst, permutation); break;
    case IR_VLOAD:
    case IR_VSTORE:
    case IR_LOOKUP:
    case IR_GATHER:
    case IR_SCATTER: tw_print_vector_access(p, inst); break;
    default: print_arithmetic(p, inst);
    }
}
