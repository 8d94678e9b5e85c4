// Runs one case on one device at one level.
#pragma once

#include "case.h"
#include "scope.h"

typedef enum {
    TW_VERDICT_PENDING,
    TW_VERDICT_PASSED,
    TW_VERDICT_FAILED,
    TW_VERDICT_SKIPPED,
    TW_VERDICT_MOOT, // the case does not exist at this level
    TW_VERDICT_COUNT
} tw_verdict;

// It holds no pointer, since it passes between processes.
typedef struct {
    tw_verdict verdict;
    float seconds;
    char reason[1016]; // of a failure or a skip
} tw_result;

void tw_result_set(tw_result *result, tw_verdict verdict, const char *format, ...) TW_PRINTF_LIKE(3, 4);

typedef struct {
    tw_accel *accel;
    tw_accel *reference;
    // With no `accel`, each run is only compiled for this backend, and is skipped if that succeeds.
    const tw_backend *backend;
    const char *absence; // why the backend has no device
} tw_runner;

// Fills in a result for each run, in order. A run that takes minutes ends the process with SIGALRM.
// Returns false if the driver or a check of an algorithm failed, which may have left the accelerator unusable.
bool tw_case_execute(const tw_runner *runner, const tw_case *c, int level, tw_result *results);
