// Files and child processes.
#include "backends/cpu/system.h"

#include "backends/common/programs.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int tw_cpu_memory_file(const char *label, const void *data, size_t size)
{
    int made = memfd_create(label, MFD_CLOEXEC);
    if (made < 0)
        return -1;
    int error = tw_file_write(made, 0, data, size), file = -1;
    if (!error && (file = fcntl(made, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0)
        error = errno;
    close(made);
    errno = error;
    return file;
}

int tw_cpu_read_file(int file, tw_blob *contents)
{
    struct stat about;
    if (fstat(file, &about) != 0)
        return errno;
    size_t size = (size_t)about.st_size;
    char *data = malloc(size + 1);
    if (!data)
        return ENOMEM;
    int error = tw_file_read_at(file, 0, data, &size);
    if (error) {
        free(data);
        return error;
    }
    data[size] = 0;
    *contents = (tw_blob){data, size};
    return 0;
}

int tw_cpu_write_library(char *path, const tw_blob *contents)
{
    int file = mkostemps(path, sizeof ".so" - 1, O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = tw_file_write(file, 0, contents->data, contents->size);
    close(file);
    if (error)
        unlink(path);
    return error;
}

const char *tw_cpu_temporary_folder(void)
{
    const char *folder = secure_getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

// A copy of the list `environ`, or NULL. It has a PATH even if the program has none, since gcc needs one to find ld.
static char **child_environment(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **copy = calloc(count + 2, sizeof *copy);
    if (copy && count > 0)
        memcpy(copy, environ, count * sizeof *copy);
    if (copy && !getenv("PATH"))
        copy[count] = "PATH=" TW_DEFAULT_PATH;
    return copy;
}

// The child starts with every signal as it is by default: with SIGCHLD ignored, it could not wait for its own children.
static int spawn(const char *const *arguments, const posix_spawn_file_actions_t *actions, pid_t *child)
{
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error)
        return error;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    char **environment = child_environment();
    error = environment ? posix_spawn(child, arguments[0], actions, &attributes, (char *const *)arguments, environment)
                        : ENOMEM;
    free(environment);
    posix_spawnattr_destroy(&attributes);
    return error;
}

int tw_cpu_run_program(const char *const *arguments, int input, int output, int *ending)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && !error; stream++)
        error = posix_spawn_file_actions_adddup2(&actions, stream == STDIN_FILENO ? input : output, stream);
    pid_t child = 0;
    if (!error)
        error = spawn(arguments, &actions, &child);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return error;
    // Even when waitpid fails with ECHILD, it does so only after the child has ended.
    *ending = TW_CPU_ENDING_UNKNOWN;
    while (waitpid(child, ending, 0) < 0 && errno == EINTR)
        continue;
    return 0;
}
