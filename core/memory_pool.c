// The pool of device memory.
#include "accel.h"

#include <inttypes.h>
#include <string.h>

static size_t capacity(const tw_accel *accel)
{
    return accel->traits.memory_size / (accel->traits.host_memory ? 16 : 4);
}

// Sizes are rounded up, by 256 bytes or a 64th at most, so that a request finds the block of a slightly smaller one.
static size_t block_size(const tw_accel *accel, size_t size)
{
    size_t step = 256;
    while (step * 128 <= size)
        step *= 2;
    size_t rounded = (size + step - 1) / step * step;
    return rounded <= accel->traits.max_buffer_size ? rounded : size;
}

static tw_memory remove_block(tw_memory_pool *pool, size_t index)
{
    tw_memory block = pool->blocks[index];
    pool->count--;
    pool->size -= block.size;
    memmove(&pool->blocks[index], &pool->blocks[index + 1], (pool->count - index) * sizeof block);
    return block;
}

static void free_oldest(tw_accel *accel)
{
    tw_memory block = remove_block(&accel->pool, 0);
    accel->backend->memory_free(accel->device, &block);
}

// A request also takes a block that is up to a sixteenth too large.
static bool suits(const tw_memory *block, size_t size)
{
    return block->size >= size && block->size - size <= size / 16;
}

static bool reuse(tw_memory_pool *pool, size_t size, tw_memory *memory)
{
    pthread_mutex_lock(&pool->lock);
    size_t end = pool->count;
    while (end > 0 && !suits(&pool->blocks[end - 1], size))
        end--;
    if (end > 0)
        *memory = remove_block(pool, end - 1);
    pthread_mutex_unlock(&pool->lock);
    return end > 0;
}

static tw_status allocate(tw_accel *accel, size_t size, size_t rounded, tw_memory *memory)
{
    // A host that runs ahead of the device, making and releasing buffers, must not fill memory with them.
    size_t lingering = atomic_load(&accel->pool.lingering);
    if (lingering > capacity(accel))
        TW_TRY(tw_accel_settle(accel));
    else if (lingering >= size)
        tw_accel_poll(accel);
    if (reuse(&accel->pool, rounded, memory))
        return TW_OK;

    *memory = (tw_memory){0};
    tw_status status = accel->backend->memory_new(accel->device, rounded, memory);
    if (status != TW_ERR_MEMORY)
        return status;
    TW_TRY(tw_accel_settle(accel));
    tw_memory_pool_empty(accel);
    return accel->backend->memory_new(accel->device, size, memory);
}

tw_status tw_memory_pool_take(tw_accel *accel, size_t size, tw_memory *memory)
{
    if (size > accel->traits.max_buffer_size)
        return tw_fail(TW_ERR_MEMORY,
                       "out of memory: a buffer of %zu bytes is more than the %" PRIu64 " that %s allows", size,
                       accel->traits.max_buffer_size, accel->info.selector);
    size_t rounded = block_size(accel, size);
    if (reuse(&accel->pool, rounded, memory))
        return TW_OK;
    tw_failure earlier;
    tw_failure_save(&earlier);
    TW_TRY(allocate(accel, size, rounded, memory));
    tw_failure_restore(&earlier);
    return TW_OK;
}

void tw_memory_pool_give(tw_accel *accel, tw_memory memory)
{
    tw_memory_pool *pool = &accel->pool;
    pthread_mutex_lock(&pool->lock);
    bool keep = !pool->closed && memory.size <= capacity(accel);
    if (keep) {
        while (pool->count == TW_POOL_BLOCKS || pool->size + memory.size > capacity(accel))
            free_oldest(accel);
        memory.zeroed = false;
        pool->blocks[pool->count++] = memory;
        pool->size += memory.size;
    }
    pthread_mutex_unlock(&pool->lock);
    if (!keep)
        accel->backend->memory_free(accel->device, &memory);
}

void tw_memory_pool_empty(tw_accel *accel)
{
    pthread_mutex_lock(&accel->pool.lock);
    while (accel->pool.count > 0)
        free_oldest(accel);
    pthread_mutex_unlock(&accel->pool.lock);
}

void tw_memory_pool_close(tw_accel *accel)
{
    pthread_mutex_lock(&accel->pool.lock);
    accel->pool.closed = true;
    pthread_mutex_unlock(&accel->pool.lock);
    tw_memory_pool_empty(accel);
}
