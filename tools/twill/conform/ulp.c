// Measures the error of math functions, in units in the last place, against the host's libm in long double.
#include "outcome.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static long double reciprocal_root(long double x)
{
    return 1 / sqrtl(x);
}

typedef struct {
    const char *name;
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
} oracle;

#define UNARY(name) \
    { \
#name, name##l, NULL \
    }
#define BINARY(name) \
    { \
#name, NULL, name##l \
    }

static const oracle oracles[] = {
    UNARY(exp),    UNARY(exp2),   UNARY(exp10),      UNARY(expm1),
    UNARY(log),    UNARY(log2),   UNARY(log10),      UNARY(log1p),
    UNARY(cbrt),   UNARY(sqrt),   UNARY(sin),        UNARY(cos),
    UNARY(tan),    UNARY(asin),   UNARY(acos),       UNARY(atan),
    UNARY(sinh),   UNARY(cosh),   UNARY(tanh),       UNARY(asinh),
    UNARY(acosh),  UNARY(atanh),  UNARY(erf),        UNARY(erfc),
    UNARY(tgamma), UNARY(lgamma), BINARY(pow),       BINARY(hypot),
    BINARY(atan2), BINARY(fmod),  BINARY(remainder), {"rsqrt", reciprocal_root, NULL},
};

static const oracle *find_oracle(tw_arena *arena, const char *name)
{
    for (size_t i = 0; i < TW_COUNT(oracles); i++)
        if (strcmp(oracles[i].name, name) == 0)
            return &oracles[i];
    TW_REFUSE(arena, "'ulp' knows no function '%s'", name);
}

// It gives a zero only where the true result is one, since only such a zero's sign is promised.
static long double evaluate(const oracle *function, long double x, long double y)
{
    errno = 0;
    long double result = function->unary ? function->unary(x) : function->binary(x, y);
    return result == 0 && errno == ERANGE ? copysignl(LDBL_MIN, result) : result;
}

static double real_at(const tw_value *value, size_t index)
{
    return tw_word_to_real(value->layout, tw_scalar_load(tw_value_element(value, index)));
}

// Infinity counts as the power of two after the largest finite value, so that an overflow a step early is one ULP.
static long double error_in_ulps(const tw_layout *layout, double got, long double exact)
{
    if (isnan(got) || isnan(exact))
        return isnan(got) && isnan(exact) ? 0 : INFINITY;
    if (exact == 0 || isinf(exact))
        return got == exact && !signbit(got) == !signbit(exact) ? 0 : INFINITY;
    bool is_float = layout->size == sizeof(float);
    int digits = is_float ? FLT_MANT_DIG : DBL_MANT_DIG, exponent;
    int min_exponent = is_float ? FLT_MIN_EXP : DBL_MIN_EXP, max_exponent = is_float ? FLT_MAX_EXP : DBL_MAX_EXP;
    long double limit = ldexpl(1, max_exponent);
    exact = fminl(fmaxl(exact, -limit), limit);
    frexpl(exact, &exponent);
    exponent = exponent < min_exponent ? min_exponent : exponent > max_exponent ? max_exponent : exponent;
    return fabsl(fminl(fmaxl(got, -limit), limit) - exact) / ldexpl(1, exponent - digits);
}

typedef struct {
    const tw_value *first, *second, *results;
    size_t start, length;
} row;

static const char *judge_row(tw_arena *arena, const oracle *function, double bound, row r)
{
    long double worst = 0, worst_exact = 0;
    size_t at = r.start;
    for (size_t i = r.start; i < r.start + r.length; i++) {
        long double x = real_at(r.first, i);
        long double exact = evaluate(function, x, real_at(r.second, i));
        long double error = error_in_ulps(r.results->layout, real_at(r.results, i), exact);
        if (error > worst) {
            worst = error;
            worst_exact = exact;
            at = i;
        }
    }
    if (worst <= bound)
        return NULL;
    const char *second = function->unary ? "" : tw_arena_format(arena, ", %.17g", real_at(r.second, at));
    return tw_arena_format(arena, "%s(%.17g%s) is %.17g, not %.17Lg: %.3Lg ULP, above %g", function->name,
                           real_at(r.first, at), second, real_at(r.results, at), worst_exact, worst, bound);
}

const char *tw_judge_ulps(tw_arena *arena, const char *bounds, const tw_value *first, const tw_value *second,
                          const tw_value *results)
{
    tw_strings words = tw_strings_split(arena, bounds, " |\n"), complaints = {0};
    if (results->rank != 2 || words.count != 2 * (size_t)results->shape[0] || first->count != results->count ||
        second->count != results->count || results->layout->kind != TW_LAYOUT_FLOAT)
        return "'ulp' needs three floating arrays of one shape, and a function and a bound for each of their rows";
    size_t length = (size_t)results->shape[1];
    for (size_t k = 0; 2 * k < words.count; k++) {
        const char *complaint =
            judge_row(arena, find_oracle(arena, words.items[2 * k]), strtod(words.items[2 * k + 1], NULL),
                      (row){first, second, results, k * length, length});
        if (complaint)
            TW_PUSH(arena, complaints, complaint);
    }
    return complaints.count ? tw_strings_join(arena, &complaints, "; ") : NULL;
}
