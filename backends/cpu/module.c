// Loads a shared object from its bytes. It goes through a file in memory, so a folder that is read-only or mounted
// noexec does not matter.
#include "backends/cpu/cpu.h"
#include "backends/cpu/system.h"
#include "support/fork.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

// A linker writes the table of sections last.
bool tw_cpu_is_library(const tw_blob *binary)
{
    ElfW(Ehdr) header;
    if (binary->size < sizeof header)
        return false;
    memcpy(&header, binary->data, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN && header.e_shoff <= binary->size &&
           (size_t)header.e_shnum * header.e_shentsize <= binary->size - header.e_shoff;
}

// A path to an open file that works from a debugger too. dlopen answers a path that it has seen with the library that
// it loaded then, and descriptors are reused, so the path spells out the file's inode number in steps that go nowhere.
static bool path_of(int file, char path[PATH_MAX])
{
    char process[32];
    struct stat about;
    ssize_t length = readlink("/proc/self", process, sizeof process);
    if (length < 0 || fstat(file, &about) != 0)
        return false;
    char *end = path + sprintf(path, "/proc/%.*s/fd/", (int)length, process);
    for (ino_t bits = about.st_ino; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? "./" : "/");
    sprintf(end, "%d", file);
    return true;
}

// A debugger that attaches later finds a library's symbols only through an open file, but the program's own need of
// descriptors comes first.
static bool may_stay_open(int file)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && file < 128 && (rlim_t)file < limit.rlim_cur / 8;
}

// A child that was forked in the middle of either of these would hang in its own first dlopen.
static void *open_library(const char *path)
{
    tw_forks_delay();
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    tw_forks_allow();
    return library;
}

static void close_library(void *library)
{
    tw_forks_delay();
    dlclose(library);
    tw_forks_allow();
}

static bool load_from_memory(tw_cpu_module *module, const tw_code *code, const tw_blob *binary)
{
    char path[PATH_MAX];
    snprintf(path, NAME_MAX / 2, "%s", code->entry);
    int file = tw_cpu_memory_file(path, binary->data, binary->size);
    if (file < 0)
        return false;
    if (path_of(file, path))
        module->library = open_library(path);
    if (module->library && may_stay_open(file))
        module->file = file;
    else
        close(file);
    return module->library;
}

static tw_status load_from_folder(tw_cpu_module *module, const tw_blob *binary, const char *folder, bool keep)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/twill-XXXXXX.so", folder);
    int error = tw_cpu_write_library(path, binary);
    if (error)
        return tw_fail(TW_ERR_DRIVER, "cannot write compiled code to '%s': %s", folder, strerror(error));
    module->library = open_library(path);
    if (!keep)
        unlink(path);
    return module->library ? TW_OK : tw_fail(TW_ERR_DRIVER, "cannot load compiled code: %s", dlerror());
}

// A profiler reads symbols after the process has gone, so it needs the real files that TWILL_KEEP asks for.
static tw_status load(tw_cpu_module *module, const tw_code *code, const tw_blob *binary)
{
    if (!tw_cpu_is_library(binary))
        return tw_fail(TW_ERR_DRIVER, "the compiled code of '%s' is not a shared object", code->entry);
    const char *keep = secure_getenv("TWILL_KEEP");
    if (keep && *keep)
        return load_from_folder(module, binary, keep, true);
    if (load_from_memory(module, code, binary))
        return TW_OK;
    // Some sandboxes have no /proc, or forbid running a file in memory.
    return load_from_folder(module, binary, tw_cpu_temporary_folder(), false);
}

tw_status tw_cpu_module_load(tw_device *device, const tw_code *code, const tw_blob *binary, tw_module **module)
{
    tw_cpu_module *made = malloc(sizeof *made);
    if (!made)
        return tw_fail(TW_ERR_MEMORY, "out of memory for the code of '%s'", code->entry);
    *made = (tw_cpu_module){.file = -1};
    tw_status status = load(made, code, binary);
    if (!status && !(made->entry = (tw_abi_cpu_entry *)dlsym(made->library, code->entry)))
        status = tw_fail(TW_ERR_DRIVER, "the compiled code has no function '%s'", code->entry);
    if (status)
        tw_cpu_module_free(device, (tw_module *)made);
    else
        *module = (tw_module *)made;
    return status;
}

void tw_cpu_module_free(tw_device *device, tw_module *module)
{
    (void)device;
    tw_cpu_module *self = (tw_cpu_module *)module;
    if (self->library)
        close_library(self->library);
    if (self->file >= 0)
        close(self->file);
    free(self);
}
