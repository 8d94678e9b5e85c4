// The part of the prelude that is plain C. A dialect replaces a definition by having one of the same name.
//
// A dialect must define:
//   TW_PROLOGUE                        anything, inside an #if with the pragmas that every file needs
//   TW_ENTRY, TW_FUNCTION, TW_COLD     what goes before the name of the entry, a helper and a helper that seldom runs;
//                                      on a THREADS target TW_ENTRY takes the size of a block
//   TW_TABLE                           the storage class of constant data
//   tw_f32_bits, tw_f32_from           a float's bits and the reverse; likewise for f64
//   tw_OP_f32, tw_OP_f64               for abs, fma, sqrt, floor, ceil, ftrunc and rint, and for each of IR_MATHS
//   tw_OP_i32, tw_OP_i64               for popcount and clz; and tw_mulhi_i64, tw_umulhi_i64
//   tw_atomic_COMBINE_i32, ..._i64     for add, exchange and cas(cell, expected, value). The others, for floats too,
//                                      are loops unless it defines them; a name may end in _global, for views alone
//   tw_fence
// and on a THREADS target:
//   TW_THREAD, TW_BLOCK_X, _Y, _Z      the hardware's ids, as u32 and u64
//   TW_SHARED, tw_barrier
//   vu32, any_words, tw_words          four u32 called x, y, z and w; the same as a cell; and a function that makes one
// and where that has warps, for all 32 lanes:
//   tw_ballot, tw_warp_barrier, tw_shuffle_index, _up, _down, _xor
// It may define TW_BEGIN, the entry's first statement, and tw_narrow, from f64 to f32. If it has quicker ways to them,
// it may define tw_inverse_sqrt_f32(x), for exactly 1 / sqrtf(x), and tw_overlapping_sqrt_f32, for one of several roots
// in a row; and tw_atomic_take_i32, for an add to a view whose result is used, and in which all threads name one cell.

// ---- Types ----

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef float f32;
typedef double f64;

typedef u8 __attribute__((may_alias)) any_u8;
typedef u16 __attribute__((may_alias)) any_u16;
typedef u32 __attribute__((may_alias)) any_u32;
typedef u64 __attribute__((may_alias)) any_u64;
typedef i8 __attribute__((may_alias)) any_i8;
typedef i16 __attribute__((may_alias)) any_i16;
typedef i32 __attribute__((may_alias)) any_i32;
typedef i64 __attribute__((may_alias)) any_i64;
typedef f32 __attribute__((may_alias)) any_f32;
typedef f64 __attribute__((may_alias)) any_f64;

typedef struct {
    u64 words[TW_ARGS_WORDS];
} tw_argument_block;

#define TW_GLOBAL
#define TW_RESTRICT
#define TW_BY_VALUE const
#define TW_ALIGNED __attribute__((aligned(16)))
#define tw_global_at(address) ((u8 *)(address))

// ---- Integers ----

// The divisor is replaced, and not just the quotient, since a compiler may divide before it chooses.
#define TW_DEFINE_DIVISION(name, U, I, operator, by_minus_one) \
    TW_FUNCTION U name(U a, U b) \
    { \
        bool special = b + 1 <= 1; \
        U result = (U)((I)a operator(I)(special ? 1 : b)); \
        return special ? (by_minus_one)&b : result; \
    }
TW_DEFINE_DIVISION(tw_div_i32, u32, i32, /, -a)
TW_DEFINE_DIVISION(tw_div_i64, u64, i64, /, -a)
TW_DEFINE_DIVISION(tw_rem_i32, u32, i32, %, 0)
TW_DEFINE_DIVISION(tw_rem_i64, u64, i64, %, 0)

#define TW_DEFINE_UNSIGNED_DIVISION(name, U, operator) \
    TW_FUNCTION U name(U a, U b) \
    { \
        U result = a operator(b ? b : 1); \
        return b ? result : 0; \
    }
TW_DEFINE_UNSIGNED_DIVISION(tw_udiv_i32, u32, /)
TW_DEFINE_UNSIGNED_DIVISION(tw_udiv_i64, u64, /)
TW_DEFINE_UNSIGNED_DIVISION(tw_urem_i32, u32, %)
TW_DEFINE_UNSIGNED_DIVISION(tw_urem_i64, u64, %)

// The printer gives these only names and literals.
#define tw_mulhi_i32(a, b) ((u32)((i64)(i32)(a) * (i32)(b) >> 32))
#define tw_umulhi_i32(a, b) ((u32)((u64)(a) * (b) >> 32))
#define tw_abs_i32(x) ((i32)(x) < 0 ? -(x) : (x))
#define tw_abs_i64(x) ((i64)(x) < 0 ? -(x) : (x))
#define tw_min_i32(a, b) ((i32)(a) < (i32)(b) ? (a) : (b))
#define tw_min_i64(a, b) ((i64)(a) < (i64)(b) ? (a) : (b))
#define tw_max_i32(a, b) ((i32)(a) > (i32)(b) ? (a) : (b))
#define tw_max_i64(a, b) ((i64)(a) > (i64)(b) ? (a) : (b))
#define tw_umin_i32(a, b) ((a) < (b) ? (a) : (b))
#define tw_umin_i64(a, b) ((a) < (b) ? (a) : (b))
#define tw_umax_i32(a, b) ((a) > (b) ? (a) : (b))
#define tw_umax_i64(a, b) ((a) > (b) ? (a) : (b))
#define tw_ctz_i32(x) tw_popcount_i32(~(x) & ((x)-1))
#define tw_ctz_i64(x) tw_popcount_i64(~(x) & ((x)-1))
#define tw_bswap_i32(x) ((x) << 24 | ((x)&0xff00) << 8 | ((x) >> 8 & 0xff00) | (x) >> 24)
#define tw_bswap_i64(x) ((u64)tw_bswap_i32((u32)(x)) << 32 | tw_bswap_i32((u32)((x) >> 32)))

