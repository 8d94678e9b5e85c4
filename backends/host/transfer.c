// Copies and fills of host memory, which the pool shares out when they are large.
#include "backends/host/host.h"

#include <string.h>

enum { BLOCK = 16 << 10, BLOCK_CYCLES = BLOCK / 16, PATTERN_SIZE = 64 };

typedef struct {
    char *to;
    const char *from; // for a fill, PATTERN_SIZE bytes
    size_t size;
} transfer;

static char *bytes_at(const tw_memory *memory, size_t offset)
{
    return (char *)(uintptr_t)memory->address + offset;
}

static size_t size_of_blocks(const transfer *t, uint64_t begin, uint64_t end)
{
    return (end * BLOCK < t->size ? end * BLOCK : t->size) - begin * BLOCK;
}

static void copy_blocks(const void *data, void *scratch, uint64_t begin, uint64_t end)
{
    (void)scratch;
    const transfer *t = data;
    memcpy(t->to + begin * BLOCK, t->from + begin * BLOCK, size_of_blocks(t, begin, end));
}

static void fill_blocks(const void *data, void *scratch, uint64_t begin, uint64_t end)
{
    (void)scratch;
    const transfer *t = data;
    char *to = t->to + begin * BLOCK, pattern[PATTERN_SIZE];
    size_t size = size_of_blocks(t, begin, end);
    memcpy(pattern, t->from, PATTERN_SIZE);
    if (memcmp(pattern, pattern + 1, PATTERN_SIZE - 1) == 0) {
        memset(to, pattern[0], size);
        return;
    }
    for (; size >= PATTERN_SIZE; to += PATTERN_SIZE, size -= PATTERN_SIZE)
        memcpy(to, pattern, PATTERN_SIZE);
    memcpy(to, pattern, size);
}

static tw_status run_blocks(tw_queue *queue, void (*run)(const void *, void *, uint64_t, uint64_t), transfer t)
{
    tw_job job = {.run = run, .data = &t, .count = (t.size - 1) / BLOCK + 1, .step_cost = BLOCK_CYCLES};
    return tw_host_run(queue, &job);
}

// The caller's array may be the very one that a buffer wraps.
static tw_status move(tw_queue *queue, char *to, const char *from, size_t size)
{
    bool overlap = (uintptr_t)to - (uintptr_t)from < size || (uintptr_t)from - (uintptr_t)to < size;
    if (size > BLOCK && !overlap)
        return run_blocks(queue, copy_blocks, (transfer){to, from, size});
    memmove(to, from, size);
    return TW_OK;
}

tw_status tw_host_write(tw_queue *queue, const tw_memory *to, size_t offset, const void *host, size_t size, bool wait)
{
    (void)wait;
    return move(queue, bytes_at(to, offset), host, size);
}

tw_status tw_host_read(tw_queue *queue, void *host, const tw_memory *from, size_t offset, size_t size, bool wait)
{
    (void)wait;
    return move(queue, host, bytes_at(from, offset), size);
}

tw_status tw_host_copy(tw_queue *queue, const tw_memory *to, size_t to_offset, const tw_memory *from,
                       size_t from_offset, size_t size)
{
    return move(queue, bytes_at(to, to_offset), bytes_at(from, from_offset), size);
}

tw_status tw_host_fill(tw_queue *queue, const tw_memory *to, size_t offset, size_t size, const void *pattern,
                       size_t pattern_size)
{
    char repeated[PATTERN_SIZE];
    for (size_t i = 0; i < PATTERN_SIZE; i++)
        repeated[i] = ((const char *)pattern)[i & (pattern_size - 1)];
    return run_blocks(queue, fill_blocks, (transfer){bytes_at(to, offset), repeated, size});
}
