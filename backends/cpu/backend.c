// The CPU backend: the system's C compiler turns printed vector C into a shared object, which a pool of threads runs.
#include "backends/cpu/cpu.h"
#include "backends/host/host.h"

#include <stdio.h>

static tw_status describe(int index, tw_device_traits *traits)
{
    (void)index;
    tw_status status = tw_host_describe(traits);
    if (!status)
        status = tw_cpu_target_here(&traits->target);
    if (status)
        return status;
    tw_cpu_processor_name(traits->name, sizeof traits->name);
    snprintf(traits->driver, sizeof traits->driver, "%s, %.90s", traits->target.name, tw_cpu_compiler());
    return TW_OK;
}

const tw_backend tw_cpu_backend = {
    .name = "cpu",
    .device_describe = describe,
    .target_named = tw_cpu_target_named,
    .bundle_targets = tw_cpu_bundle_targets,
    .target_rank = tw_cpu_target_rank,
    .compiler_identity = tw_cpu_compiler_identity,
    .compile = tw_cpu_compile,
    .module_load = tw_cpu_module_load,
    .module_free = tw_cpu_module_free,
    .launch = tw_cpu_launch,
    TW_HOST_SLOTS,
};
