// Random expressions, before and after the folding rules and the passes that rewrite arithmetic.
#include "compiler/passes/optimise/optimise.h"
#include "compiler/passes/proof/claims.h"
#include "ir_runner.h"
#include "seeded.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { OUTPUTS = 24, INPUTS = 8, RECENT = 3, INPUT_OFFSET = sizeof(tw_abi_header) };

typedef struct {
    uint64_t seed;
    ir_builder b;
    ir_inst *recent[IR_TYPE_COUNT][RECENT]; // using the same few again makes the patterns that rules look for
    ir_type output_types[OUTPUTS];
} generator;

static const ir_type types[] = {IR_I32, IR_I32, IR_I32, IR_I64, IR_I64, IR_F32, IR_F64};

static uint64_t random_operand(generator *g, ir_type type)
{
    static const double reals[] = {0, -0.0, 1, -1, 2, 0.5, 0.1, 3, -7.5, 1e-40, 1e30, 16777217, INFINITY, NAN};
    static const int64_t usual[] = {0, 0, 1, 1, -1, 2, 7, 8, 16, 24, 31, 32, 255, 65535};
    if (ir_is_float(type))
        return tw_ir_float(&g->b, type, RANDOM_ITEM(&g->seed, reals))->imm;
    return (uint64_t)(seeded_below(&g->seed, 3) ? RANDOM_ITEM(&g->seed, usual) : seeded_integer(&g->seed));
}

static ir_inst *random_leaf(generator *g, ir_type type)
{
    static const ir_cell narrow[] = {IR_CELL_I32, IR_CELL_I32, IR_CELL_U8, IR_CELL_I8, IR_CELL_I16};
    if (type == IR_BOOL || seeded_below(&g->seed, 2))
        return tw_ir_const(&g->b, type, random_operand(g, type));
    ir_cell cell = type == IR_I32 ? RANDOM_ITEM(&g->seed, narrow) : tw_ir_type_cell(type);
    size_t input = 2 * (size_t)(type - IR_I32) + (size_t)seeded_below(&g->seed, 2);
    return tw_ir_arg(&g->b, cell, INPUT_OFFSET + input * sizeof(uint64_t));
}

static ir_inst *expression(generator *g, ir_type type, int depth);

static ir_inst *operation(generator *g, ir_op op, ir_type type, int depth)
{
    ir_inst *x = expression(g, type, depth - 1);
    if (tw_ir_ops[op].operands == 1)
        return tw_ir_unary(&g->b, op, x);
    ir_inst *y = expression(g, type, seeded_below(&g->seed, 2) ? depth - 1 : 0);
    return op == IR_FMA ? tw_ir_ternary(&g->b, op, x, y, expression(g, type, depth - 1))
                        : tw_ir_binary(&g->b, op, x, y);
}

static ir_inst *conversion(generator *g, ir_type type, int depth)
{
    ir_type from = RANDOM_ITEM(&g->seed, types);
    ir_inst *x = expression(g, from, depth - 1);
    bool is_signed = seeded_below(&g->seed, 2);
    if (from == type)
        return x;
    ir_op op = ir_is_float(from)   ? (ir_is_float(type) ? IR_FCONV
                                      : is_signed       ? IR_FTOI
                                                        : IR_FTOU)
               : ir_is_float(type) ? (is_signed ? IR_ITOF : IR_UTOF)
                                   : (type == IR_I32 ? IR_TRUNC
                                      : is_signed    ? IR_SEXT
                                                     : IR_ZEXT);
    return tw_ir_convert(&g->b, op, type, x);
}

// Half of them choose between the two values that they compare.
static ir_inst *selection(generator *g, ir_type type, int depth)
{
    ir_inst *x = expression(g, type, depth - 1), *y = expression(g, type, depth - 1);
    ir_inst *condition = ir_is_integer(type) && seeded_below(&g->seed, 2)
                             ? tw_ir_binary(&g->b, (ir_op)(IR_EQ + seeded_below(&g->seed, 6)), x, y)
                             : expression(g, IR_BOOL, depth - 1);
    if (seeded_below(&g->seed, 3) == 0)
        y = expression(g, type, depth - 1);
    return seeded_below(&g->seed, 2) ? tw_ir_ternary(&g->b, IR_SELECT, condition, x, y)
                                     : tw_ir_ternary(&g->b, IR_SELECT, condition, y, x);
}

static ir_inst *new_expression(generator *g, ir_type type, int depth)
{
    static const ir_op logic[] = {IR_AND, IR_OR, IR_XOR, IR_NOT, IR_EQ, IR_NE};
    static const ir_op reals[] = {IR_ADD, IR_SUB, IR_MUL, IR_DIV, IR_NEG, IR_ABS, IR_MIN, IR_FMA, IR_SQRT, IR_FTRUNC};
    static const ir_op usual[] = {IR_ADD, IR_ADD, IR_SUB, IR_MUL, IR_AND, IR_OR,
                                  IR_SHL, IR_SHR, IR_SAR, IR_MIN, IR_MAX};
    int kind = seeded_below(&g->seed, 10);
    if (kind < 2)
        return selection(g, type, depth);
    if (type == IR_BOOL) {
        ir_type compared = RANDOM_ITEM(&g->seed, types);
        ir_op order = (ir_op)(IR_EQ + seeded_below(&g->seed, ir_is_float(compared) ? 4 : 6));
        return kind < 5 ? operation(g, RANDOM_ITEM(&g->seed, logic), type, depth)
                        : operation(g, order, compared, depth);
    }
    if (kind < 4)
        return conversion(g, type, depth);
    if (ir_is_float(type))
        return operation(g, RANDOM_ITEM(&g->seed, reals), type, depth);
    ir_op any = (ir_op)(IR_ADD + seeded_below(&g->seed, IR_BSWAP - IR_ADD + 1));
    return operation(g, kind < 7 ? any : RANDOM_ITEM(&g->seed, usual), type, depth);
}

