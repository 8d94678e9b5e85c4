// The built-ins of <twill/kernel.h>, as a compiler other than Twill's sees them. None of them can run there.
#ifndef TW_DETAIL_KERNEL_HOST_H
#define TW_DETAIL_KERNEL_HOST_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define TW_HOST_BOOL bool
#else
// The host's headers would also take names that a kernel may use, such as `div`, `rand` and `select`.
int(printf)(const char *, ...);
void *(memcpy)(void *, const void *, size_t);
void *(memset)(void *, int, size_t);
int(abs)(int);
long(labs)(long);
long long(llabs)(long long);
#define TW_HOST_BOOL _Bool
#endif

// Twill's <math.h> has these, but under -std=c11 the host's leaves them out.
#if defined(__STRICT_ANSI__) && !defined(M_PI)
#include "math_constants.h"
#endif

// Uses its arguments, and has the type of the first, promoted. As a call does, it may stand as a statement.
#define TW_HOST_LIKE(value, other) \
    __extension__({ \
        (void)(other); \
        +(value); \
    })

// ---- Declarations ----

// Marks a function that the host can launch. It returns void.
#define TW_KERNEL
// After TW_KERNEL: the size of the kernel's groups, in up to three dimensions. Each is constant or specialised.
#define TW_GROUP(...)
// Marks a variable of which a group has one, for all of its items.
#define TW_SHARED
// Marks a scalar parameter for whose every value the kernel is compiled anew, so that it can size groups and arrays.
#define TW_SPECIALIZED

// ---- Any kernel ----

// The item's place in the grid, and the grid that the host asked for. Dimension 0 varies fastest.
int64_t tw_global_id(int dimension);
int64_t tw_global_size(int dimension);

// The elements from `p` to the end of its view or array.
#define tw_len(p) tw_host_len((p))
int64_t tw_host_len(const volatile void *p);
// The upper half of the full product of two integers.
#define tw_mul_high(a, b) TW_HOST_LIKE((a) | (b), 0)
// 1 / sqrt(x), for a float or a double.
#define tw_rsqrt(x) TW_HOST_LIKE((x) + 0.0f, 0)

// Relaxed atomics on 32- and 64-bit integers, and but for the bitwise ones on float and double. Each gives the old
// value.
#define tw_atomic_add(p, value) TW_HOST_LIKE(*(p), *(p) = (value))
#define tw_atomic_min(p, value) TW_HOST_LIKE(*(p), *(p) = (value))
#define tw_atomic_max(p, value) TW_HOST_LIKE(*(p), *(p) = (value))
#define tw_atomic_and(p, value) TW_HOST_LIKE(*(p), *(p) &= (value))
#define tw_atomic_or(p, value) TW_HOST_LIKE(*(p), *(p) |= (value))
#define tw_atomic_xor(p, value) TW_HOST_LIKE(*(p), *(p) ^= (value))
#define tw_atomic_exchange(p, value) TW_HOST_LIKE(*(p), *(p) = (value))
// Stores `value` if *p has the bits of `expected`.
#define tw_atomic_cas(p, expected, value) TW_HOST_LIKE(*(p), ((void)(expected), *(p) = (value)))
#define tw_atomic_load(p) TW_HOST_LIKE(*(p), 0)
#define tw_atomic_store(p, value) ((void)TW_HOST_LIKE(*(p), *(p) = (value)))
// Every item of the device sees this item's earlier stores before its later ones.
void tw_fence(void);

// ---- Kernels with TW_GROUP ----

// The item's place in its group, and the group's place among the launch's groups.
int64_t tw_local_id(int dimension);
int64_t tw_local_size(int dimension);
int64_t tw_group_id(int dimension);
int64_t tw_group_count(int dimension);

// Waits for the other items of the group, and orders their accesses to group memory and buffers.
void tw_barrier(void);

// Across the items of the group that reach the call together. A scan is the inclusive sum.
#define tw_group_sum(value) TW_HOST_LIKE(value, 0)
#define tw_group_min(value) TW_HOST_LIKE(value, 0)
#define tw_group_max(value) TW_HOST_LIKE(value, 0)
#define tw_group_scan(value) TW_HOST_LIKE(value, 0)
TW_HOST_BOOL tw_group_any(TW_HOST_BOOL value);
TW_HOST_BOOL tw_group_all(TW_HOST_BOOL value);
// The value of the item with that number in the group, counted x first.
#define tw_group_broadcast(value, item) TW_HOST_LIKE(value, item)

// A warp is 32 consecutive items of a group, counted x first, and a lane is a place in it.
int tw_lane(void);
void tw_warp_barrier(void);

// As for a group.
#define tw_warp_sum(value) TW_HOST_LIKE(value, 0)
#define tw_warp_min(value) TW_HOST_LIKE(value, 0)
#define tw_warp_max(value) TW_HOST_LIKE(value, 0)
#define tw_warp_scan(value) TW_HOST_LIKE(value, 0)
TW_HOST_BOOL tw_warp_any(TW_HOST_BOOL value);
TW_HOST_BOOL tw_warp_all(TW_HOST_BOOL value);
// Bit l is the value of lane l.
uint32_t tw_warp_ballot(TW_HOST_BOOL value);

// Lane l gets the value of lane n, l - n, l + n or l ^ n; or its own, if that lane takes no part.
#define tw_warp_shuffle(value, n) TW_HOST_LIKE(value, n)
#define tw_warp_shuffle_up(value, n) TW_HOST_LIKE(value, n)
#define tw_warp_shuffle_down(value, n) TW_HOST_LIKE(value, n)
#define tw_warp_shuffle_xor(value, n) TW_HOST_LIKE(value, n)

#endif
