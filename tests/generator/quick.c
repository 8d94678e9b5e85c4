// A quick batch of generated kernels. twill_generate runs long ones, and reduces a failure from its seed.
#include "run/run.h"

#include <criterion/criterion.h>
#include <stdlib.h>

typedef struct {
    const char *device;
    uint64_t first_seed, module_count;
    int bodies;
    unsigned levels;
} batch;

static void run_batch(tw_context *context, void *data)
{
    const batch *b = data;
    gen_bench bench = {.levels = b->levels};
    cr_assert(gen_bench_open(&bench, tw_arena_format(context->arena, "%s", b->device)), "%s", tw_last_error()->message);
    gen_tally tally = {0};
    for (uint64_t seed = b->first_seed; seed < b->first_seed + b->module_count; seed++) {
        tw_text report = {.arena = context->arena};
        gen_module module = gen_module_new(context->arena, seed, b->bodies);
        gen_verdict verdict = gen_try(&bench, &module, &tally, &report);
        cr_expect_eq(verdict, VERDICT_AGREED, "with --bodies %d, %s", b->bodies, report.data);
    }
    gen_bench_close(&bench);
    cr_expect_geq(tally.agreed[0][0] + tally.agreed[0][1] + tally.agreed[0][2], b->module_count);
    cr_expect(tally.faulting > 0 && tally.faulting < tally.generated, "some kernels should fault, and some not");
}

static void expect_agreement(batch b)
{
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    cr_assert(context && tw_context_try(context, run_batch, &b, &problem), "%s", problem.message);
    tw_context_free(context);
}

Test(generated, the_front_end_agrees_with_the_hosts_compiler)
{
    expect_agreement((batch){"cc", .first_seed = 0, .module_count = 24, .bodies = 8});
}

Test(generated, optimised_code_agrees_with_literal_code)
{
    expect_agreement((batch){"passes", .first_seed = 100, .module_count = 60, .bodies = 4, .levels = 1 << 2});
}

Test(generated, the_cpu_agrees_with_the_reference)
{
    expect_agreement((batch){"cpu", .first_seed = 198, .module_count = 12, .bodies = 1});
}

// These seeds are among those whose grids are mapped as if they were vast.
Test(generated, code_for_a_gpu_agrees_with_the_reference)
{
    setenv("TWILL_OPENCL_AS_GPU", "1", true);
    tw_accel *accel = tw_accel_open("opencl");
    if (!accel)
        cr_skip_test("%s", tw_last_error()->message);
    tw_release(accel);
    expect_agreement((batch){"opencl", .first_seed = 9, .module_count = 9, .bodies = 1, .levels = 1 << 2});
}
