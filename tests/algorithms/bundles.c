// The build bundles the checks' functions.c with a sort and a top-k of int32_t, and a reduction by its function `add`.
#include "api/fixture.h"

#include <stdlib.h>
#include <twill/algorithm.h>

extern const tw_bundle functions_bundle;

static void run_listed_calls(device *d)
{
    enum { N = 50000 };
    tw_program *program = MADE(tw_program_from_bundle(d->accel, &functions_bundle));
    tw_op *add = MADE(tw_op_new(program, "add", 0));
    tw_buffer *numbers = counting(d->accel, N);
    OK(tw_sort(d->q, tw_view_step(numbers, 0, -1)));
    HOLDS(d->q, tw_view_slice(numbers, 0, 0, 2), N - 1, N - 2);
    OK(tw_sort_by(d->q, tw_view_slice(numbers, 0, 0, 3), TW_NONE, TW_ASCENDING));
    HOLDS(d->q, tw_view_slice(numbers, 0, 0, 2), N - 3, N - 2);

    tw_buffer *top = MADE(tw_buffer_new(d->accel, int32_t, 2));
    OK(tw_top_k(d->q, top, TW_NONE, numbers, TW_ASCENDING));
    HOLDS(d->q, top, 0, 1);
    tw_buffer *more = MADE(tw_buffer_new(d->accel, int32_t, 100)); // a CPU narrows the search for so many twice
    OK(tw_top_k(d->q, more, TW_NONE, numbers, TW_ASCENDING));
    HOLDS(d->q, tw_view_slice(more, 0, 98, 2), 98, 99);
    tw_release(more);

    tw_buffer *ones = MADE(tw_buffer_new(d->accel, float, N));
    float sum;
    OK(tw_fill(d->q, ones, 1));
    OK(tw_reduce(d->q, tw_view_index(ones, 0, 0), ones, add));
    OK(tw_read(d->q, &sum, tw_view_index(ones, 0, 0), 1));
    cr_assert_eq(sum, N);
    if (strcmp(d->info.backend, "cpu") == 0)
        FAILS(tw_sort(d->q, ones), TW_ERR_UNAVAILABLE, "tw_sort: no bundle has code for this call");
    tw_release(ones);
    tw_release(top);
    tw_release(numbers);
    tw_release(add);
    tw_release(program);
}

Test(bundles, need_no_compiler_on_cpu)
{
    setenv("TWILL_CACHE", scratch_path("cache"), true);
    setenv("TWILL_CC", scratch_path("missing"), true);
    on_each_device("cpu", run_listed_calls);
}

static void bundles_compile_nothing(device *d)
{
    start_log();
    run_listed_calls(d);
    cr_assert(logged("from a bundle") > 0 && logged("compiled") + logged("cache hit") == 0);
}
TEST_ON(cuda, bundles, compile_nothing)
