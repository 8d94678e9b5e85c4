// Lets one text of each kernel be plain CUDA, plain OpenCL C, and the body of OpenMP loops. Each gets what its own
// programmers would give it: restrict, no checks, and no guard where the grid needs none.
//
//   GRID               ends the parameters, which are otherwise the Twill kernel's
//   INDEX              the type of an index: int on a GPU; on a CPU, compilers differ, so int and long are both tried
//   ITEM(name, axis)   declares the item's position along x, y or z, and returns if it is past the grid
//   OPENMP(name, ...)  makes the loops. A kernel with barriers has none, since OpenMP has no groups
#pragma once

#ifndef INDEX
#define INDEX int
#endif

#define IN(type) GLOBAL const type *RESTRICT
#define OUT(type) GLOBAL type *RESTRICT

#if defined(__CUDACC__)

#include <stdint.h>

#define HAS_GROUPS
#define KERNEL extern "C" __global__
#define HELPER static __device__
#define GLOBAL
#define RESTRICT __restrict__
#define SHARED __shared__
#define GROUP(x, y) __launch_bounds__((x) * (y))
#define LOCAL_ID(axis) ((int)threadIdx.axis)
#define GROUP_ID(axis) ((int)blockIdx.axis)
#define GLOBAL_ID(axis) ((int)(blockIdx.axis * blockDim.axis + threadIdx.axis))
#define BARRIER() __syncthreads()
#define ATOMIC_ADD atomicAdd

#elif defined(__OPENCL_VERSION__)

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef uchar uint8_t;
typedef uint uint32_t;
enum { AXIS_x, AXIS_y, AXIS_z };

#define HAS_GROUPS
#define KERNEL __kernel
#define HELPER static inline
#define GLOBAL __global
#define RESTRICT restrict
#define SHARED __local
#define GROUP(x, y) __attribute__((reqd_work_group_size(x, y, 1)))
#define LOCAL_ID(axis) ((INDEX)get_local_id(AXIS_##axis))
#define GROUP_ID(axis) ((INDEX)get_group_id(AXIS_##axis))
#define GLOBAL_ID(axis) ((INDEX)get_global_id(AXIS_##axis))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#define expf exp
#define logf log
#define sinf sin
#define sqrtf sqrt
#define floorf floor
#define fminf fmin
#define fmaxf fmax

#else

#include <math.h>
#include <stdint.h>

#define EXACT_GRID
#define KERNEL static inline __attribute__((always_inline))
#define HELPER KERNEL
#define GLOBAL
#define RESTRICT restrict
#define GLOBAL_ID(axis) item_##axis

#endif

#ifdef EXACT_GRID
#define ITEM(name, axis) const INDEX name = GLOBAL_ID(axis)
#else
#define ITEM(name, axis) \
    const INDEX name = GLOBAL_ID(axis); \
    if (name >= size_##axis) \
    return
#endif

#ifdef HAS_GROUPS

#define GRID int size_x, int size_y, int size_z

#else

#include "../value.h"

#define GRID INDEX item_x, INDEX item_y, INDEX item_z
#define INT(index) positive(values[index].i)
#define FLOAT(index) values[index].f
#define BUFFER(index) values[index].pointer

#define PRAGMA(words) _Pragma(#words)

// gcc vectorises across items only if it knows that an item's own loop runs at least once.
HELPER int positive(int count)
{
    if (count < 1)
        __builtin_unreachable();
    return count;
}

// Threads share out the rows of the grid, or the pieces of its only row. Each copies the arguments, so that the
// compiler knows that no store changes them, and evaluates them before the loop, so that it learns their signs there.
#define LOOPS(function, hint, name, ...) \
    void function(const bench_value *arguments, const int size[3]) \
    { \
        const int width = size[0], height = size[1], rows = height * size[2]; \
        const int piece = rows > 1 ? width : width < 65536 ? 64 : 4096, pieces = (width + piece - 1) / piece; \
        PRAGMA(omp parallel for schedule(runtime) if (rows * pieces > 1)) \
        for (int i = 0; i < rows * pieces; i++) { \
            bench_value values[BENCH_MAX_ARGS]; \
            for (int j = 0; j < BENCH_MAX_ARGS; j++) \
                values[j] = arguments[j]; \
            (void)(__VA_ARGS__); \
            const int start = i % pieces * piece, end = start + piece < width ? start + piece : width; \
            const int y = i / pieces % height, z = i / pieces / height; \
            PRAGMA(hint) \
            for (INDEX x = start; x < end; x++) \
                name(__VA_ARGS__, x, y, z); \
        } \
    }

// The compiler vectorises the first as it sees fit, and is told to vectorise the second.
#define OPENMP(name, ...) \
    LOOPS(plain_##name, GCC ivdep, name, __VA_ARGS__) \
    LOOPS(simd_##name, omp simd, name, __VA_ARGS__)

#endif
