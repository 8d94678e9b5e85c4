// How the printer spells CUDA C++.
#include "compiler/emit/printer.h"

static const char *const *prelude(const tw_target *target)
{
    (void)target;
    static const char *const files[] = {"backends/cuda/device/scalar.h", "core/compiler/emit/device/ptx.h",
                                        "backends/cuda/device/math.h", NULL};
    return files;
}

const tw_dialect tw_cuda_dialect = {
    .prelude = prelude,
    .print_vector = tw_print_words,
    .has_warp_reduce = true,
    .max_static_shared_size = 48 * 1024,
};
