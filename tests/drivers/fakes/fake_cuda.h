// What a test sees of the fake libcuda.so.1, as its variable `fake_cuda`.
#pragma once

#include <cuda.h>
#include <stdatomic.h>
#include <stdint.h>

enum { FAKE_MAX_LAUNCHES = 64 };

typedef struct {
    int64_t origin[3];
    unsigned blocks[3], threads, shared_size;
} fake_launch;

typedef struct {
    // Set by the test:
    int fail_at; // the call with this number, from 1, gives `failure`. Calls that free are not counted
    CUresult failure;
    CUresult dead; // given by every call that counts
    unsigned long long context_id;

    atomic_int calls;
    atomic_int objects; // made and not yet freed
    atomic_int pushes, copies;
    fake_launch launches[FAKE_MAX_LAUNCHES];
    int launch_count;
} fake_cuda_state;
