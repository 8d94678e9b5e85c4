#include "support/context.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif

// AddressSanitizer is told which parts of a chunk are in use, and gets a gap after each, so that it sees an overrun.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum { FIRST_CHUNK = 4 << 10, LARGEST_CHUNK = 256 << 10 };

typedef struct chunk {
    struct chunk *next;
    alignas(max_align_t) char data[];
} chunk;

struct tw_arena {
    tw_context *context;
    tw_arena *next, **link;
    chunk *chunks;
    char *cursor;
    size_t left, bytes;
};

static tw_arena *try_arena_new(tw_context *context)
{
    tw_arena *arena = calloc(1, sizeof *arena);
    if (!arena)
        return NULL;
    *arena = (tw_arena){.context = context, .next = context->arenas, .link = &context->arenas};
    if (arena->next)
        arena->next->link = &arena->next;
    context->arenas = arena;
    return arena;
}

static const char out_of_memory[] = "out of host memory while compiling";

tw_context *tw_context_new(tw_problem *problem)
{
    tw_context *context = calloc(1, sizeof *context);
    if (context)
        context->arena = try_arena_new(context);
    if (context && context->arena)
        return context;
    free(context);
    problem->kind = TW_PROBLEM_MEMORY;
    memcpy(problem->message, out_of_memory, sizeof out_of_memory);
    return NULL;
}

void tw_context_free(tw_context *context)
{
    if (!context)
        return;
    for (tw_arena *arena = context->arenas, *next; arena; arena = next) {
        next = arena->next;
        tw_arena_free(arena);
    }
    free(context);
}

bool tw_context_try(tw_context *context, void (*job)(tw_context *, void *), void *data, tw_problem *problem)
{
    jmp_buf escape;
    jmp_buf *const outer_escape = context->escape;
    tw_problem *const outer_problem = context->problem;
    context->escape = &escape;
    context->problem = problem;
    problem->kind = TW_PROBLEM_NONE;
    if (!setjmp(escape))
        job(context, data);
    context->escape = outer_escape;
    context->problem = outer_problem;
    return problem->kind == TW_PROBLEM_NONE;
}

void tw_raise(tw_context *context, tw_problem_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->problem->message, sizeof context->problem->message, format, arguments);
    va_end(arguments);
    context->problem->kind = kind;
    longjmp(*context->escape, 1);
}

tw_arena *tw_arena_new(tw_context *context)
{
    tw_arena *arena = try_arena_new(context);
    if (!arena)
        tw_raise(context, TW_PROBLEM_MEMORY, out_of_memory);
    return arena;
}

void tw_arena_free(tw_arena *arena)
{
    for (chunk *c = arena->chunks, *next; c; c = next) {
        next = c->next;
        free(c);
    }
    arena->context->bytes -= arena->bytes;
    *arena->link = arena->next;
    if (arena->next)
        arena->next->link = arena->link;
    free(arena);
}

tw_context *tw_arena_context(const tw_arena *arena)
{
    return arena->context;
}

static char *add_chunk(tw_arena *arena, size_t size)
{
    chunk *c = calloc(1, sizeof *c + size);
    if (!c)
        tw_raise(arena->context, TW_PROBLEM_MEMORY, out_of_memory);
    c->next = arena->chunks;
    arena->chunks = c;
    arena->bytes += size;
    arena->context->bytes += size;
    ASAN_POISON_MEMORY_REGION(c->data, size);
    return c->data;
}

static void *take(tw_arena *arena, size_t bytes)
{
    if (bytes > arena->left) {
        size_t grown = arena->bytes < LARGEST_CHUNK ? arena->bytes + FIRST_CHUNK : LARGEST_CHUNK;
        if (bytes > grown / 4)
            return add_chunk(arena, bytes);
        arena->cursor = add_chunk(arena, grown);
        arena->left = grown;
    }
    void *memory = arena->cursor;
    arena->cursor += bytes;
    arena->left -= bytes;
    return memory;
}

void *tw_arena_alloc(tw_arena *arena, size_t count, size_t size)
{
    const size_t align = alignof(max_align_t);
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        tw_raise(arena->context, TW_PROBLEM_MEMORY, out_of_memory);
    void *memory = take(arena, (bytes ? (bytes + align - 1) & ~(align - 1) : align) + GAP);
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *tw_arena_copy(tw_arena *arena, const void *data, size_t size)
{
    void *copy = tw_arena_alloc(arena, size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *tw_arena_format(tw_arena *arena, const char *format, ...)
{
    tw_text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    tw_text_vformat(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

void *tw_list_reserve(tw_arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *grown = tw_arena_alloc(arena, *capacity, size);
    return count ? memcpy(grown, items, count * size) : grown;
}

static char *text_reserve(tw_text *text, size_t extra)
{
    if (text->length + extra >= text->capacity) {
        text->capacity = 2 * text->length + extra + 1;
        char *grown = tw_arena_alloc(text->arena, text->capacity, 1);
        text->data = text->length ? memcpy(grown, text->data, text->length) : grown;
    }
    return text->data + text->length;
}

void tw_text_append(tw_text *text, const char *data, size_t length)
{
    char *end = text_reserve(text, length);
    if (length)
        memcpy(end, data, length);
    end[length] = '\0';
    text->length += length;
}

void tw_text_put(tw_text *text, const char *string)
{
    tw_text_append(text, string, strlen(string));
}

void tw_text_vformat(tw_text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    size_t length = (size_t)vsnprintf(room ? text->data + text->length : NULL, room, format, again);
    va_end(again);
    if (length >= room)
        vsnprintf(text_reserve(text, length), length + 1, format, arguments);
    text->length += length;
}

void tw_text_format(tw_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tw_text_vformat(text, format, arguments);
    va_end(arguments);
}
