// Finds and reads files: the user's, from the disk or from the input's stand-ins, and Twill's own headers.
#include "compiler/front/preprocess/preprocessor.h"

#include "support/embedded.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// An #include counts as at least so much text, which bounds the number of them.
enum { LEAST_INCLUSION_BYTES = 64 };

static void check_size(preprocessor *pp, size_t size, tw_location where, const char *path)
{
    if (size > ((size_t)PP_MAX_SOURCE_MIB << 20) - pp->source_bytes)
        tw_raise_at(pp->context, where, "'%s' makes the source too large: the limit is %d MiB, includes counted", path,
                    PP_MAX_SOURCE_MIB);
}

// ---- Reading ----

static _Noreturn void refuse_file(preprocessor *pp, tw_location where, const char *path, int error)
{
    tw_raise_at(pp->context, where, "cannot read '%s': %s", path, strerror(error));
}

// Returns 0 or an error number. Nothing may raise while the file is open.
static int read_bytes(const char *path, char *text, size_t *size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return errno;
    int error = tw_file_read_at(descriptor, 0, text, size);
    close(descriptor);
    return error;
}

static void read_from_disk(preprocessor *pp, pp_file *file, tw_location where)
{
    struct stat status;
    if (stat(file->path, &status) != 0) {
        if (errno != ENOENT && errno != ENOTDIR)
            refuse_file(pp, where, file->path, errno);
        return;
    }
    if (S_ISDIR(status.st_mode) && where.source)
        return; // the search for a header goes on
    if (!S_ISREG(status.st_mode))
        tw_raise_at(pp->context, where, "cannot read '%s': it is %s", file->path,
                    S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    file->source.size = (size_t)status.st_size;
    check_size(pp, file->source.size, where, file->path);
    char *text = tw_arena_alloc(pp->context->arena, file->source.size + 1, 1);
    int error = read_bytes(file->path, text, &file->source.size);
    if (error)
        refuse_file(pp, where, file->path, error);
    file->source.text = text;
}

static void copy_text(preprocessor *pp, pp_file *file, const char *text, size_t size, tw_location where)
{
    check_size(pp, size, where, file->path);
    file->source.text = tw_arena_copy(pp->context->arena, text, size);
    file->source.size = size;
}

static void read_stand_in(preprocessor *pp, pp_file *file, tw_location where)
{
    for (size_t i = 0; i < pp->input->file_count && !file->source.text; i++)
        if (strcmp(pp->input->files[i].path, file->path) == 0)
            copy_text(pp, file, pp->input->files[i].text, pp->input->files[i].size, where);
}

// The key is one that no path and no other use of a symbol's `file` has, since it begins with a zero byte.
static pp_symbol *intern_key(preprocessor *pp, char use, const void *key, size_t size)
{
    char bytes[2 + sizeof(XXH128_hash_t)] = {0, use};
    memcpy(bytes + 2, key, size);
    return tw_pp_intern(pp, bytes, 2 + size);
}

// A file is known by its text, which stand-ins have too, so #pragma once means the same for them as on the disk.
static void accept_user_file(preprocessor *pp, pp_file *file, tw_location where)
{
    const tw_source *source = &file->source;
    if (memchr(source->text, 0, source->size))
        tw_raise_at(pp->context, where, "'%s' holds zero bytes, so it is binary or UTF-16; save it as UTF-8",
                    file->path);
    XXH128_hash_t hash = XXH3_128bits(source->text, source->size);
    file->identity = intern_key(pp, 'u', &hash, sizeof hash);
    TW_PUSH(pp->context->arena, pp->dependencies, (tw_dependency){file->path, source});
}

static pp_file *new_file(preprocessor *pp, pp_symbol *path)
{
    path->file = TW_NEW(pp->context->arena, pp_file);
    path->file->path = path->file->source.name = path->text;
    return path->file;
}

// Returns NULL if there is no such file.
static pp_file *find_user_file(preprocessor *pp, const char *path, tw_location where)
{
    pp_symbol *symbol = tw_pp_intern(pp, path, strlen(path));
    if (!symbol->file) {
        if (++pp->path_count > PP_MAX_PATHS)
            tw_raise_at(pp->context, where, "too many files: the limit is %d paths tried", PP_MAX_PATHS);
        pp_file *file = new_file(pp, symbol);
        (pp->input->files ? read_stand_in : read_from_disk)(pp, file, where);
        if (file->source.text)
            accept_user_file(pp, file, where);
    }
    return symbol->file->source.text ? symbol->file : NULL;
}

static pp_file *find_embedded(preprocessor *pp, const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", folder, name);
    const tw_embedded_file *embedded = tw_embedded_find(path);
    if (!embedded)
        return NULL;
    pp_symbol *key = intern_key(pp, 'e', &embedded, sizeof embedded);
    if (!key->file) {
        pp_file *file = new_file(pp, key);
        file->path = embedded->path;
        file->source = (tw_source){embedded->path + strlen(folder), embedded->text, embedded->size, .built_in = true};
        file->identity = intern_key(pp, 'o', &embedded, sizeof embedded);
    }
    return key->file;
}

// ---- Searching ----

static bool is_twill_header(const char *name)
{
    return strncmp(name, "twill/", strlen("twill/")) == 0;
}

static pp_file *find_built_in(preprocessor *pp, const char *name)
{
    return find_embedded(pp, is_twill_header(name) ? "include/" : "core/compiler/front/device/", name);
}

static pp_file *find_in_folder(preprocessor *pp, const char *folder, size_t length, pp_header header)
{
    char path[PATH_MAX];
    const char *separator = length && folder[length - 1] != '/' ? "/" : "";
    int size = snprintf(path, sizeof path, "%.*s%s%s", (int)length, folder, separator, header.name);
    if (size < 0 || size >= PATH_MAX)
        tw_raise_at(pp->context, header.where, "the path of this file is too long");
    tw_pp_spend(pp, (size_t)size, header.where);
    return find_user_file(pp, path, header.where);
}

// Twill's headers come before the -I folders, which may well hold the host's headers of the same names.
static pp_file *find_header(preprocessor *pp, pp_header header)
{
    const pp_file *includer = pp_current(pp)->file;
    if (includer->source.built_in) {
        pp_file *file = find_built_in(pp, header.name);
        return file ? file : find_embedded(pp, "include/twill/", header.name);
    }
    if (header.name[0] == '/')
        return find_in_folder(pp, "", 0, header);
    bool built_in_first = header.angled || is_twill_header(header.name);
    pp_file *file = built_in_first ? find_built_in(pp, header.name) : NULL;
    if (!file && !header.angled) {
        const char *slash = strrchr(includer->path, '/');
        file = find_in_folder(pp, includer->path, slash ? (size_t)(slash + 1 - includer->path) : 0, header);
    }
    for (size_t i = 0; !file && i < pp->input->include_folder_count; i++)
        file = find_in_folder(pp, pp->input->include_folders[i], strlen(pp->input->include_folders[i]), header);
    return file ? file : find_built_in(pp, header.name);
}

static _Noreturn void refuse_header(preprocessor *pp, pp_header header)
{
    static const char *const host_only[] = {
        "complex.h", "ctype.h",  "errno.h",  "fenv.h",      "iso646.h",      "locale.h",
        "setjmp.h",  "signal.h", "stdarg.h", "stdatomic.h", "stdnoreturn.h", "tgmath.h",
        "threads.h", "time.h",   "uchar.h",  "wchar.h",     "wctype.h",
    };
    for (size_t i = 0; i < TW_COUNT(host_only); i++)
        if (strcmp(header.name, host_only[i]) == 0)
            tw_raise_at(pp->context, header.where,
                        "<%s> is not available in kernels; put it under #ifndef __TWILL__ if only the host needs it",
                        header.name);
    if (is_twill_header(header.name))
        tw_raise_at(pp->context, header.where, "<%s> is not a header for kernels, which include <twill/kernel.h>",
                    header.name);
    tw_raise_at(pp->context, header.where, "cannot find '%s' %s", header.name,
                header.angled ? "among Twill's headers or in the -I folders" : "beside this file or in the -I folders");
}

// ---- Entering ----

static void enter(preprocessor *pp, pp_file *file, tw_location where)
{
    if (pp->inclusions.count > PP_MAX_INCLUDE_DEPTH)
        tw_raise_at(pp->context, where, "#include is nested too deeply: the limit is %d", PP_MAX_INCLUDE_DEPTH);
    size_t size = file->source.size < LEAST_INCLUSION_BYTES ? LEAST_INCLUSION_BYTES : file->source.size;
    check_size(pp, size, where, file->source.name);
    pp->source_bytes += size;
    if (!file->spliced) {
        file->spliced = tw_pp_splice(pp, &file->source);
        if (file->source.built_in)
            file->source.included_at = where.source && where.source->built_in ? where.source->included_at : where;
    }
    pp_inclusion inclusion = {file, tw_pp_lexer(&file->source, file->spliced),
                              .outer_conditions = pp->conditions.count};
    TW_PUSH(pp->scratch, pp->inclusions, inclusion);
}

void tw_pp_enter_main_file(preprocessor *pp)
{
    const tw_unit_input *input = pp->input;
    const tw_location nowhere = {0};
    pp_file *file;
    if (input->source) {
        file = new_file(pp, tw_pp_intern(pp, input->name, strlen(input->name)));
        copy_text(pp, file, input->source, input->source_size, nowhere);
        accept_user_file(pp, file, nowhere);
    } else {
        file = find_user_file(pp, input->name, nowhere);
    }
    if (!file)
        refuse_file(pp, nowhere, input->name, ENOENT);
    enter(pp, file, nowhere);
}

void tw_pp_enter_predefined(preprocessor *pp)
{
    enter(pp, find_embedded(pp, "core/compiler/front/preprocess/device/", "predefined.h"), (tw_location){0});
}

void tw_pp_include(preprocessor *pp, pp_header header)
{
    pp_file *file = find_header(pp, header);
    if (!file)
        refuse_header(pp, header);
    bool is_guarded = file->identity->file || (file->guard && file->guard->macro);
    if (!is_guarded)
        enter(pp, file, header.where);
}

bool tw_pp_has_include(preprocessor *pp, pp_header header)
{
    return find_header(pp, header) != NULL;
}
