// How the printer spells GNU C for the CPU.
#include "compiler/emit/printer.h"

#include <string.h>

// Each instruction set starts at its own file, and takes what that lacks from those that follow.
static const char *const *prelude(const tw_target *target)
{
    static const char *const sets[] = {"avx512", "avx2", "sse2"};
    static const char *const files[] = {
        "backends/cpu/device/avx512.h",         "backends/cpu/device/avx2.h",
        "backends/cpu/device/sse2.h",           "backends/cpu/device/vector.h",
        "backends/cpu/device/vector_integer.h", "backends/cpu/device/vector_float.h",
        "backends/cpu/device/math.h",           "backends/cpu/device/math_float.h",
        "backends/cpu/device/math_double.h",    "backends/cpu/device/math_powers.h",
        "backends/cpu/device/scalar.h",         NULL,
    };
    size_t first = 0;
    while (first < TW_COUNT(sets) && strcmp(sets[first], target->name) != 0)
        first++;
    return files + first;
}

const tw_dialect tw_cpu_dialect = {
    .prelude = prelude,
    .print_vector = tw_print_vector,
};
