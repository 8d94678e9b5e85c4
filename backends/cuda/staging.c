// Large transfers of pageable memory. The driver passes those through a pinned buffer with one thread, which is several
// times slower than the bus. Here several threads do, each with two pinned chunks: it copies one while the other is on
// the bus. The threads last for one transfer, so none is left to idle or to be lost in a fork.
#include "private.h"

#include "support/thread.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_SIZE = 2 << 20,
    CHUNKS_PER_LANE = 2,
    MAX_LANES = 8,
    LANE_STACK = 8 << 20,
    SIZE_PER_LANE = 4 << 20, // less would not pay for a thread
};

typedef struct {
    char *pinned; // its chunks
    CUevent moved[CHUNKS_PER_LANE];
} lane_memory;

struct cuda_stager {
    lane_memory lanes[MAX_LANES];
};

typedef struct {
    const cuda_queue *queue;
    const cuda_transfer *transfer;
    atomic_size_t next; // the offset of the first chunk that no lane has taken
} job;

typedef struct {
    job *job;
    const lane_memory *memory;
    pthread_t thread;
    CUresult result;
} lane;

typedef struct {
    size_t offset, size; // a size of 0 is no chunk
} chunk;

static chunk take_chunk(job *job)
{
    size_t offset = atomic_fetch_add(&job->next, CHUNK_SIZE);
    size_t left = offset < job->transfer->size ? job->transfer->size - offset : 0;
    return (chunk){offset, left < CHUNK_SIZE ? left : CHUNK_SIZE};
}

static void send_off(cuda_scope *scope, const job *job, chunk part, char *pinned, CUevent moved)
{
    const cuda_transfer *transfer = job->transfer;
    CUstream stream = job->queue->stream;
    if (transfer->upload) {
        memcpy(pinned, transfer->host + part.offset, part.size);
        CUDA_CALL(*scope, cuMemcpyHtoDAsync, transfer->address + part.offset, pinned, part.size, stream);
    } else {
        CUDA_CALL(*scope, cuMemcpyDtoHAsync, pinned, transfer->address + part.offset, part.size, stream);
    }
    CUDA_CALL(*scope, cuEventRecord, moved, stream);
}

static void see_in(cuda_scope *scope, const job *job, chunk part, const char *pinned, CUevent moved)
{
    if (!CUDA_CALL(*scope, cuEventSynchronize, moved) && !job->transfer->upload)
        memcpy(job->transfer->host + part.offset, pinned, part.size);
}

static void *run_lane(void *data)
{
    lane *self = data;
    chunk on_bus[CHUNKS_PER_LANE] = {{0}};
    cuda_scope scope = tw_cuda_enter(self->job->queue->device);
    for (int turn = 0, idle = 0; idle < CHUNKS_PER_LANE && !scope.result; turn = (turn + 1) % CHUNKS_PER_LANE) {
        char *pinned = self->memory->pinned + (size_t)turn * CHUNK_SIZE;
        if (on_bus[turn].size)
            see_in(&scope, self->job, on_bus[turn], pinned, self->memory->moved[turn]);
        on_bus[turn] = take_chunk(self->job);
        if (on_bus[turn].size)
            send_off(&scope, self->job, on_bus[turn], pinned, self->memory->moved[turn]);
        else
            idle++;
    }
    self->result = scope.result;
    tw_cuda_leave(&scope, NULL);
    return NULL;
}

// The caller runs the first lane. Chunks go to whichever lane asks, so a thread that does not start is not missed.
static CUresult run_lanes(job *job, const cuda_stager *stager, size_t count)
{
    lane lanes[MAX_LANES];
    size_t started = 1;
    for (; started < count; started++) {
        lanes[started] = (lane){.job = job, .memory = &stager->lanes[started]};
        if (!tw_thread_start(&lanes[started].thread, LANE_STACK, run_lane, &lanes[started]))
            break;
    }
    lanes[0] = (lane){.job = job, .memory = &stager->lanes[0]};
    run_lane(&lanes[0]);
    CUresult result = lanes[0].result;
    for (size_t i = 1; i < started; i++) {
        pthread_join(lanes[i].thread, NULL);
        result = result ? result : lanes[i].result;
    }
    return result;
}

static bool furnish(lane_memory *memory)
{
    cuda_scope calls = {CUDA_SUCCESS, false};
    for (int i = 0; i < CHUNKS_PER_LANE; i++)
        if (!memory->moved[i])
            CUDA_CALL(calls, cuEventCreate, &memory->moved[i], CU_EVENT_DISABLE_TIMING);
    if (!memory->pinned)
        CUDA_CALL(calls, cuMemHostAlloc, (void **)&memory->pinned, (size_t)CHUNKS_PER_LANE * CHUNK_SIZE, 0);
    return calls.result == CUDA_SUCCESS;
}

// Returns how many lanes have their memory, up to `wanted`.
static size_t furnish_lanes(cuda_device *device, size_t wanted)
{
    if (!device->stager)
        device->stager = calloc(1, sizeof *device->stager);
    size_t count = 0;
    while (device->stager && count < wanted && furnish(&device->stager->lanes[count]))
        count++;
    return count;
}

static size_t lanes_wanted(const cuda_transfer *transfer)
{
    size_t count = transfer->size / SIZE_PER_LANE;
    cpu_set_t cores;
    if (count < 2 || sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 0;
    unsigned type = 0; // stays 0 for memory that the driver has not pinned
    CUpointer_attribute question = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void *answer = &type;
    if (tw_cu.cuPointerGetAttributes(1, &question, &answer, (CUdeviceptr)transfer->host) || type)
        return 0;
    size_t limit = CPU_COUNT(&cores) < MAX_LANES ? (size_t)CPU_COUNT(&cores) : MAX_LANES;
    return count < limit ? count : limit;
}

bool tw_cuda_stage(cuda_scope *scope, const cuda_queue *queue, const cuda_transfer *transfer)
{
    cuda_device *device = queue->device;
    size_t wanted = scope->result ? 0 : lanes_wanted(transfer);
    // Earlier work is waited for by one thread, and not by every lane with the chunks held.
    if (wanted < 2 || CUDA_CALL(*scope, cuStreamSynchronize, queue->stream))
        return false;
    pthread_mutex_lock(&device->stager_lock);
    size_t count = furnish_lanes(device, wanted);
    job job = {.queue = queue, .transfer = transfer};
    if (count > 0 && (scope->result = run_lanes(&job, device->stager, count)))
        tw_cu.cuStreamSynchronize(queue->stream); // a lane that failed may have left a chunk on the bus
    pthread_mutex_unlock(&device->stager_lock);
    return count > 0;
}

void tw_cuda_stager_free(cuda_device *device)
{
    cuda_scope scope = tw_cuda_enter(device);
    for (size_t i = 0; device->stager && i < MAX_LANES; i++) {
        const lane_memory *memory = &device->stager->lanes[i];
        for (int j = 0; j < CHUNKS_PER_LANE && memory->moved[j]; j++)
            CUDA_CALL(scope, cuEventDestroy, memory->moved[j]);
        if (memory->pinned)
            CUDA_CALL(scope, cuMemFreeHost, memory->pinned);
    }
    tw_cuda_leave(&scope, NULL);
    free(device->stager);
}