static ir_inst *expression(generator *g, ir_type type, int depth)
{
    ir_inst **recent = &g->recent[type][seeded_below(&g->seed, RECENT)];
    if (*recent && seeded_below(&g->seed, 4) == 0)
        return *recent;
    return *recent = depth > 0 ? new_expression(g, type, depth) : random_leaf(g, type);
}

static void run(const ir_function *function, const uint64_t *args, const ir_type *output_types, uint64_t *outputs)
{
    ir_memory memory = {(char *)outputs, 0, OUTPUTS * sizeof *outputs};
    cr_assert_eq(ir_run_item(function, args, &memory, (int64_t[3]){0}).outcome, RUN_ENDED);
    for (int i = 0; i < OUTPUTS; i++)
        if (ir_is_float(output_types[i]) &&
            tw_ir_eval(IR_NE, IR_BOOL, output_types[i], 0, (uint64_t[3]){outputs[i], outputs[i]}))
            outputs[i] = UINT64_MAX; // any NaN
}

static void compare(generator *g, const ir_function *before, const ir_function *after, uint64_t seed)
{
    for (int trial = 0; trial < 12; trial++) {
        uint64_t args[INPUT_OFFSET / sizeof(uint64_t) + INPUTS] = {1, 1, 1}, expected[OUTPUTS] = {0},
                                                        got[OUTPUTS] = {0};
        for (int i = 0; i < INPUTS; i++)
            args[INPUT_OFFSET / sizeof(uint64_t) + (size_t)i] = random_operand(g, (ir_type)(IR_I32 + i / 2));
        run(before, args, g->output_types, expected);
        run(after, args, g->output_types, got);
        if (memcmp(expected, got, sizeof got) != 0) {
            tw_text text = {.arena = before->arena};
            tw_ir_dump(&text, before);
            tw_ir_dump(&text, after);
            cr_assert_fail("seed %llu:\n%s", (unsigned long long)seed, text.data);
        }
    }
}

static void try_seed(tw_context *context, void *data)
{
    uint64_t seed = *(uint64_t *)data;
    ir_function *function = tw_ir_function_new(context, NULL);
    generator g = {.seed = seed, .b = tw_ir_builder(function, IR_FOLD_CONSTANTS)};
    ir_inst *out = tw_ir_const(&g.b, IR_OBJ, tw_ir_add_object(function, (tw_object){.space = TW_SPACE_GLOBAL}));
    for (int i = 0; i < OUTPUTS; i++) {
        ir_type type = g.output_types[i] = RANDOM_ITEM(&g.seed, types);
        ir_cell cell = type == IR_I32 && i % 4 == 0 ? IR_CELL_U8 : tw_ir_type_cell(type);
        ir_inst *value = expression(&g, type, 1 + i % 4);
        tw_ir_store(&g.b, (ir_access){.cell = cell, .scale = 8}, out, tw_ir_int(&g.b, IR_I64, i), value);
    }
    tw_pipeline p = {.context = context, .function = function, .level = 2};
    TW_RUN(&p, tw_pass_promote);
    compare(&g, function, p.function, seed);
    TW_RUN(&p, tw_pass_apply_ranges);
    TW_RUN(&p, tw_pass_promote);
    TW_RUN(&p, tw_pass_narrow);
    TW_RUN(&p, tw_pass_divide);
    compare(&g, function, p.function, seed);
}

static void in_context(void (*job)(tw_context *, void *), uint64_t seed)
{
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    cr_assert(tw_context_try(context, job, &seed, &problem), "seed %llu: %s", (unsigned long long)seed,
              problem.message);
    tw_context_free(context);
}

Test(folding, keeps_every_value)
{
    for (uint64_t seed = 0; seed < seeded_count(600); seed++)
        in_context(try_seed, seed);
}

static void try_divisor(tw_context *context, void *data)
{
    generator g = {.seed = *(uint64_t *)data};
    ir_function *function = tw_ir_function_new(context, NULL);
    g.b = tw_ir_builder(function, IR_FOLD_CONSTANTS);
    ir_inst *out = tw_ir_const(&g.b, IR_OBJ, tw_ir_add_object(function, (tw_object){.space = TW_SPACE_GLOBAL}));
    for (int i = 0; i < OUTPUTS; i++) {
        ir_type type = g.output_types[i] = i / 4 % 2 ? IR_I64 : IR_I32;
        ir_inst *x = tw_ir_arg(&g.b, tw_ir_type_cell(type), INPUT_OFFSET + (size_t)(i / 8) * sizeof(uint64_t));
        int64_t divisor = i < 8 ? (int64_t) * (uint64_t *)data - 20 : seeded_integer(&g.seed);
        ir_inst *value = tw_ir_binary_int(&g.b, (ir_op)(IR_DIV + i % 4), x, divisor);
        tw_ir_store(&g.b, (ir_access){.cell = tw_ir_type_cell(type), .scale = 8}, out, tw_ir_int(&g.b, IR_I64, i),
                    value);
    }
    tw_pipeline p = {.context = context, .function = function, .level = 2};
    TW_RUN(&p, tw_pass_promote);
    TW_RUN(&p, tw_pass_divide);
    IR_WALK(inst, &p.function->body)
        cr_assert(inst->op < IR_DIV || inst->op > IR_UREM, "a division is left");
    for (int round = 0; round < 4; round++)
        compare(&g, function, p.function, *(uint64_t *)data);
}

Test(folding, divides_by_any_constant_without_dividing)
{
    for (uint64_t seed = 0; seed < seeded_count(150); seed++)
        in_context(try_divisor, seed);
}
