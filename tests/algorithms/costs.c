// What calls cost on a GPU: their launches and their scratch, as a graph records them. The reference backend passes for
// the GPU.
#include "accel.h"
#include "api/fixture.h"
#include "graph.h"
#include "program.h"

#include <twill/algorithm.h>

static device open_as_gpu(bool has_progress)
{
    device d = {.accel = MADE(tw_accel_open("reference"))};
    d.q = tw_accel_stream(d.accel);
    tw_device_traits *traits = &d.accel->traits;
    traits->is_gpu = traits->target.has_warps = true;
    traits->forward_progress = has_progress;
    return d;
}

static size_t steps_recorded(const device *d)
{
    tw_graph *graph = MADE(tw_graph_end(d->q));
    size_t steps = graph->steps.count;
    tw_release(graph);
    return steps;
}

#define ONE_LAUNCH(call) \
    do { \
        OK(tw_graph_begin(d.q)); \
        OK(call); \
        cr_assert_eq(steps_recorded(&d), 1, "%s", #call); \
    } while (0)

Test(costs, small_calls_take_one_launch)
{
    enum { N = 4096 };
    for (int has_progress = 0; has_progress < 2; has_progress++) {
        device d = open_as_gpu(has_progress);
        tw_program *program = load(d.accel, "functions.c", TW_OPTIONS("-DSCALE=3"));
        tw_op *add = MADE(tw_op_new(program, "add", 0));
        tw_buffer *floats = MADE(tw_buffer_new(d.accel, float, N)), *doubles = MADE(tw_buffer_new(d.accel, double, N));
        tw_view one = tw_view_index(doubles, 0, 0);
        ONE_LAUNCH(tw_reduce(d.q, one, floats, TW_SUM));
        ONE_LAUNCH(tw_reduce(d.q, one, floats, add));
        ONE_LAUNCH(tw_scan_inclusive(d.q, floats, floats, TW_SUM));
        ONE_LAUNCH(tw_scan_exclusive(d.q, doubles, doubles, TW_SUM));
        ONE_LAUNCH(tw_sort(d.q, floats));
        ONE_LAUNCH(tw_sort_pairs(d.q, doubles, floats));
        void *handles[] = {floats, doubles, add, program, d.accel};
        for (size_t i = 0; i < LENGTH(handles); i++)
            tw_release(handles[i]);
    }
}

// The bytes of all the memory that the recorded launches use.
static size_t bytes_recorded(const device *d)
{
    tw_graph *graph = MADE(tw_graph_end(d->q));
    const tw_memory *seen[TW_MAX_ARGS];
    size_t seen_count = 0, bytes = 0;
    for (const tw_work *step = graph->steps.items; step < graph->steps.items + graph->steps.count; step++) {
        if (step->kind != TW_WORK_LAUNCH)
            continue;
        const tw_signature *signature = ((const tw_instance *)step->launch.plan)->kernel->signature;
        for (size_t p = 0; p < signature->param_count; p++) {
            const tw_memory *memory = step->launch.dispatch.views[p];
            size_t i = 0;
            while (i < seen_count && seen[i] != memory)
                i++;
            if (memory && i == seen_count)
                bytes += (seen[seen_count++] = memory)->size;
        }
    }
    tw_release(graph);
    return bytes;
}

Test(costs, a_sort_takes_a_copy_and_a_tenth)
{
    enum { N = 1 << 20 };
    for (int has_progress = 0; has_progress < 2; has_progress++) {
        device d = open_as_gpu(has_progress);
        tw_buffer *keys = MADE(tw_buffer_new(d.accel, float, N));
        OK(tw_graph_begin(d.q));
        OK(tw_sort(d.q, keys));
        size_t scratch = bytes_recorded(&d) - N * sizeof(float);
        cr_assert(scratch >= N * sizeof(float) && scratch <= N * sizeof(float) * 11 / 10, "%zu bytes", scratch);
        tw_release(keys);
        tw_release(d.accel);
    }
}
