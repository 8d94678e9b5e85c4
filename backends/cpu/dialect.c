// How the printer spells GNU C for the CPU.
#include "compiler/emit/printer.h"

static const char *const *prelude(const tw_target *target)
{
    (void)target;
    static const char *const files[] = {"backends/cpu/device/scalar.h", NULL};
    return files;
}

const tw_dialect tw_cpu_dialect = {
    .prelude = prelude,
    .keeps_user_names = true,
};
