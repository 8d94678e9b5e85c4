// The build bundles kernels/functions.c with a sort of int32_t, and a reduction by its function `add`.
#include "rig.h"

#include <stdlib.h>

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

    array ones = new_numbers(d, TW_ELEMENT(float), N, DENSE, 1, 2), sum = NEW_ARRAY(d, float, 1);
    OK(tw_reduce(d->q, sum.view, ones.view, add));
    AT(float, sum, 0) = N;
    FINISH(sum);
    if (strcmp(d->info.backend, "cpu") == 0)
        FAILS(tw_sort(d->q, ones.view), TW_ERR_UNAVAILABLE, "tw_sort: no bundle has code for this call");
    FINISH(ones);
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
