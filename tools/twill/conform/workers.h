// Runs jobs in child processes. A driver that crashes or hangs then fails one job instead of ending the suite, and
// drivers that compile one kernel at a time in a process still fill the cores.
// The caller must not have used Twill's devices, since neither drivers nor accelerators survive a fork.
#pragma once

#include "scope.h"

typedef struct {
    // Job j is in queue j / queue_length. The children start on different queues, and leave one only when it is empty,
    // so that few of them pay to open each device.
    size_t queue_count, queue_length;
    size_t worker_count;
    void *context;
    // In a child, which sees only the caller's shared memory change. False has a new child take the later jobs.
    bool (*run)(void *context, size_t job);
    // In the caller: the child died during the job.
    void (*lost)(void *context, size_t job, const char *reason);
    // In the caller, now and then. Optional.
    void (*progress)(void *context, size_t jobs_done, size_t job_count);
} tw_jobs;

void tw_workers_run(tw_scope *scope, const tw_jobs *work);
// Zeroed memory that the children share with the caller, until the scope ends.
void *tw_shared_memory(tw_scope *scope, size_t size);
// The cores that this process may use.
size_t tw_core_count(void);
