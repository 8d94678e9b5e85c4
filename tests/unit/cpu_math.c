// The CPU's math.h functions: within the bounds of docs/math.md, right at special values, and the same bits from
// scalar and from vector code.
#include "cpu_rig.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

// Build with more to measure the bounds, which --verbose prints.
#ifndef MATH_ROWS
#define MATH_ROWS 2048
#endif

static long double rsqrtl(long double x)
{
    return 1 / sqrtl(x);
}

typedef struct {
    ir_math function;
    long double (*unary)(long double), (*binary)(long double, long double);
    double bounds[2]; // in ulps, for float and double
    double reach;     // of the arguments that are worth the most samples
} math_function;

static const math_function functions[] = {
    {IR_MATH_EXP, expl, NULL, {2, 2}, 750},
    {IR_MATH_EXP2, exp2l, NULL, {2, 2}, 1100},
    {IR_MATH_EXP10, exp10l, NULL, {1, 1}, 46},
    {IR_MATH_EXPM1, expm1l, NULL, {2, 3}, 720},
    {IR_MATH_LOG, logl, NULL, {2, 2}, 16},
    {IR_MATH_LOG2, log2l, NULL, {3, 2}, 16},
    {IR_MATH_LOG10, log10l, NULL, {1, 2}, 16},
    {IR_MATH_LOG1P, log1pl, NULL, {1, 2}, 4},
    {IR_MATH_POW, NULL, powl, {1, 1}, 256},
    {IR_MATH_CBRT, cbrtl, NULL, {1, 4}, 1000},
    {IR_MATH_HYPOT, NULL, hypotl, {1, 2}, 1000},
    {IR_MATH_RSQRT, rsqrtl, NULL, {2, 2}, 16},
    {IR_MATH_SIN, sinl, NULL, {3, 3}, 200000},
    {IR_MATH_COS, cosl, NULL, {3, 3}, 200000},
    {IR_MATH_TAN, tanl, NULL, {4, 4}, 200000},
    {IR_MATH_ASIN, asinl, NULL, {3, 3}, 1},
    {IR_MATH_ACOS, acosl, NULL, {2, 2}, 1},
    {IR_MATH_ATAN, atanl, NULL, {3, 3}, 16},
    {IR_MATH_ATAN2, NULL, atan2l, {3, 3}, 16},
    {IR_MATH_SINH, sinhl, NULL, {1, 3}, 720},
    {IR_MATH_COSH, coshl, NULL, {1, 2}, 720},
    {IR_MATH_TANH, tanhl, NULL, {3, 3}, 20},
    {IR_MATH_ASINH, asinhl, NULL, {1, 3}, 16},
    {IR_MATH_ACOSH, acoshl, NULL, {1, 3}, 16},
    {IR_MATH_ATANH, atanhl, NULL, {1, 3}, 1},
    {IR_MATH_ERF, erfl, NULL, {2, 2}, 7},
    {IR_MATH_ERFC, erfcl, NULL, {5, 6}, 28},
    {IR_MATH_TGAMMA, tgammal, NULL, {1, 10}, 170},
    {IR_MATH_LGAMMA, lgammal, NULL, {1, 7}, 170},
    {IR_MATH_FMOD, NULL, fmodl, {0, 0}, 1000},
    {IR_MATH_REMAINDER, NULL, remainderl, {0, 0}, 1000},
};

typedef struct {
    const math_function *math;
    ir_type type;
    size_t inputs[2], vector, scalar; // columns
} math_case;

enum { WHOLE_ROWS = 256 };

// Many of these have a whole number for a result.
static double whole_argument(ir_math function, size_t operand, size_t index)
{
    size_t row = index / 16;
    double small = (double)(index % 16), other = (double)row;
    if (function == IR_MATH_LOG10)
        return (double)powl(10, index % 23);
    return function == IR_MATH_CBRT ? (double)(index * index * index) : operand ? other : small;
}

// Every pair of special values, then whole numbers, then any bits at all, then values of several sizes within reach.
static uint64_t argument(const math_case *c, size_t operand, size_t row)
{
    static const double specials[] = {0, 0x1p-1074, 0x1p-149, 0.5, 1, 2, 3, 10, M_PI_2, FLT_MAX, INFINITY, NAN};
    const size_t count = 2 * TW_COUNT(specials), special = (operand ? row / count : row) % count;
    if (row < count * count)
        return cpu_rig_bits(c->type, special % 2 ? -specials[special / 2] : specials[special / 2]);
    if (row < count * count + WHOLE_ROWS)
        return cpu_rig_bits(c->type, whole_argument(c->math->function, operand, row - count * count));
    if (row < MATH_ROWS / 2)
        return cpu_rig_random();
    double fraction = (double)(int64_t)cpu_rig_random() / 0x1p63;
    return cpu_rig_bits(c->type, ldexp(fraction * c->math->reach, -(int)(cpu_rig_random() % 16)));
}

