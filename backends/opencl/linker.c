// On a CPU, PoCL has Clang run a linker for each new kernel. Without one, version 3 aborts the process, and
// version 7 skips the kernel and reports success.
#include "private.h"

#include "backends/common/programs.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Clang also looks beside itself, which is in `bin` beside the driver's `lib` where they were installed together.
static bool has_own_linker(const opencl_device *device)
{
    Dl_info driver;
    const void *table = *(void *const *)device->id; // every handle begins with its driver's table of functions
    const char *name = dladdr(table, &driver) ? strrchr(driver.dli_fname, '/') : NULL;
    if (!name)
        return false;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%.*s/../bin/{ld,*-linux-*-ld}", (int)(name - driver.dli_fname),
             driver.dli_fname);
    glob_t found = {0};
    bool exists = glob(pattern, GLOB_BRACE, NULL, &found) == 0;
    globfree(&found);
    return exists;
}

tw_status tw_opencl_require_linker(const opencl_device *device)
{
    char path[PATH_MAX];
    bool needs_one = device->is_pocl && !device->traits.is_gpu;
    if (!needs_one || (getenv("PATH") && tw_find_program("ld", path)) || has_own_linker(device))
        return TW_OK;
    return tw_fail(TW_ERR_UNAVAILABLE,
                   "the OpenCL driver '%s' needs the linker 'ld' on PATH; install binutils, or use 'cpu'",
                   device->traits.driver);
}
