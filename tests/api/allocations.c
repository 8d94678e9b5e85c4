#include "allocations.h"

#include <errno.h>
#include <stdbool.h>

enum { MAX_LIVE = 4096 };

static _Thread_local bool watching;
static size_t asked, failing_number, live_count;
static void *live[MAX_LIVE];

void watch_allocations(size_t failing)
{
    asked = live_count = 0;
    failing_number = failing;
    watching = true;
}

allocation_counts stop_watching_allocations(void)
{
    watching = false;
    return (allocation_counts){asked, live_count};
}

static bool fails(void)
{
    if (!watching || ++asked != failing_number)
        return false;
    errno = ENOMEM;
    return true;
}

static void *note(void *memory)
{
    if (watching && memory && live_count < MAX_LIVE)
        live[live_count++] = memory;
    return memory;
}

static void forget(const void *memory)
{
    for (size_t i = watching ? live_count : 0; i-- > 0;)
        if (live[i] == memory)
            live[i] = live[--live_count];
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
int __real_posix_memalign(void **memory, size_t align, size_t size);
void __real_free(void *memory);

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : note(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : note(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size)
{
    if (fails())
        return NULL;
    forget(memory);
    return note(__real_realloc(memory, size));
}

int __wrap_posix_memalign(void **memory, size_t align, size_t size)
{
    int error = fails() ? ENOMEM : __real_posix_memalign(memory, align, size);
    if (!error)
        note(*memory);
    return error;
}

void __wrap_free(void *memory)
{
    forget(memory);
    __real_free(memory);
}
