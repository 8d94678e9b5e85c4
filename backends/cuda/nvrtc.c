// Finds NVRTC and compiles with it: to a cubin for a device, since PTX from a newer toolkit fails on an older driver,
// and to PTX ahead of time. It needs neither a GPU nor the driver.
#include "private.h"

#include "backends/common/guard.h"
#include "backends/common/ptx.h"

#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) \
    X(nvrtcGetErrorString) \
    X(nvrtcGetNumSupportedArchs) \
    X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) \
    X(nvrtcDestroyProgram) \
    X(nvrtcCompileProgram) \
    X(nvrtcGetProgramLogSize) \
    X(nvrtcGetProgramLog) \
    X(nvrtcGetCUBINSize) \
    X(nvrtcGetCUBIN) \
    X(nvrtcGetPTXSize) \
    X(nvrtcGetPTX)

enum { NEWEST_MAJOR = 13, OLDEST_MAJOR = 12, MAX_ARCHITECTURES = 64, MAX_OPTIONS = 16 };

typedef struct {
    NVRTC_FUNCTIONS(TW_SYMBOL_FIELD)
    bool tried, usable;
    int major, minor;
    int architectures[MAX_ARCHITECTURES]; // ascending
    int architecture_count;
} nvrtc;

// One for each major version, constant once it has been tried, and never unloaded.
static nvrtc compilers[NEWEST_MAJOR - OLDEST_MAJOR + 1];
static pthread_mutex_t compilers_lock = PTHREAD_MUTEX_INITIALIZER;

// `folder` is empty or ends in a slash.
static bool load_from(nvrtc *self, const char *folder, int major)
{
#define X(function) TW_SYMBOL(nvrtc, function)
    static const tw_symbol symbols[] = {NVRTC_FUNCTIONS(X)};
#undef X
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%slibnvrtc.so.%d", folder, major);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library || tw_symbols_load(library, symbols, TW_COUNT(symbols), self) ||
        self->nvrtcVersion(&self->major, &self->minor) || self->nvrtcGetNumSupportedArchs(&self->architecture_count) ||
        self->architecture_count > MAX_ARCHITECTURES || self->nvrtcGetSupportedArchs(self->architectures))
        return false;
    tw_log("found NVRTC %d.%d as %s", self->major, self->minor, path);
    // NVRTC asks for this one by name alone, which works off the loader's path only if it is loaded already.
    snprintf(path, sizeof path, "%slibnvrtc-builtins.so.%d.%d", folder, self->major, self->minor);
    return !*folder || dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static bool load_from_toolkit(nvrtc *self, const char *toolkit, int major)
{
    static const char *const subfolders[] = {"lib64", "lib"};
    for (size_t i = 0; toolkit && *toolkit && i < TW_COUNT(subfolders); i++) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/%s/", toolkit, subfolders[i]);
        if (load_from(self, folder, major))
            return true;
    }
    return false;
}

static bool search(nvrtc *self, int major)
{
    char versioned[32];
    snprintf(versioned, sizeof versioned, "/usr/local/cuda-%d", major);
    return load_from_toolkit(self, secure_getenv("CUDA_HOME"), major) ||
           load_from_toolkit(self, secure_getenv("CUDA_PATH"), major) || load_from(self, "", major) ||
           load_from_toolkit(self, "/usr/local/cuda", major) || load_from_toolkit(self, versioned, major) ||
           load_from_toolkit(self, "/opt/cuda", major) || load_from_toolkit(self, secure_getenv("CONDA_PREFIX"), major);
}

static const nvrtc *with_major(int major)
{
    nvrtc *self = &compilers[major - OLDEST_MAJOR];
    pthread_mutex_lock(&compilers_lock);
    if (!self->tried) {
        tw_guard guard;
        tw_guard_enter(&guard);
        self->usable = search(self, major);
        self->tried = true;
        tw_guard_leave(&guard);
    }
    pthread_mutex_unlock(&compilers_lock);
    return self->usable ? self : NULL;
}

// The newest architecture that NVRTC knows and whose code runs on `wanted`; 0 if there is none.
static int nearest_architecture(const nvrtc *self, int wanted)
{
    int nearest = 0;
    for (int i = 0; i < self->architecture_count && self->architectures[i] <= wanted; i++)
        nearest = self->architectures[i];
    return nearest;
}

// The newest NVRTC that compiles for `architecture`, and is not too new for the driver if there is a device.
static const nvrtc *choose(const tw_device *device, int architecture)
{
    int newest = device && tw_cuda_driver_version() < 1000 * NEWEST_MAJOR ? OLDEST_MAJOR : NEWEST_MAJOR;
    for (int major = newest; major >= OLDEST_MAJOR; major--) {
        const nvrtc *self = with_major(major);
        if (self && nearest_architecture(self, architecture))
            return self;
        if (self)
            newest = major - 1;
    }
    tw_fail(TW_ERR_UNAVAILABLE,
            "compiling for sm_%d needs NVRTC %s from the CUDA toolkit, and libnvrtc.so is not in the loader's path, "
            "$CUDA_HOME or /usr/local/cuda",
            architecture, newest == NEWEST_MAJOR ? "12 or 13" : "12");
    return NULL;
}

