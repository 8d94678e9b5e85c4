// Handing a function from one pass to the next.
#include "compiler/passes/passes.h"

#include <stdio.h>

static void trace(const tw_pipeline *p, const char *pass)
{
    tw_arena *arena = tw_arena_new(p->context);
    tw_text text = {.arena = arena};
    tw_ir_dump(&text, p->function);
    fprintf(stderr, "// after %s\n%s", pass, text.data);
    tw_arena_free(arena);
}

bool tw_pipeline_take(tw_pipeline *p, ir_function *result, const char *pass)
{
    if (!result)
        return false;
    if (result != p->owned)
        tw_ir_function_free(p->owned);
    p->function = p->owned = result;
    if (p->trace)
        trace(p, pass);
    tw_ir_verify(result, pass);
    return true;
}
