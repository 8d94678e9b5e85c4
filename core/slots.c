// The table of buffers, which turns a handle into its storage without a lock.
#include "buffer.h"

#include <stdlib.h>

enum { CHUNK_SLOTS = 256, MAX_CHUNKS = 1 << 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(tw_storage *) chunks[MAX_CHUNKS];
static uint32_t slots_made, slots_in_use;
static tw_storage *free_slots;

static void lock_table(void)
{
    tw_forks_delay();
    pthread_mutex_lock(&lock);
}

static void unlock_table(void)
{
    pthread_mutex_unlock(&lock);
    tw_forks_allow();
}

static tw_storage *make_slot(void)
{
    uint32_t chunk = slots_made / CHUNK_SLOTS;
    if (chunk == MAX_CHUNKS)
        return NULL;
    if (!chunks[chunk])
        chunks[chunk] = calloc(CHUNK_SLOTS, sizeof(tw_storage));
    if (!chunks[chunk])
        return NULL;
    tw_storage *storage = &chunks[chunk][slots_made % CHUNK_SLOTS];
    storage->slot = slots_made++;
    return storage;
}

tw_storage *tw_slot_take(void)
{
    lock_table();
    tw_storage *storage = free_slots ? free_slots : make_slot();
    if (storage) {
        free_slots = storage->next_free;
        slots_in_use++;
    }
    unlock_table();
    if (!storage)
        tw_fail_no_memory();
    return storage;
}

void tw_slot_free(tw_storage *storage)
{
    lock_table();
    slots_in_use--;
    if (storage->generation != UINT32_MAX) { // else its handles would repeat
        storage->next_free = free_slots;
        free_slots = storage;
    }
    unlock_table();
}

tw_buffer *tw_slot_publish(tw_storage *storage)
{
    storage->generation++;
    uintptr_t handle = (uintptr_t)storage->generation << 32 | (uintptr_t)storage->slot << 1 | 1;
    storage->whole.buffer = (tw_buffer *)handle;
    atomic_fetch_add(&storage->resource.references, 1);
    atomic_store(&storage->handle, handle);
    return (tw_buffer *)handle;
}

tw_storage *tw_slot_find(const tw_buffer *buffer)
{
    uint32_t slot = (uint32_t)(uintptr_t)buffer >> 1;
    if (!tw_is_buffer(buffer) || slot / CHUNK_SLOTS >= MAX_CHUNKS)
        return NULL;
    tw_storage *chunk = chunks[slot / CHUNK_SLOTS];
    return chunk && chunk[slot % CHUNK_SLOTS].handle == (uintptr_t)buffer ? &chunk[slot % CHUNK_SLOTS] : NULL;
}

tw_storage *tw_slot_acquire(const tw_buffer *buffer)
{
    tw_storage *storage = tw_slot_find(buffer);
    if (!storage)
        return NULL;
    size_t references = atomic_load(&storage->resource.references);
    do {
        if (references == 0)
            return NULL;
    } while (!atomic_compare_exchange_weak(&storage->resource.references, &references, references + 1));
    if (storage->handle == (uintptr_t)buffer)
        return storage;
    tw_drop(&storage->resource); // the slot changed hands meanwhile
    return NULL;
}

// For dlclose. While any buffer is left the table stays, since a later destructor may yet release it.
__attribute__((destructor)) static void free_table(void)
{
    lock_table();
    if (slots_in_use == 0) {
        for (uint32_t i = 0; i < MAX_CHUNKS && chunks[i]; i++)
            free(atomic_exchange(&chunks[i], NULL));
        slots_made = 0;
        free_slots = NULL;
    }
    unlock_table();
}
