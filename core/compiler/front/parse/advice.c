// What to tell a user who has written a name that nothing declares.
#include "compiler/front/parse/parser.h"

#include "support/utf8.h"

#include <fnmatch.h>

// Patterns as for the shell, parted by blanks. The first row that matches holds.
static const struct {
    const char *patterns, *advice;
} rows[] = {
    {"TW_KERNEL TW_GROUP TW_SHARED TW_SPECIALIZED int*_t uint*_t", "include <twill/kernel.h>"},
    {"bool true false", "include <stdbool.h>"},
    {"size_t ptrdiff_t NULL offsetof", "include <stddef.h>"},
    {"alignas alignof", "include <stdalign.h>"},
    {"assert static_assert", "include <assert.h>"},
    {"M_PI* M_E M_LN* M_LOG* M_SQRT* M_[12]_* INFINITY NAN HUGE_VAL* isnan isinf isfinite signbit", "include <math.h>"},
    {"round roundf lround lroundf copysign copysignf frexp frexpf modf modff sincos sincosf", "include <math.h>"},
    {"FLT_* DBL_*", "include <float.h>"},
    {"CHAR_BIT INT_M[AI][XN] UINT_MAX LONG_M[AI][XN] LLONG_M[AI][XN] ULONG_MAX ULLONG_MAX", "include <limits.h>"},
    {"PRI[diouxX]*", "include <inttypes.h>"},
    {"min max", "C has fminf and fmaxf in <math.h>, and '?:' for integers"},
    {"rand srand", "<twill/kernel_random.h> has random numbers"},
    {"memmove memcmp strlen strcmp strcpy", "of <string.h>, kernels have only memcpy and memset"},
    {"puts putchar fprintf sprintf snprintf", "of <stdio.h>, kernels have only printf"},
    {"exit abort", "a failed assert stops a launch"},
    // From CUDA and OpenCL.
    {"__global__ __kernel", "a kernel is marked with TW_KERNEL"},
    {"__device__ __host__ __forceinline__ __noinline__ __global __private", "leave it out"},
    {"__constant__ __constant", "use a static const table, or a parameter if the host sets it"},
    {"__shared__ __local", "group memory is marked with TW_SHARED"},
    {"__syncthreads barrier", "use tw_barrier()"},
    {"get_global_id", "use tw_global_id"},
    {"threadIdx get_local_id", "use tw_local_id, or tw_global_id for the place in the whole grid"},
    {"blockIdx get_group_id", "use tw_group_id, or tw_global_id for the place in the whole grid"},
    {"blockDim get_local_size", "use tw_local_size"},
    {"gridDim get_num_groups", "use tw_group_count"},
    {"atomic[A-Z_]* tw_atomic_*",
     "the atomics are tw_atomic_add, _min, _max, _and, _or, _xor, _exchange, _cas, _load and _store"},
    {"__syncthreads_*", "use tw_barrier(), and tw_group_any, tw_group_all or tw_group_sum"},
    {"__syncwarp", "use tw_warp_barrier()"},
    {"__threadfence* mem_fence", "use tw_fence()"},
    {"warpSize", "a warp has 32 items on every device"},
    {"__shfl*", "use tw_warp_shuffle and its kin"},
    {"__ballot_sync __any_sync __all_sync __activemask", "use tw_warp_ballot, _any or _all, which take no mask"},
    {"__reduce_add_sync __reduce_min_sync __reduce_max_sync", "use tw_warp_sum, _min or _max, which take no mask"},
    {"__match_any_sync", "loop over the warp's values with tw_warp_shuffle and tw_warp_ballot"},
    {"__popc __popcll __clz __clzll", "use __builtin_popcount, __builtin_clz and their kin"},
    {"__ffs __ffsll __builtin_ffs*", "for any value but 0, it is 1 more than __builtin_ctz or __builtin_ctzll"},
    {"__float2*int_r[nzdu] __float2*ll_r[nzdu]", "cast the result of rintf, truncf, floorf or ceilf"},
    {"__float_as_*int __*int_as_float", "use a union, or memcpy"},
    {"__ldg", "read through the pointer"},
    {"float[234] double[234] int[234] uint[234] uchar[234]", "C has no vector types, so declare a struct"},
    {"make_*[234]", "declare a struct, and write a compound literal such as (int2){x, y}"},
    // From C++.
    {"template", "C has no templates; use TW_SPECIALIZED for a value, and a macro for a type"},
    {"constexpr", "use an enum or static const"},
    {"static_cast reinterpret_cast const_cast", "write a cast as (type)value"},
};

static bool matches_any(parser *p, const char *patterns, const char *name)
{
    for (char *rest = tw_arena_copy(p->scratch, patterns, strlen(patterns)); rest;)
        if (fnmatch(strsep(&rest, " "), name, 0) == 0)
            return true;
    return false;
}

// C11 allows these in a name, and text that is copied from a page brings them along. Returns 0 if there is none.
static uint32_t find_invisible(const char *name)
{
    static const tw_code_range invisible[] = {
        {0xAD, 0xAD}, {0x200B, 0x200D}, {0x202A, 0x202E}, {0x2060, 0x206F}, {0xFEFF, 0xFEFF}};
    for (const char *end = name + strlen(name); name < end;) {
        uint32_t code = tw_utf8_decode(&name, end);
        if (tw_code_in_ranges(code, invisible, TW_COUNT(invisible)))
            return code;
    }
    return 0;
}

const char *tw_parse_advice(parser *p, const char *name)
{
    uint32_t invisible = find_invisible(name);
    if (invisible)
        return tw_arena_format(p->scratch, "; it holds the invisible character U+%04X", invisible);
    const c_binding *tag = tw_parse_symbol(p, name)->tag;
    if (tag)
        return tw_arena_format(p->scratch, "; for the type, write '%s' or add a typedef", tag->type->record->name);
    const c_builtin *library = tw_parse_find_library(p, name);
    if (library)
        return strchr("fd", library->shape[0]) ? "; include <math.h>" : "; include <twill/kernel.h>";
    for (size_t i = 0; i < TW_COUNT(rows); i++)
        if (matches_any(p, rows[i].patterns, name))
            return tw_arena_format(p->scratch, "; %s", rows[i].advice);
    return "";
}

void tw_parse_refuse_undefined(parser *p, const char *name, tw_location where, bool is_declared)
{
    if (matches_any(p, "malloc calloc realloc aligned_alloc free alloca", name))
        REFUSE(p, where, "'%s' is not available: kernels cannot allocate; use a local array, or pass a buffer", name);
    const char *advice = tw_parse_advice(p, name);
    if (is_declared)
        REFUSE(p, where, "'%s' is declared but never defined%s", name,
               *advice ? advice : "; a kernel's helpers must be in its file or its headers");
    REFUSE(p, where, "the function '%s' is not declared%s", name, advice);
}
