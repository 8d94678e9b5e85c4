// The rows of the algorithms' benchmark, and Twill's side of each.
#pragma once

#include "inputs.h"
#include "peer.h"

#include <twill/algorithm.h>

// As bench_operands, on one accelerator.
typedef struct {
    tw_accel *accel;
    tw_stream *q;
    tw_program *program;
    tw_op *greater_of;
    tw_function *is_odd, *is_less;
    int64_t n, segments;
    tw_buffer *a, *b, *offsets, *out, *more, *count, *digest;
} bench_stage;

typedef struct {
    const char *name;
    bench_algorithm algorithm;
    bench_input input;
    bool is_main;         // it runs at every size, and the others at one
    bool starts_as_input; // see bench_operands
    bool ignores_more;    // in which a peer may leave anything
    int64_t out_count;    // that is compared, or 0 for all
    bench_segments segments;
} bench_row;

extern const bench_row bench_rows[]; // up to one with no name

// Queues an algorithm.
tw_status bench_twill_run(bench_algorithm algorithm, const bench_stage *s);
