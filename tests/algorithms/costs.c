// What calls cost: their launches and their scratch, as a graph records them. The reference backend passes for a GPU.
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

// A wait for a kernel that may fault takes a trip to the device more. The CPU's compiler proves what a GPU's does.
Test(costs, teams_have_no_checks_left)
{
    enum { N = 1 << 15 };
    device d = {.accel = MADE(tw_accel_open("cpu"))};
    d.q = tw_accel_stream(d.accel);
    d.accel->traits.is_gpu = true;
    tw_buffer *in = MADE(tw_buffer_new(d.accel, int32_t, N)), *out = MADE(tw_buffer_new(d.accel, int32_t, N));
    tw_buffer *one = MADE(tw_buffer_new(d.accel, int32_t, 1));
    OK(tw_graph_begin(d.q));
    OK(tw_argmax(d.q, one, in));
    OK(tw_unique(d.q, out, one, in));
    OK(tw_merge(d.q, out, tw_view_slice(in, 0, 0, N / 2), tw_view_slice(in, 0, N / 2, N / 2), TW_ASCENDING));
    tw_graph *graph = MADE(tw_graph_end(d.q));
    for (const tw_work *step = graph->steps.items; step < graph->steps.items + graph->steps.count; step++)
        cr_assert(step->kind != TW_WORK_LAUNCH || !step->launch.reports, "%s",
                  step->launch.origin.plan->signature->name);
    void *handles[] = {graph, in, out, one, d.accel};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

// With too little group memory for teams, one item sorts, and in no more than there is.
Test(costs, sorts_fit_a_small_group_memory)
{
    enum { N = 1000 };
    device d = open_as_gpu(false);
    d.accel->traits.max_shared_size = 16 << 10;
    tw_buffer *keys = MADE(tw_buffer_new(d.accel, double, N)), *offsets = MADE(tw_buffer_new(d.accel, int32_t, 9));
    ONE_LAUNCH(tw_sort(d.q, keys));
    ONE_LAUNCH(tw_sort_segments(d.q, keys, TW_NONE, offsets, TW_ASCENDING));
    void *handles[] = {keys, offsets, d.accel};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

// There is room for more candidates than one thread sorts, but they are few, and each kernel takes time to compile.
Test(costs, a_cpu_sorts_the_candidates_for_the_first_few_in_one_launch)
{
    device d = {.accel = MADE(tw_accel_open("reference"))};
    d.q = tw_accel_stream(d.accel);
    tw_buffer *keys = MADE(tw_buffer_new(d.accel, float, 1 << 20)), *out = MADE(tw_buffer_new(d.accel, float, 500));
    OK(tw_graph_begin(d.q));
    OK(tw_top_k(d.q, out, TW_NONE, keys, TW_ASCENDING));
    tw_graph *graph = MADE(tw_graph_end(d.q));
    for (const tw_work *step = graph->steps.items; step < graph->steps.items + graph->steps.count; step++)
        if (step->kind == TW_WORK_LAUNCH)
            cr_assert_str_neq(step->launch.origin.plan->signature->name, "tw_survey_parts");
    void *handles[] = {graph, keys, out, d.accel};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

// Rounding alone would part these sizes.
Test(costs, the_pool_gives_a_block_that_is_a_little_too_large)
{
    enum { SIZE = 1 << 20 };
    tw_accel *accel = MADE(tw_accel_open("reference"));
    tw_memory given, small, near;
    OK(tw_memory_pool_take(accel, SIZE, &given));
    tw_memory_pool_give(accel, given);
    OK(tw_memory_pool_take(accel, SIZE - SIZE / 8, &small));
    OK(tw_memory_pool_take(accel, SIZE - SIZE / 20, &near));
    cr_assert_eq(small.size, SIZE - SIZE / 8);
    cr_assert(near.address == given.address && near.size == SIZE);
    tw_memory_pool_give(accel, small);
    tw_memory_pool_give(accel, near);
    tw_release(accel);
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

static const tw_backend *real_backend;

// A graph that never runs needs only addresses, so a test can have buffers of any size. These pass for wrapped memory,
// which nothing frees.
static tw_status pretend_memory(tw_device *owner, size_t size, tw_memory *memory)
{
    static uint64_t next = 1 << 20;
    if (size < 1 << 20)
        return real_backend->memory_new(owner, size, memory);
    *memory = (tw_memory){.address = next, .size = size, .zeroed = true};
    next += (size / 256 + 1) * 256;
    return TW_OK;
}

typedef struct {
    uint32_t key_size;
    size_t value_size; // 0 for no values
} pair_sizes;

static void check_sort_scratch(device d, pair_sizes sizes, int64_t n, bool in_segments, const tw_function *order)
{
    tw_element key = {TW_ELEMENT_UINT, sizes.key_size, sizes.key_size},
               value = {TW_ELEMENT_STRUCT, 1, sizes.value_size};
    tw_buffer *keys = MADE(tw_buffer_new_shaped(d.accel, key, 1, &n));
    tw_buffer *values = sizes.value_size ? MADE(tw_buffer_new_shaped(d.accel, value, 1, &n)) : NULL;
    tw_buffer *offsets = MADE(tw_buffer_new(d.accel, int64_t, 32));
    tw_view value_view = values ? tw_view_of(values) : TW_NONE;
    OK(tw_graph_begin(d.q));
    OK(in_segments ? tw_sort_segments(d.q, keys, value_view, offsets, order)
                   : tw_sort_by(d.q, keys, value_view, order));
    size_t blocks = tw_slot_find(keys)->memory.size + (values ? tw_slot_find(values)->memory.size : 0);
    size_t data = (size_t)n * (sizes.key_size + sizes.value_size);
    size_t used = bytes_recorded(&d);
    cr_expect(used > blocks && used - blocks <= data * 11 / 10,
              "%.3f copies of %ld keys of %u bytes and values of %zu%s", (double)(used - blocks) / (double)data,
              (long)n, sizes.key_size, sizes.value_size, in_segments ? ", in segments" : "");
    void *handles[] = {keys, values, offsets};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

static void check_scratch_of_all_sorts(device d)
{
    static const pair_sizes sizes[] = {{1, 0},  {2, 0},  {4, 0}, {8, 0}, {1, 1},  {2, 1},  {1, 12}, {1, 29},
                                       {1, 46}, {1, 47}, {4, 6}, {4, 9}, {8, 10}, {8, 15}, {4, 64}};
    static tw_backend pretender;
    real_backend = d.accel->backend;
    pretender = *real_backend;
    pretender.memory_new = pretend_memory;
    d.accel->backend = &pretender;
    d.accel->traits.max_buffer_size = UINT64_MAX;
    d.accel->traits.memory_size = 0; // so that the pool keeps none, which it would have to clear
    d.accel->traits.compute_units = 64;
    tw_program *program = load(d.accel, "functions.c", TW_OPTIONS("-DSCALE=3"));
    tw_function *is_less_byte = MADE(tw_function_new(program, "is_less_byte"));
    // Counts take 64 bits from 2^30, and indices from 2^32.
    static const int64_t counts[] = {1 << 20, (1 << 20) + 1, 1500000, 1 << 30, (int64_t)1 << 32};
    for (size_t c = 0; c < LENGTH(counts); c++) {
        for (int in_segments = 0; in_segments < 2; in_segments++) {
            for (size_t i = 0; i < LENGTH(sizes); i++)
                check_sort_scratch(d, sizes[i], counts[c], in_segments, TW_ASCENDING);
            check_sort_scratch(d, sizes[0], counts[c], in_segments, is_less_byte);
        }
    }
    void *handles[] = {is_less_byte, program, d.accel};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

Test(costs, a_sort_takes_a_copy_and_a_tenth_when_chained)
{
    check_scratch_of_all_sorts(open_as_gpu(true));
}

Test(costs, a_sort_takes_a_copy_and_a_tenth_in_steps)
{
    check_scratch_of_all_sorts(open_as_gpu(false));
}

Test(costs, a_sort_takes_a_copy_and_a_tenth_on_the_least_gpu)
{
    device d = open_as_gpu(false);
    d.accel->traits.target.has_warps = d.accel->traits.has_atomics64 = false;
    d.accel->traits.max_shared_size = 32 << 10;
    check_scratch_of_all_sorts(d);
}

Test(costs, a_sort_takes_a_copy_and_a_tenth_on_many_cores)
{
    device d = open_as_gpu(false);
    d.accel->traits.is_gpu = false;
    check_scratch_of_all_sorts(d);
}