// ---- Floats ----

// Of two zeros, the bits decide.
#define TW_DEFINE_EXTREME(name, F, bits, from, wins, merge) \
    TW_FUNCTION F name(F a, F b) \
    { \
        F winner = a wins b || b != b ? a : b; \
        return a == b ? from(bits(a) merge bits(b)) : winner; \
    }
TW_DEFINE_EXTREME(tw_min_f32, f32, tw_f32_bits, tw_f32_from, <, |)
TW_DEFINE_EXTREME(tw_min_f64, f64, tw_f64_bits, tw_f64_from, <, |)
TW_DEFINE_EXTREME(tw_max_f32, f32, tw_f32_bits, tw_f32_from, >, &)
TW_DEFINE_EXTREME(tw_max_f64, f64, tw_f64_bits, tw_f64_from, >, &)

// `limit` is the power of two just past the greatest integer. No small negative value reaches the cast, since gcc 12
// makes a cast there and back into trunc, which would give -0.
#define TW_DEFINE_TO_SIGNED(name, U, I, F, limit) \
    TW_FUNCTION U name(F x) \
    { \
        U most = ~(U)0 >> 1; \
        U inside = (U)(I)((x > -(limit)) & (x < (limit)) & ((x <= -1) | (x > 0)) ? x : 0); \
        return x >= (limit) ? most : x <= -(limit) ? ~most : inside; \
    }
TW_DEFINE_TO_SIGNED(tw_ftoi_i32_f32, u32, i32, f32, 0x1p31f)
TW_DEFINE_TO_SIGNED(tw_ftoi_i32_f64, u32, i32, f64, 0x1p31)
TW_DEFINE_TO_SIGNED(tw_ftoi_i64_f32, u64, i64, f32, 0x1p63f)
TW_DEFINE_TO_SIGNED(tw_ftoi_i64_f64, u64, i64, f64, 0x1p63)

#define TW_DEFINE_TO_UNSIGNED(name, U, F, limit) \
    TW_FUNCTION U name(F x) \
    { \
        U inside = (U)(x > 0 && x < (limit) ? x : 0); \
        return x >= (limit) ? ~(U)0 : inside; \
    }
TW_DEFINE_TO_UNSIGNED(tw_ftou_i32_f32, u32, f32, 0x1p32f)
TW_DEFINE_TO_UNSIGNED(tw_ftou_i32_f64, u32, f64, 0x1p32)
TW_DEFINE_TO_UNSIGNED(tw_ftou_i64_f32, u64, f32, 0x1p64f)
TW_DEFINE_TO_UNSIGNED(tw_ftou_i64_f64, u64, f64, 0x1p64)

// ---- Atomics. They are macros, so that they take a cell in any address space. ----

#define tw_atomic_load_i32(cell) (*(cell))
#define tw_atomic_load_i64(cell) (*(cell))
#define tw_atomic_store_i32(cell, value) (*(cell) = (value))
#define tw_atomic_store_i64(cell, value) (*(cell) = (value))

// Sets `old` to the cell's value and the cell to `update`, an expression of `old`. It writes only to change the cell.
#define TW_BY_CAS(U, load, cas, bits, from, old, cell, update) \
    for (U tw_seen = load(cell), tw_expected = ~tw_seen; tw_seen != tw_expected;) { \
        tw_expected = tw_seen; \
        old = from(tw_seen); \
        U tw_updated = bits(update); \
        if (tw_updated != tw_seen) \
            tw_seen = cas(cell, tw_expected, tw_updated); \
    }
#define tw_atomic_by_cas_i32(old, cell, update) \
    TW_BY_CAS(u32, tw_atomic_load_i32, tw_atomic_cas_i32, (u32), (u32), old, cell, update)
#define tw_atomic_by_cas_i64(old, cell, update) \
    TW_BY_CAS(u64, tw_atomic_load_i64, tw_atomic_cas_i64, (u64), (u64), old, cell, update)
#define tw_atomic_by_cas_f32(old, cell, update) \
    TW_BY_CAS(u32, tw_atomic_load_i32, tw_atomic_cas_i32, tw_f32_bits, tw_f32_from, old, cell, update)
#define tw_atomic_by_cas_f64(old, cell, update) \
    TW_BY_CAS(u64, tw_atomic_load_i64, tw_atomic_cas_i64, tw_f64_bits, tw_f64_from, old, cell, update)

#define TW_RARELY(condition) __builtin_expect(!!(condition), 0)
// True if the condition is. It may also be if it is in a thread that runs in step with this one.
#define tw_any_at_hand(condition) (condition)
