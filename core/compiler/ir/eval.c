// What each arithmetic opcode means.
#include "compiler/ir/ir.h"

#include <math.h>
#include <string.h>

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

static float as_f32(uint64_t bits)
{
    uint32_t low = (uint32_t)bits;
    float value;
    memcpy(&value, &low, sizeof value);
    return value;
}

static double as_f64(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint64_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double real(ir_type type, uint64_t bits)
{
    return type == IR_F32 ? as_f32(bits) : as_f64(bits);
}

static uint64_t real_bits(ir_type type, double value)
{
    return type == IR_F32 ? f32_bits((float)value) : f64_bits(value);
}

static int64_t with_sign(ir_type type, uint64_t bits)
{
    return type == IR_I32 ? (int32_t)(uint32_t)bits : (int64_t)bits;
}

static uint64_t all_ones(ir_type type)
{
    return type == IR_BOOL ? 1 : ir_is_wide(type) ? UINT64_MAX : UINT32_MAX;
}

// The caller keeps the bits that the type has.
static uint64_t eval_integer(ir_op op, ir_type type, uint64_t a, uint64_t b)
{
    unsigned width = type == IR_I64 ? 64 : 32, count = (unsigned)b % width;
    int64_t x = with_sign(type, a), y = with_sign(type, b);
    switch (op) {
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_DIV: return y == 0 ? 0 : y == -1 ? -a : (uint64_t)(x / y);
    case IR_UDIV: return b ? a / b : 0;
    case IR_REM: return y == 0 || y == -1 ? 0 : (uint64_t)(x % y);
    case IR_UREM: return b ? a % b : 0;
    case IR_MULHI: return (uint64_t)((int128)x * y >> width);
    case IR_UMULHI: return (uint64_t)((uint128)a * b >> width);
    case IR_NEG: return -a;
    case IR_ABS: return x < 0 ? -a : a;
    case IR_MIN: return x < y ? a : b;
    case IR_MAX: return x > y ? a : b;
    case IR_UMIN: return a < b ? a : b;
    case IR_UMAX: return a > b ? a : b;
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_NOT: return ~a;
    case IR_SHL: return a << count;
    case IR_SHR: return a >> count;
    case IR_SAR: return (uint64_t)(x >> count);
    case IR_POPCOUNT: return (uint64_t)__builtin_popcountll(a);
    case IR_CLZ: return a ? (unsigned)__builtin_clzll(a) - (64 - width) : width;
    case IR_CTZ: return a ? (unsigned)__builtin_ctzll(a) : width;
    case IR_BSWAP: return __builtin_bswap64(a) >> (64 - width);
    case IR_EQ: return a == b;
    case IR_NE: return a != b;
    case IR_LT: return x < y;
    case IR_LE: return x <= y;
    case IR_ULT: return a < b;
    case IR_ULE: return a <= b;
    default: return 0;
    }
}

// A float's sum, product, quotient and root round to the same bits when they are computed in double first.
static uint64_t eval_real(ir_op op, ir_type type, const uint64_t args[3])
{
    uint64_t a = args[0], sign = all_ones(type) / 2 + 1;
    bool binary = tw_ir_ops[op].operands > 1;
    uint64_t b = binary ? args[1] : 0;
    double x = real(type, a), y = real(type, b);
    switch (op) {
    case IR_ADD: return real_bits(type, x + y);
    case IR_SUB: return real_bits(type, x - y);
    case IR_MUL: return real_bits(type, x * y);
    case IR_DIV: return real_bits(type, x / y);
    case IR_NEG: return a ^ sign;
    case IR_ABS: return a & ~sign;
    case IR_MIN: return x == y ? a | b : x < y || isnan(y) ? a : b;
    case IR_MAX: return x == y ? a & b : x > y || isnan(y) ? a : b;
    case IR_FMA:
        return type == IR_F32 ? f32_bits(fmaf(as_f32(a), as_f32(b), as_f32(args[2])))
                              : f64_bits(fma(x, y, as_f64(args[2])));
    case IR_SQRT: return real_bits(type, sqrt(x));
    case IR_FLOOR: return real_bits(type, floor(x));
    case IR_CEIL: return real_bits(type, ceil(x));
    case IR_FTRUNC: return real_bits(type, trunc(x));
    case IR_RINT: return real_bits(type, rint(x));
    case IR_EQ: return x == y;
    case IR_NE: return x != y;
    case IR_LT: return x < y;
    case IR_LE: return x <= y;
    default: return 0;
    }
}

static double rsqrt(double x)
{
    return 1 / sqrt(x);
}

// lgamma itself writes the global signgam.
static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

// Floats go through double, which leaves them within an ulp.
static uint64_t eval_math(ir_math function, ir_type type, const uint64_t args[3])
{
    static double (*const unary[IR_MATH_COUNT])(double) = {
        [IR_MATH_EXP] = exp,       [IR_MATH_EXP2] = exp2,        [IR_MATH_EXP10] = exp10, [IR_MATH_EXPM1] = expm1,
        [IR_MATH_LOG] = log,       [IR_MATH_LOG2] = log2,        [IR_MATH_LOG10] = log10, [IR_MATH_LOG1P] = log1p,
        [IR_MATH_CBRT] = cbrt,     [IR_MATH_RSQRT] = rsqrt,      [IR_MATH_SIN] = sin,     [IR_MATH_COS] = cos,
        [IR_MATH_TAN] = tan,       [IR_MATH_ASIN] = asin,        [IR_MATH_ACOS] = acos,   [IR_MATH_ATAN] = atan,
        [IR_MATH_SINH] = sinh,     [IR_MATH_COSH] = cosh,        [IR_MATH_TANH] = tanh,   [IR_MATH_ASINH] = asinh,
        [IR_MATH_ACOSH] = acosh,   [IR_MATH_ATANH] = atanh,      [IR_MATH_ERF] = erf,     [IR_MATH_ERFC] = erfc,
        [IR_MATH_TGAMMA] = tgamma, [IR_MATH_LGAMMA] = log_gamma,
    };
    static double (*const binary[IR_MATH_COUNT])(double, double) = {
        [IR_MATH_POW] = pow,   [IR_MATH_HYPOT] = hypot,         [IR_MATH_ATAN2] = atan2,
        [IR_MATH_FMOD] = fmod, [IR_MATH_REMAINDER] = remainder,
    };
    double x = real(type, args[0]);
    if (function == IR_MATH_LDEXP)
        return real_bits(type, ldexp(x, (int)with_sign(IR_I32, args[1])));
    return real_bits(type, unary[function] ? unary[function](x) : binary[function](x, real(type, args[1])));
}

static uint64_t saturate(double x, ir_type type, bool is_signed)
{
    uint64_t most = is_signed ? all_ones(type) / 2 : all_ones(type);
    double beyond = (type == IR_I64 ? 0x1p64 : 0x1p32) / (is_signed ? 2 : 1);
    if (isnan(x))
        return 0;
    if (x >= beyond)
        return most;
    if (!is_signed)
        return x > 0 ? (uint64_t)x : 0;
    return x <= -beyond ? most + 1 : (uint64_t)(int64_t)x & all_ones(type);
}

uint64_t tw_ir_eval(ir_op op, ir_type type, ir_type from, uint64_t imm, const uint64_t args[3])
{
    uint64_t a = args[0];
    switch (op) {
    case IR_SELECT: return a ? args[1] : args[2];
    case IR_SEXT: return (uint64_t)with_sign(from, a);
    case IR_ZEXT:
    case IR_TRUNC:
    case IR_BITCAST: return a & all_ones(type);
    case IR_ITOF: return type == IR_F32 ? f32_bits((float)with_sign(from, a)) : f64_bits((double)with_sign(from, a));
    case IR_UTOF: return type == IR_F32 ? f32_bits((float)a) : f64_bits((double)a);
    case IR_FTOI:
    case IR_FTOU: return saturate(real(from, a), type, op == IR_FTOI);
    case IR_FCONV: return real_bits(type, real(from, a));
    case IR_MATH: return eval_math((ir_math)imm, type, args);
    default:
        if (ir_is_float(from))
            return eval_real(op, from, args);
        return eval_integer(op, from, a, tw_ir_ops[op].operands > 1 ? args[1] : 0) & all_ones(type);
    }
}

typedef struct {
    const ir_inst *inst;
    uint64_t *results;
    ir_batch_operand a, b, c;
    const uint16_t *lanes;
    size_t count;
} batch;

// Inlined with a constant opcode, so that the choice among opcodes is made outside the loop.
static inline void eval_lanes(ir_op op, batch work)
{
    ir_type type = work.inst->type, from = work.inst->args[0]->type;
    uint64_t imm = work.inst->imm;
    for (size_t i = 0; i < work.count; i++) {
        size_t lane = work.lanes[i];
        uint64_t args[3] = {work.a.values[lane & work.a.mask], work.b.values[lane & work.b.mask],
                            work.c.values[lane & work.c.mask]};
        work.results[lane] = tw_ir_eval(op, type, from, imm, args);
    }
}

__attribute__((flatten)) void tw_ir_eval_batch(const ir_inst *inst, uint64_t *results,
                                               const ir_batch_operand operands[3], const uint16_t *lanes, size_t count)
{
    batch work = {inst, results, operands[0], operands[1], operands[2], lanes, count};
    switch (inst->op) {
    case IR_ADD: eval_lanes(IR_ADD, work); break;
    case IR_MUL: eval_lanes(IR_MUL, work); break;
    case IR_AND: eval_lanes(IR_AND, work); break;
    case IR_LT: eval_lanes(IR_LT, work); break;
    case IR_ULT: eval_lanes(IR_ULT, work); break;
    case IR_SEXT: eval_lanes(IR_SEXT, work); break;
    case IR_TRUNC: eval_lanes(IR_TRUNC, work); break;
    default: eval_lanes(inst->op, work);
    }
}
