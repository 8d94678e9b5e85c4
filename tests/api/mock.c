#include "mock.h"

#include <stdlib.h>
#include <string.h>

mock_state mock;

extern const tw_backend tw_reference_backend;
static const tw_backend *const real = &tw_reference_backend;

enum { MAX_STEPS = 512 };

// A launch, or else a copy if it has `from`, or else a fill.
typedef struct {
    tw_dispatch dispatch;
    const tw_memory *views[TW_ABI_MAX_PARAMS];
    uint64_t args[128];
    tw_memory to, from;
    size_t to_offset, from_offset, size, pattern_size;
    uint64_t pattern;
} step;

struct tw_replay {
    size_t count;
    step steps[MAX_STEPS];
};

// The core makes all the calls of one recording from one thread.
static _Thread_local tw_replay *recording;

static bool fails(void)
{
    int number = ++mock.calls;
    return mock.failing_call && (number == mock.failing_call || (mock.stays_dead && number > mock.failing_call));
}

#define OR_FAIL(call) (fails() ? tw_fail(TW_ERR_DRIVER, "planted in %s", __func__) : (call))

static tw_status made(tw_status status)
{
    mock.live_objects += status == TW_OK;
    return status;
}

static tw_status describe(int index, tw_device_traits *traits)
{
    tw_status status = OR_FAIL(real->device_describe(index, traits));
    traits->host_memory = false;
    if (mock.memory_size)
        traits->memory_size = traits->max_buffer_size = mock.memory_size;
    if (mock.limits) {
        traits->max_group_items = mock.limits->max_group_items;
        traits->max_shared_size = mock.limits->max_shared_size;
        traits->max_private_size = mock.limits->max_private_size;
        traits->has_double = mock.limits->has_double;
        traits->has_atomics64 = mock.limits->has_atomics64;
        traits->has_fence = mock.limits->has_fence;
    }
    return status;
}

static tw_status device_open(int index, tw_device **device)
{
    return made(OR_FAIL(real->device_open(index, device)));
}

static void device_close(tw_device *device)
{
    mock.live_objects--;
    real->device_close(device);
}

static tw_status module_load(tw_device *device, const tw_code *code, const tw_blob *binary, tw_module **module)
{
    if (mock.has_no_compiler)
        return tw_fail(TW_ERR_UNAVAILABLE, "the mock has no compiler");
    return made(OR_FAIL(real->module_load(device, code, binary, module)));
}

static void module_free(tw_device *device, tw_module *module)
{
    mock.live_objects--;
    real->module_free(device, module);
}

static tw_status memory_new(tw_device *device, size_t size, tw_memory *memory)
{
    if (mock.memory_size && mock.memory_used + size > mock.memory_size)
        return tw_fail(TW_ERR_MEMORY, "the mock is out of memory");
    tw_status status = made(OR_FAIL(real->memory_new(device, size, memory)));
    if (status == TW_OK) {
        mock.memory_used += size;
        mock.allocations++;
        memset((void *)(uintptr_t)memory->address, 0xdd, size < 1 << 20 ? size : 1 << 20);
        memory->zeroed = false;
    }
    return status;
}

static tw_status memory_wrap(tw_device *device, void *native, size_t size, tw_memory *memory)
{
    return made(OR_FAIL(real->memory_wrap(device, native, size, memory)));
}

static void memory_free(tw_device *device, tw_memory *memory)
{
    mock.live_objects--;
    mock.memory_used -= memory->handle ? memory->size : 0;
    real->memory_free(device, memory);
}

static tw_status queue_new(tw_device *device, tw_queue **queue)
{
    return made(OR_FAIL(real->queue_new(device, queue)));
}

static void queue_free(tw_queue *queue)
{
    mock.live_objects--;
    real->queue_free(queue);
}

static tw_status queue_sync(tw_queue *queue)
{
    return recording ? tw_fail(TW_ERR_DRIVER, "a wait while recording") : OR_FAIL(real->queue_sync(queue));
}

static tw_status queue_wait(tw_queue *queue, tw_marker *marker)
{
    return OR_FAIL(real->queue_wait(queue, marker));
}

static tw_status run_step(tw_queue *queue, step s)
{
    if (s.dispatch.code) {
        mock.launches++;
        s.dispatch.args = s.args;
        s.dispatch.views = s.views;
        return real->launch(queue, &s.dispatch);
    }
    return s.from.size ? real->copy(queue, &s.to, s.to_offset, &s.from, s.from_offset, s.size)
                       : real->fill(queue, &s.to, s.to_offset, s.size, &s.pattern, s.pattern_size);
}

