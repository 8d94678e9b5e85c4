#include "scope.h"

// The kind of problem that stands for a failure which the library has already recorded.
#define RECORDED TW_PROBLEM_INTERNAL

typedef struct {
    tw_scope scope;
    void (*job)(tw_scope *, void *);
    void *data;
} call;

static void make_call(tw_context *context, void *data)
{
    (void)context;
    call *c = data;
    c->job(&c->scope, c->data);
}

tw_status tw_scope_run(tw_arena *arena, void (*job)(tw_scope *, void *), void *data)
{
    call c = {.scope = {.arena = arena}, .job = job, .data = data};
    tw_problem problem;
    bool succeeded = tw_context_try(tw_arena_context(arena), make_call, &c, &problem);
    for (size_t i = c.scope.owned.count; i-- > 0;)
        c.scope.owned.items[i].release(c.scope.owned.items[i].handle);
    if (succeeded)
        return TW_OK;
    if (problem.kind == TW_PROBLEM_MEMORY)
        return tw_fail(TW_ERR_MEMORY, "out of host memory");
    return problem.kind == RECORDED ? tw_last_error()->status : tw_fail_problem(&problem);
}

static _Noreturn void raise_recorded(tw_scope *scope)
{
    tw_raise(tw_arena_context(scope->arena), RECORDED, "%s", tw_last_error()->message);
}

void tw_require(tw_scope *scope, tw_status status)
{
    if (status)
        raise_recorded(scope);
}

void tw_require_handle(tw_scope *scope, const void *handle)
{
    if (!handle)
        raise_recorded(scope);
}

void tw_require_compiled(tw_scope *scope, const void *handle, const tw_problem *problem)
{
    if (!handle)
        tw_require(scope, tw_fail_problem(problem));
}

void *tw_scope_own_with(tw_scope *scope, void *handle, void (*release)(void *))
{
    tw_require_handle(scope, handle);
    TW_PUSH(scope->arena, scope->owned, (tw_owned){handle, release});
    return handle;
}

void *tw_scope_own(tw_scope *scope, void *handle)
{
    return tw_scope_own_with(scope, handle, tw_release);
}
