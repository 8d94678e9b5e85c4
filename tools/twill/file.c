#include "file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void fail(tw_arena *arena, const char *verb, const char *path, int error)
{
    tw_raise(tw_arena_context(arena), TW_PROBLEM_ARGUMENT, "cannot %s '%s': %s", verb, path, strerror(error));
}

tw_text tw_file_read(tw_arena *arena, const char *path)
{
    struct stat status;
    if (stat(path, &status))
        fail(arena, "read", path, errno);
    // A pipe has no size, and the text then grows as it is read.
    tw_text text = {.arena = arena, .capacity = (size_t)status.st_size + 1};
    text.data = tw_arena_alloc(arena, text.capacity, 1);
    FILE *file = fopen(path, "rbe");
    if (!file)
        fail(arena, "read", path, errno);
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        tw_text_append(&text, block, size);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        fail(arena, "read", path, error);
    return text;
}

// Closes the file. Returns 0 or an error number.
static int write_parts(FILE *file, const tw_text *parts, size_t count)
{
    if (!file)
        return errno;
    int error = 0;
    for (size_t i = 0; i < count && !error; i++)
        if (parts[i].length && fwrite(parts[i].data, parts[i].length, 1, file) != 1)
            error = errno;
    return fclose(file) && !error ? errno : error;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int write_and_rename(tw_arena *arena, const char *path, mode_t mode, const tw_text *parts, size_t count)
{
    const char *slash = strrchr(path, '/');
    char *temporary = tw_arena_format(arena, "%.*s.twill-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return errno;
    int error = write_parts(fdopen(descriptor, "wb"), parts, count);
    if (!error && (chmod(temporary, mode) || rename(temporary, path)))
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

void tw_file_replace(tw_arena *arena, const char *path, const tw_text *parts, size_t count)
{
    struct stat status;
    char target[PATH_MAX];
    int error;
    if (stat(path, &status))
        error = write_and_rename(arena, path, new_file_mode(), parts, count);
    else if (!S_ISREG(status.st_mode)) // a pipe or a device, which a rename would take away
        error = write_parts(fopen(path, "wbe"), parts, count);
    else if (access(path, W_OK) || !realpath(path, target))
        error = errno;
    else
        error = write_and_rename(arena, target, status.st_mode & 0777, parts, count);
    if (error)
        fail(arena, "write", path, error);
}