// The scalar code takes one lane of each vector, a different one from unit to unit.
static math_case add_case(cpu_rig *rig, const math_function *math, ir_type type)
{
    ir_builder *b = &rig->b;
    math_case c = {.math = math, .type = type};
    size_t count = math->binary ? 2 : 1;
    ir_inst *vectors[2], *scalars[2];
    ir_inst *lane =
        tw_ir_binary_int(b, IR_AND, tw_ir_resize(b, IR_I32, tw_ir_leaf(b, IR_UNIT_ID, 0)), rig->setting.lanes - 1);
    for (size_t i = 0; i < count; i++) {
        c.inputs[i] = cpu_rig_column(rig);
        for (size_t row = 0; row < MATH_ROWS; row++)
            cpu_rig_set(rig, c.inputs[i], cpu_rig_cell(type), row, argument(&c, i, row));
        vectors[i] = cpu_rig_load(rig, c.inputs[i], type);
        scalars[i] = tw_ir_op(b, IR_EXTRACT, type, 0, 2, (ir_inst *[]){vectors[i], lane});
    }
    c.vector = cpu_rig_store(
        rig, cpu_rig_emit(rig, (ir_inst){.op = IR_MATH, .type = type, .imm = math->function}, count, vectors));
    ir_inst *scalar = tw_ir_op(b, IR_MATH, type, math->function, count, scalars);
    c.scalar = cpu_rig_store(rig, cpu_rig_emit(rig, (ir_inst){.op = IR_SPLAT, .type = type}, 1, &scalar));
    return c;
}

static double cell(const cpu_rig *rig, const math_case *c, size_t column, size_t row)
{
    return cpu_rig_real(c->type, cpu_rig_get(rig, column, cpu_rig_cell(c->type), row));
}

static bool same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static double ulps(ir_type type, double got, long double exact)
{
    double rounded = type == IR_F32 ? (float)exact : (double)exact;
    if (exact == 0 || !isfinite(rounded) || !isfinite(got))
        return same(got, rounded) ? 0 : INFINITY;
    int least = type == IR_F32 ? FLT_MIN_EXP : DBL_MIN_EXP, digits = type == IR_F32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    int exponent = ilogbl(exact) + 1;
    return (double)ldexpl(fabsl(got - exact), digits - (exponent > least ? exponent : least));
}

static bool is_power(ir_math function)
{
    return function == IR_MATH_POW || function == IR_MATH_EXP10 || function == IR_MATH_LOG10 ||
           function == IR_MATH_CBRT || function == IR_MATH_HYPOT;
}

static void check(const cpu_rig *rig, const math_case *c)
{
    const math_function *math = c->math;
    const char *name = tw_ir_maths[math->function].name, *type = tw_ir_type_name(c->type);
    bool bounded = math->function == IR_MATH_SIN || math->function == IR_MATH_COS || math->function == IR_MATH_TANH ||
                   math->function == IR_MATH_ERF;
    size_t lanes = rig->setting.lanes;
    double worst = 0, worst_x = 0, worst_y = 0;
    for (size_t row = 0; row < MATH_ROWS; row++) {
        double x = cell(rig, c, c->inputs[0], row), y = math->binary ? cell(rig, c, c->inputs[1], row) : 0;
        double got = cell(rig, c, c->vector, row);
        long double exact = math->binary ? math->binary(x, y) : math->unary(x);
        double error = ulps(c->type, got, exact);
        // Programs count on cos(0) and pow(10, 3), and on a sine being no more than 1.
        bool is_whole =
            exact == rintl(exact) && fabsl(exact) < 0x1p24 && x == rint(x) && y == rint(y) && fabs(x) < 1e23;
        if ((((x == 0 && fabsl(exact) == 1) || (is_whole && is_power(math->function))) && error >= 0.5) ||
            (bounded && fabs(got) > 1))
            error = INFINITY;
        if (error > worst) {
            worst = error;
            worst_x = x;
            worst_y = y;
        }
        if (row % lanes == row / lanes % lanes && !same(got, cell(rig, c, c->scalar, row)))
            cr_assert_fail("%s of %s %a differs between scalar and vector code", name, type, x);
    }
    cr_log_info("%s of %s: %.2f ulp at %a, %a", name, type, worst, worst_x, worst_y);
    cr_expect_leq(worst, math->bounds[c->type == IR_F64], "%s of %s is %.2f ulp out at %a, %a", name, type, worst,
                  worst_x, worst_y);
}

static void run_all(cpu_setting setting, const char *compiler)
{
    cpu_rig rig;
    cpu_rig_open(&rig, setting, compiler, MATH_ROWS);
    math_case cases[2 * TW_COUNT(functions)];
    size_t count = 0;
    for (size_t i = 0; i < TW_COUNT(functions); i++)
        for (ir_type type = IR_F32; type <= IR_F64; type++)
            cases[count++] = add_case(&rig, &functions[i], type);
    cpu_rig_run(&rig, 2);
    for (size_t i = 0; i < count; i++)
        check(&rig, &cases[i]);
    cpu_rig_close(&rig);
}

CPU_RIG_TEST(cpu_math, run_all, generic, 4)
CPU_RIG_TEST(cpu_math, run_all, sse2, 4)
CPU_RIG_TEST(cpu_math, run_all, avx2, 8)
CPU_RIG_TEST(cpu_math, run_all, avx512, 4)
CPU_RIG_TEST(cpu_math, run_all, avx512, 16)
