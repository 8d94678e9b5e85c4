// The instruction sets that CPU code is compiled for, and which of them this processor has.
#include "backends/cpu/cpu.h"
#include "compiler/emit/dialect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

// Each runs wherever a later one does.
typedef enum { GENERIC, SSE2, AVX2, AVX512, SET_COUNT } instruction_set;

// Generic code leaves some loops over lanes to the compiler. Elsewhere its vectoriser would only take time.
#define SSE2_FLAGS "-march=x86-64", "-fno-tree-vectorize", "-fno-tree-slp-vectorize"
#define AVX2_FLAGS SSE2_FLAGS, "-mavx2", "-mfma", "-mbmi", "-mbmi2", "-mlzcnt", "-mpopcnt"

static const struct {
    const char *name;
    uint32_t lanes, registers;
    const char *flags[20];
} sets[SET_COUNT] = {
    [GENERIC] = {"generic", 4, 32, {NULL}},
    [SSE2] = {"sse2", 4, 16, {SSE2_FLAGS}},
    [AVX2] = {"avx2", 8, 16, {AVX2_FLAGS}},
    [AVX512] = {"avx512",
                16,
                32,
                {AVX2_FLAGS, "-mavx512f", "-mavx512vl", "-mavx512bw", "-mavx512dq", "-mavx512cd",
                 "-mprefer-vector-width=512"}},
};

static const char set_names[] = "avx512, avx2, sse2 and generic";

#if defined(__x86_64__)

const char *const tw_cpu_bundle_targets[] = {"sse2", "avx2", "avx512", NULL};

// Every processor with the first four has lzcnt and popcnt.
static instruction_set best_set(void)
{
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2"))
        return SSE2;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512cd"))
        return AVX2;
    return AVX512;
}

static void read_brand(char *brand)
{
    for (unsigned i = 0; i < 3; i++) {
        unsigned words[4] = {0};
        __get_cpuid(0x80000002 + i, &words[0], &words[1], &words[2], &words[3]);
        memcpy(brand + i * sizeof words, words, sizeof words);
    }
}

#else

const char *const tw_cpu_bundle_targets[] = {"generic", NULL};

static instruction_set best_set(void)
{
    return GENERIC;
}

static void read_brand(char *brand)
{
    (void)brand;
}

#endif

void tw_cpu_processor_name(char *name, size_t size)
{
    char brand[49] = "";
    read_brand(brand);
    for (size_t length = strlen(brand); length && brand[length - 1] == ' '; length--)
        brand[length - 1] = 0;
    snprintf(name, size, "%s", *brand ? brand + strspn(brand, " ") : "CPU");
}

// SET_COUNT if there is none.
static instruction_set find_set(const char *name)
{
    instruction_set set = GENERIC;
    while (set < SET_COUNT && strcmp(sets[set].name, name) != 0)
        set++;
    return set;
}

static tw_target target_of(instruction_set set)
{
    tw_target target = {
        .dialect = &tw_cpu_dialect,
        .model = TW_TARGET_LOOPS,
        .lanes = sets[set].lanes,
        .vector_registers = sets[set].registers,
        .has_double = true,
        .has_atomics64 = true,
    };
    snprintf(target.name, sizeof target.name, "%s", sets[set].name);
    return target;
}

int tw_cpu_target_rank(const char *name)
{
    return (int)find_set(name);
}

tw_status tw_cpu_target_here(tw_target *target)
{
    const char *wanted = getenv("TWILL_CPU");
    instruction_set set = wanted && *wanted ? find_set(wanted) : best_set();
    if (set == SET_COUNT)
        return tw_fail(TW_ERR_ARGUMENT, "TWILL_CPU is '%s', but the instruction sets are %s", wanted, set_names);
    if (set > best_set())
        return tw_fail(TW_ERR_UNAVAILABLE, "TWILL_CPU asks for %s, but the best that this processor has is %s",
                       sets[set].name, sets[best_set()].name);
    *target = target_of(set);
    return TW_OK;
}

tw_status tw_cpu_target_named(const char *name, tw_target *target)
{
    if (!name)
        return tw_cpu_target_here(target);
    instruction_set set = find_set(name);
    if (set == SET_COUNT)
        return tw_fail(TW_ERR_ARGUMENT, "the CPU has no instruction set '%s'; they are %s", name, set_names);
    *target = target_of(set);
    return TW_OK;
}

const char *const *tw_cpu_target_flags(const tw_target *target)
{
    return sets[find_set(target->name)].flags;
}
