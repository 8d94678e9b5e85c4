// Memory and failure for one job of the compiler. A context owns arenas; an error or a failed allocation unwinds to
// tw_context_try, so the code in between neither checks nor frees.
// A context belongs to one thread at a time. Others may read its memory once its job is done.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define TW_PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define TW_COUNT(array) (sizeof(array) / sizeof *(array))

typedef enum {
    TW_PROBLEM_NONE,
    TW_PROBLEM_SOURCE,      // the user's source or options are wrong
    TW_PROBLEM_ARGUMENT,    // a launch's values are wrong
    TW_PROBLEM_UNSUPPORTED, // the target lacks something
    TW_PROBLEM_MEMORY,
    TW_PROBLEM_INTERNAL, // a bug in Twill
} tw_problem_kind;

typedef struct {
    tw_problem_kind kind;
    char message[2048];
} tw_problem;

typedef struct tw_arena tw_arena;

typedef struct {
    tw_arena *arena; // lasts as long as the context
    tw_arena *arenas;
    size_t bytes; // held by all of its arenas
    jmp_buf *escape;
    tw_problem *problem;
} tw_context;

// Returns NULL, with `problem` set, when memory has run out.
tw_context *tw_context_new(tw_problem *problem);
void tw_context_free(tw_context *context);

// Runs `job`. Returns false, with `problem` set, if it raised.
bool tw_context_try(tw_context *context, void (*job)(tw_context *, void *), void *data, tw_problem *problem);
_Noreturn void tw_raise(tw_context *context, tw_problem_kind kind, const char *format, ...) TW_PRINTF_LIKE(3, 4);

// An arena that may be freed before its context is.
tw_arena *tw_arena_new(tw_context *context);
void tw_arena_free(tw_arena *arena);
tw_context *tw_arena_context(const tw_arena *arena);

// Zeroed, and aligned for any scalar.
void *tw_arena_alloc(tw_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
// A copy with a zero byte after it.
void *tw_arena_copy(tw_arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
char *tw_arena_format(tw_arena *arena, const char *format, ...) TW_PRINTF_LIKE(2, 3);

#define TW_NEW(arena, type) ((type *)tw_arena_alloc(arena, 1, sizeof(type)))
#define TW_NEW_ARRAY(arena, type, count) ((type *)tw_arena_alloc(arena, count, sizeof(type)))

// A growing array in an arena. Zero is the empty list, and growth moves the items.
#define TW_LIST(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }
#define TW_PUSH(arena, list, ...) \
    do { \
        (list).items = tw_list_reserve(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items); \
        (list).items[(list).count] = (__VA_ARGS__); \
        (list).count++; \
    } while (0)
void *tw_list_reserve(tw_arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

// Growing text in an arena: start from (tw_text){.arena = arena}. `data` is NULL or ends in a zero byte.
typedef struct {
    tw_arena *arena;
    char *data;
    size_t length, capacity;
} tw_text;

void tw_text_append(tw_text *text, const char *data, size_t length);
void tw_text_put(tw_text *text, const char *string);
void tw_text_format(tw_text *text, const char *format, ...) TW_PRINTF_LIKE(2, 3);
void tw_text_vformat(tw_text *text, const char *format, va_list arguments) TW_PRINTF_LIKE(2, 0);
