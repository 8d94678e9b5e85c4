#include "workers.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 10000 };

typedef struct {
    atomic_size_t next, done;
    struct {
        atomic_bool busy;
        atomic_size_t job;
    } workers[];
} board;

typedef struct {
    void *memory;
    size_t size;
} mapping;

static void unmap(void *data)
{
    const mapping *m = data;
    munmap(m->memory, m->size);
}

void *tw_shared_memory(tw_scope *scope, size_t size)
{
    mapping *m = TW_NEW(scope->arena, mapping);
    *m = (mapping){mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), size};
    if (m->memory == MAP_FAILED)
        tw_require(scope, tw_fail(TW_ERR_MEMORY, "cannot map %zu bytes: %s", size, strerror(errno)));
    tw_scope_own_with(scope, m, unmap);
    return m->memory;
}

size_t tw_core_count(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) ? 1 : (size_t)CPU_COUNT(&set);
}

static _Noreturn void serve(const tw_jobs *work, board *b, size_t worker)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    bool healthy = true;
    for (size_t job; healthy && (job = b->next++) < work->job_count; b->done++) {
        b->workers[worker].job = job;
        b->workers[worker].busy = true;
        healthy = work->run(work->context, job);
        b->workers[worker].busy = false;
    }
    _exit(0); // the caller's exit handlers are its own
}

// Returns the child, or 0 if no job is left.
static pid_t start_worker(tw_scope *scope, const tw_jobs *work, board *b, size_t worker)
{
    if (b->next >= work->job_count)
        return 0;
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        tw_require(scope, tw_fail(TW_ERR_MEMORY, "cannot start a process: %s", strerror(errno)));
    if (!child)
        serve(work, b, worker);
    return child;
}

static const char *cause_of_death(tw_arena *arena, int status)
{
    if (!WIFSIGNALED(status))
        return tw_arena_format(arena, "the process exited with status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM)
        return "it did not end in time";
    return tw_arena_format(arena, "the process crashed: %s", strsignal(WTERMSIG(status)));
}

void tw_workers_run(tw_scope *scope, const tw_jobs *work)
{
    size_t count = work->worker_count < work->job_count ? work->worker_count : work->job_count;
    board *b = tw_shared_memory(scope, sizeof *b + count * sizeof *b->workers);
    pid_t *children = TW_NEW_ARRAY(scope->arena, pid_t, count);
    for (bool running = true; running;) {
        running = false;
        for (size_t i = 0; i < count; i++) {
            int status = 0;
            if (!children[i] || waitpid(children[i], &status, WNOHANG) != 0) {
                if (atomic_exchange(&b->workers[i].busy, false)) {
                    work->lost(work->context, b->workers[i].job, cause_of_death(scope->arena, status));
                    b->done++;
                }
                children[i] = start_worker(scope, work, b, i);
            }
            running |= children[i] != 0;
        }
        if (work->progress)
            work->progress(work->context, b->done, work->job_count);
        if (running)
            usleep(POLL_MICROSECONDS);
    }
}
