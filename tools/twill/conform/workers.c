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
    atomic_bool busy;
    atomic_size_t job;
} worker_state;

// It points to shared memory.
typedef struct {
    const tw_jobs *work;
    atomic_size_t *taken; // for each queue; it may pass the queue's length
    atomic_size_t *done;
    worker_state *workers;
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

// `preferred` unless it is empty, else the longest, or queue_count if all are empty.
static size_t choose_queue(const board *b, size_t preferred)
{
    size_t queue = preferred, length = b->work->queue_length;
    if (b->taken[queue] < length)
        return queue;
    for (size_t i = 0; i < b->work->queue_count; i++)
        if (b->taken[i] < b->taken[queue])
            queue = i;
    return b->taken[queue] < length ? queue : b->work->queue_count;
}

static _Noreturn void serve(const board *b, worker_state *self, size_t queue)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (bool healthy = true; healthy && (queue = choose_queue(b, queue)) < b->work->queue_count;) {
        size_t place = b->taken[queue]++;
        if (place >= b->work->queue_length)
            continue;
        self->job = queue * b->work->queue_length + place;
        self->busy = true;
        healthy = b->work->run(b->work->context, self->job);
        self->busy = false;
        ++*b->done;
    }
    _exit(0); // the caller's exit handlers are its own
}

// Returns the child, or 0 if no job is left.
static pid_t start_worker(tw_scope *scope, const board *b, size_t worker)
{
    size_t queue = choose_queue(b, worker % b->work->queue_count);
    if (queue == b->work->queue_count)
        return 0;
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        tw_require(scope, tw_fail(TW_ERR_MEMORY, "cannot start a process: %s", strerror(errno)));
    if (!child)
        serve(b, &b->workers[worker], queue);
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
    size_t job_count = work->queue_count * work->queue_length;
    size_t count = work->worker_count < job_count ? work->worker_count : job_count;
    board b = {
        .work = work,
        .taken = tw_shared_memory(scope, work->queue_count * sizeof *b.taken),
        .done = tw_shared_memory(scope, sizeof *b.done),
        .workers = tw_shared_memory(scope, count * sizeof *b.workers),
    };
    pid_t *children = TW_NEW_ARRAY(scope->arena, pid_t, count);
    for (bool running = true; running;) {
        running = false;
        for (size_t i = 0; i < count; i++) {
            int status = 0;
            if (!children[i] || waitpid(children[i], &status, WNOHANG) != 0) {
                if (atomic_exchange(&b.workers[i].busy, false)) {
                    work->lost(work->context, b.workers[i].job, cause_of_death(scope->arena, status));
                    ++*b.done;
                }
                children[i] = start_worker(scope, &b, i);
            }
            running |= children[i] != 0;
        }
        if (work->progress)
            work->progress(work->context, *b.done, job_count);
        if (running)
            usleep(POLL_MICROSECONDS);
    }
}
