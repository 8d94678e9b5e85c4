// A pool of threads that help their caller through a range. Any number of threads may use one pool at once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Memory that one thread keeps from job to job, aligned to 64. Zero is empty, and its owner frees `data`.
typedef struct {
    void *data;
    size_t size;
} tw_scratch;

// Makes it at least `size` bytes, without keeping its contents. False if memory has run out.
bool tw_scratch_reserve(tw_scratch *scratch, size_t size);

typedef struct {
    // Does the steps from `begin` up to `end`, in the default floating-point mode.
    void (*run)(const void *data, void *scratch, uint64_t begin, uint64_t end);
    const void *data;
    uint64_t count;      // of steps, at least 1
    uint64_t step_cost;  // a guess in cycles; UINT32_MAX or more if there is none
    size_t scratch_size; // that each thread needs
} tw_job;

typedef struct tw_pool tw_pool;

// `threads` counts the caller. None starts until a job needs it. Returns NULL if memory has run out.
tw_pool *tw_pool_new(uint32_t threads);
// Joins the threads. No job may be running.
void tw_pool_free(tw_pool *pool);

// Equals job->run(job->data, scratch, 0, job->count), with the range cut into pieces that run in any order on any
// threads. `scratch` is the caller's own. Where threads or their memory cannot be had, fewer do the work.
void tw_pool_run(tw_pool *pool, const tw_job *job, void *scratch);
