// How the printer spells OpenCL C.
#include "compiler/emit/printer.h"

static const char *const *prelude(const tw_target *target)
{
    static const char *const portable[] = {"backends/opencl/device/scalar.h", "backends/opencl/device/math.h", NULL};
    static const char *const nvidia[] = {"backends/opencl/device/nvidia.h", "backends/opencl/device/scalar.h",
                                         "core/compiler/emit/device/ptx.h", "backends/opencl/device/math.h", NULL};
    static const char *const intel[] = {"backends/opencl/device/subgroups.h", "backends/opencl/device/scalar.h",
                                        "backends/opencl/device/math.h", NULL};
    return target->is_nvidia ? nvidia : target->has_warps ? intel : portable;
}

const tw_dialect tw_opencl_dialect = {
    .prelude = prelude,
    .qualifiers = {[TW_SPACE_GLOBAL] = "__global ", [TW_SPACE_TABLE] = "__constant ", [TW_SPACE_SHARED] = "__local "},
    .print_vector = tw_print_words,
    .has_handles = true,
    .declares_at_top = true,
};