tw_status tw_cuda_compiler_identity(tw_device *device, char *identity, size_t size)
{
    const char *name = device ? ((cuda_device *)device)->traits.target.name : "sm_75";
    const nvrtc *self = choose(device, tw_cuda_architecture(name));
    if (!self)
        return TW_ERR_UNAVAILABLE;
    snprintf(identity, size, "NVRTC %d.%d", self->major, self->minor);
    return TW_OK;
}

static int list_options(const nvrtc *self, const tw_code *code, const char *architecture, const char **options)
{
    int count = 0, version = 100 * self->major + self->minor;
    options[count++] = architecture;
    options[count++] = "--generate-line-info";
    options[count++] = "--disable-warnings";
    if (code->fast_math) {
        options[count++] = "--use_fast_math";
    } else if (!code->vendor_defaults) {
        options[count++] = "--fmad=false"; // the text has its own calls of fma
        options[count++] = "--prec-div=true";
        options[count++] = "--prec-sqrt=true";
        options[count++] = "--ftz=false";
    }
    if (version >= 1204) {
        options[count++] = "--minimal";
        options[count++] = "--modify-stack-limit=false";
    }
    if (version >= 1209)
        options[count++] = "--no-cache"; // its cache would start the driver, and double Twill's
    return count;
}

static tw_status refuse(const nvrtc *self, nvrtcProgram program, nvrtcResult result, const tw_code *code)
{
    size_t size = 0;
    char *log = program && !self->nvrtcGetProgramLogSize(program, &size) ? calloc(size + 1, 1) : NULL;
    if (log)
        self->nvrtcGetProgramLog(program, log);
    tw_status status = tw_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? TW_ERR_MEMORY : TW_ERR_DRIVER,
                               "NVRTC %d.%d could not compile kernel '%s': %s\n%s", self->major, self->minor,
                               code->plan->signature->name, self->nvrtcGetErrorString(result), log ? log : "");
    free(log);
    return status;
}

// PTX keeps its closing zero byte, which the driver needs.
static nvrtcResult take_output(const nvrtc *self, nvrtcProgram program, bool cubin, tw_blob *binary)
{
    size_t size = 0;
    nvrtcResult result = (cubin ? self->nvrtcGetCUBINSize : self->nvrtcGetPTXSize)(program, &size);
    if (result)
        return result;
    char *data = malloc(size);
    result = data ? (cubin ? self->nvrtcGetCUBIN : self->nvrtcGetPTX)(program, data) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (result)
        free(data);
    else
        *binary = (tw_blob){data, size};
    return result;
}

// A driver refuses PTX of a later version than its own, even if, like Twill's, it has none of the later instructions.
static void label_for_driver(const nvrtc *self, tw_blob *ptx)
{
    int major = tw_cuda_driver_version() / 1000, minor = tw_cuda_driver_version() % 1000 / 10;
    char *label = strstr(ptx->data, "\n.version ");
    if (label && major == self->major && minor < self->minor) // CUDA 12.6 kept the PTX of 12.5
        strchr(label + 2, '.')[1] = (char)('0' + minor - (major == 12 && minor >= 6));
}

// NVRTC cannot assemble PTX that has been mended, so that is left to the driver.
static tw_status take_binary(const nvrtc *self, nvrtcProgram program, const tw_code *code, bool cubin, tw_blob *binary)
{
    tw_blob ptx = {0};
    bool is_mended = false;
    nvrtcResult result = take_output(self, program, false, &ptx);
    if (result)
        return refuse(self, program, result, code);
    tw_status status = code->vendor_defaults ? TW_OK : tw_ptx_hide_negations(&ptx, &is_mended);
    if (!status && (is_mended || !cubin)) {
        if (cubin)
            label_for_driver(self, &ptx);
        *binary = ptx;
        return TW_OK;
    }
    free(ptx.data);
    result = status ? NVRTC_SUCCESS : take_output(self, program, true, binary);
    return result ? refuse(self, program, result, code) : status;
}

tw_status tw_cuda_compile(tw_device *device, const tw_target *target, const tw_code *code, tw_blob *binary)
{
    int wanted = tw_cuda_architecture(target->name);
    const nvrtc *self = choose(device, wanted);
    if (!self)
        return TW_ERR_UNAVAILABLE;
    // A GPU that is newer than NVRTC gets PTX too, which its driver finishes.
    int nearest = nearest_architecture(self, wanted);
    bool cubin = device && nearest == wanted;
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d", cubin ? "sm" : "compute", nearest);
    const char *options[MAX_OPTIONS];
    int option_count = list_options(self, code, architecture, options);

    tw_guard guard;
    tw_guard_enter(&guard);
    nvrtcProgram program = NULL;
    nvrtcResult result = self->nvrtcCreateProgram(&program, code->text, "twill.cu", 0, NULL, NULL);
    if (!result)
        result = self->nvrtcCompileProgram(program, option_count, options);
    tw_status status = result ? refuse(self, program, result, code) : take_binary(self, program, code, cubin, binary);
    if (program)
        self->nvrtcDestroyProgram(&program);
    tw_guard_leave(&guard);
    return status;
}
