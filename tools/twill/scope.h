// How the command fails. A job raises instead of returning errors, and its scope releases the handles that it took.
#pragma once

#include "private.h"

typedef struct {
    void *handle;
    void (*release)(void *);
} tw_owned;

typedef struct {
    tw_arena *arena; // outlasts the scope
    TW_LIST(tw_owned) owned;
} tw_scope;

// Runs `job` in a new scope. If it raises, returns the failure, which tw_last_error() then describes.
tw_status tw_scope_run(tw_arena *arena, void (*job)(tw_scope *, void *), void *data);

// Raises the library's latest failure, unless the call that made these succeeded.
void tw_require(tw_scope *scope, tw_status status);
void tw_require_handle(tw_scope *scope, const void *handle);
// Raises the compiler's problem if `handle` is NULL.
void tw_require_compiled(tw_scope *scope, const void *handle, const tw_problem *problem);

// Requires the handle, and gives it to tw_release or to `release` when the scope ends, the newest first.
void *tw_scope_own(tw_scope *scope, void *handle) __attribute__((returns_nonnull));
void *tw_scope_own_with(tw_scope *scope, void *handle, void (*release)(void *)) __attribute__((returns_nonnull));