static tw_status take_step(tw_queue *queue, const step *s)
{
    if (!recording)
        return run_step(queue, *s);
    if (recording->count == MAX_STEPS)
        return tw_fail(TW_ERR_DRIVER, "the replay is too long for the mock");
    recording->steps[recording->count++] = *s;
    return TW_OK;
}

static tw_status launch(tw_queue *queue, const tw_dispatch *dispatch)
{
    const tw_signature *kernel = dispatch->code->plan->signature;
    step s = {.dispatch = *dispatch};
    if (kernel->args_size > sizeof s.args)
        return tw_fail(TW_ERR_DRIVER, "the arguments are too large for the mock");
    memcpy(s.args, dispatch->args, kernel->args_size);
    memcpy(s.views, dispatch->views, kernel->param_count * sizeof *s.views);
    return OR_FAIL(take_step(queue, &s));
}

static tw_status copy(tw_queue *queue, const tw_memory *to, size_t to_offset, const tw_memory *from, size_t from_offset,
                      size_t size)
{
    step s = {.to = *to, .from = *from, .to_offset = to_offset, .from_offset = from_offset, .size = size};
    return OR_FAIL(take_step(queue, &s));
}

static tw_status fill(tw_queue *queue, const tw_memory *to, size_t offset, size_t size, const void *pattern,
                      size_t pattern_size)
{
    step s = {.to = *to, .to_offset = offset, .size = size, .pattern_size = pattern_size};
    memcpy(&s.pattern, pattern, pattern_size);
    return OR_FAIL(take_step(queue, &s));
}

static tw_status write_memory(tw_queue *queue, const tw_memory *to, size_t offset, const void *host, size_t size,
                              bool wait)
{
    return OR_FAIL(real->write(queue, to, offset, host, size, wait));
}

static tw_status read_memory(tw_queue *queue, void *host, const tw_memory *from, size_t offset, size_t size, bool wait)
{
    return OR_FAIL(real->read(queue, host, from, offset, size, wait));
}

static tw_status marker_record(tw_queue *queue, bool timed, tw_marker **marker)
{
    return made(OR_FAIL(real->marker_record(queue, timed, marker)));
}

static tw_status marker_done(tw_marker *marker, bool *done)
{
    return OR_FAIL(real->marker_done(marker, done));
}

static tw_status marker_sync(tw_marker *marker)
{
    return OR_FAIL(real->marker_sync(marker));
}

static tw_status marker_elapsed(tw_marker *start, tw_marker *end, double *milliseconds)
{
    return OR_FAIL(real->marker_elapsed(start, end, milliseconds));
}

static void marker_free(tw_marker *marker)
{
    mock.live_objects--;
    real->marker_free(marker);
}

static tw_status start_recording(void)
{
    recording = calloc(1, sizeof *recording);
    return recording ? TW_OK : tw_fail(TW_ERR_MEMORY, "out of memory for a replay");
}

static tw_status replay_begin(tw_queue *queue)
{
    (void)queue;
    return OR_FAIL(start_recording());
}

static tw_status replay_end(tw_queue *queue, tw_replay **replay)
{
    (void)queue;
    tw_status status = made(OR_FAIL(TW_OK));
    if (status == TW_OK)
        *replay = recording;
    else
        free(recording);
    recording = NULL;
    return status;
}

static tw_status replay_launch(tw_queue *queue, tw_replay *replay)
{
    mock.replays++;
    tw_status status = OR_FAIL(TW_OK);
    for (size_t i = 0; status == TW_OK && i < replay->count; i++)
        status = run_step(queue, replay->steps[i]);
    return status;
}

static void replay_free(tw_device *device, tw_replay *replay)
{
    (void)device;
    mock.live_objects--;
    free(replay);
}

static tw_status device_count(int *count)
{
    return OR_FAIL(real->device_count(count));
}

static const tw_backend mock_backend = {
    .name = "mock",
    .device_count = device_count,
    .device_describe = describe,
    .device_open = device_open,
    .device_close = device_close,
    .module_load = module_load,
    .module_free = module_free,
    .memory_new = memory_new,
    .memory_wrap = memory_wrap,
    .memory_free = memory_free,
    .queue_new = queue_new,
    .queue_free = queue_free,
    .queue_sync = queue_sync,
    .queue_wait = queue_wait,
    .launch = launch,
    .write = write_memory,
    .read = read_memory,
    .copy = copy,
    .fill = fill,
    .marker_record = marker_record,
    .marker_done = marker_done,
    .marker_sync = marker_sync,
    .marker_elapsed = marker_elapsed,
    .marker_free = marker_free,
    .replay_begin = replay_begin,
    .replay_end = replay_end,
    .replay_launch = replay_launch,
    .replay_free = replay_free,
};

tw_accel *mock_open(void)
{
    return tw_accel_open_on(&mock_backend, 0);
}
