// Stands in for prelude.h when the host's own compiler builds a module without groups, with -fwrapv and no fusing.
// Items run one after another, and only launches that do not fault are run.
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int64_t item[3], grid[3], a_length, b_length;

#define TW_KERNEL static
#define tw_global_id(d) item[d]
#define tw_global_size(d) grid[d]
#define tw_len(view) view##_length

#define LEAST(a, b) (a < b ? a : b)
#define MOST(a, b) (a > b ? a : b)

// Evaluates `result` with l and r holding the operands, after the usual arithmetic conversions.
#define WITH(a, b, result) \
    ({ \
        __auto_type l_ = +(a); \
        __auto_type r_ = +(b); \
        __typeof__(l_ + r_) l = l_, r = r_; \
        result; \
    })
#define IS_MINUS_ONE(v) ((v) < 0 && (v) == -1)

#define SHIFT(a, op, b) WITH(a, b, l_ op(r_ &(sizeof l_ * 8 - 1)))
#define DIVIDE(a, b) WITH(a, b, IS_MINUS_ONE(r) ? -l : l / r)
#define REMAINDER(a, b) WITH(a, b, IS_MINUS_ONE(r) ? 0 : l % r)
#define HIGH(T, a, b) ((T)((unsigned __int128)(T)a * (unsigned __int128)(T)b >> sizeof(T) * 8))

#define FUSED(T) _Generic((T)0, float : fmaf, double : fma)
#define FUSE_LEFT(T, a, b, op, c) FUSED(T)((T)a, (T)b, op(T) c)
#define FUSE_RIGHT(T, c, op, a, b) FUSED(T)(op(T) a, (T)b, (T)c)

static __int128 saturate(long double real, int bits, bool is_signed)
{
    __int128 most = ((__int128)1 << (bits - is_signed)) - 1, least = is_signed ? -most - 1 : 0;
    return real != real ? 0 : real <= least ? least : real >= most ? most : (__int128)real;
}
#define TO(T, real) ((T)((T)2 == 1 ? real != 0 : saturate(real, sizeof(T) * 8, (T)-1 < 0)))

#define ORDERED(a, b, less) WITH(a, b, l != l ? r : r != r || (l less r) || (l == r && (1 / l less 1 / r)) ? l : r)
#define fmin(a, b) ORDERED((double)a, (double)b, <)
#define fmax(a, b) ORDERED((double)a, (double)b, >)
#define fminf(a, b) ORDERED((float)a, (float)b, <)
#define fmaxf(a, b) ORDERED((float)a, (float)b, >)

#define abs(a) WITH((int)a, 0, l < 0 ? -l : l)
#define __builtin_clz(a) WITH((unsigned)a, 0, l ? __builtin_clz(l) : 32)
#define __builtin_ctz(a) WITH((unsigned)a, 0, l ? __builtin_ctz(l) : 32)
#define __builtin_clzll(a) WITH((uint64_t)a, 0, l ? __builtin_clzll(l) : 64)
#define __builtin_ctzll(a) WITH((uint64_t)a, 0, l ? __builtin_ctzll(l) : 64)

#define UPDATE(p, v, updated) \
    ({ \
        __auto_type at = (p); \
        __typeof__(*at) value = (v), old = *at; \
        *at = (updated); \
        old; \
    })
#define tw_atomic_add(p, v) UPDATE(p, v, old + value)
#define tw_atomic_min(p, v) UPDATE(p, v, LEAST(old, value))
#define tw_atomic_max(p, v) UPDATE(p, v, MOST(old, value))
#define tw_atomic_and(p, v) UPDATE(p, v, old &value)
#define tw_atomic_or(p, v) UPDATE(p, v, old | value)
#define tw_atomic_xor(p, v) UPDATE(p, v, old ^ value)
#define tw_atomic_exchange(p, v) UPDATE(p, v, value)
#define tw_atomic_cas(p, expected, v) UPDATE(p, v, old == (__typeof__(old))(expected) ? value : old)
