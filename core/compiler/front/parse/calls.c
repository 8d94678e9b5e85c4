// Calls of helpers and of built-ins.
#include "compiler/front/parse/parser.h"

void tw_parse_note_group_use(parser *p, const char *what, tw_location where)
{
    if (p->function && !p->function->group_use && !p->unevaluated) {
        p->function->group_use = what;
        p->function->group_use_where = where;
    }
}

static c_expr *pass_argument(parser *p, const c_function *callee, uint32_t index, c_expr *argument)
{
    const c_type *type = callee->type->prototype->params.items[index]->type;
    tw_parse_require_complete(p, type, argument->where);
    const char *what = tw_arena_format(p->scratch, "argument %u of '%s'", index + 1, callee->name);
    return tw_expr_coerce(p, argument, type, what);
}

static c_expr *call_helper(parser *p, c_function *callee, tw_location where, c_expr **args, uint32_t count)
{
    const c_prototype *prototype = callee->type->prototype;
    if (prototype->is_variadic)
        REFUSE(p, where, "'%s' is variadic, which kernels and their helpers cannot be", callee->name);
    if (count != prototype->params.count)
        REFUSE(p, where, "'%s' takes %zu argument%s, but is given %u", callee->name, prototype->params.count,
               prototype->params.count == 1 ? "" : "s", count);
    if (callee->type->base->kind != TYPE_VOID)
        tw_parse_require_complete(p, callee->type->base, where);
    for (uint32_t i = 0; i < count; i++)
        args[i] = pass_argument(p, callee, i, args[i]);
    c_expr *call = tw_expr_new(p, EXPR_CALL, callee->type->base, where, count, args);
    call->function = callee;
    if (p->function && !p->unevaluated)
        TW_PUSH(p->arena, p->function->calls, call);
    return call;
}

// ( [assignment {, assignment}] )
c_expr *tw_parse_call(parser *p, const c_expr *callee)
{
    if (callee->kind != EXPR_FUNCTION)
        REFUSE(p, callee->where, "this is '%s', not a function", TYPE_NAME(p, callee->type));
    TW_LIST(c_expr *) args = {0};
    tw_parse_expect(p, "(");
    tw_parse_descend(p);
    for (bool more = !at(p, ")"); more; more = take(p, ",")) {
        if (args.count == SYNTAX_MAX_ARGUMENTS)
            REFUSE(p, p->token->where, "too many arguments: the limit is %d", SYNTAX_MAX_ARGUMENTS);
        c_expr *argument = tw_parse_assignment(p);
        TW_PUSH(p->scratch, args, argument);
    }
    tw_parse_ascend(p);
    tw_parse_expect(p, ")");

    c_function *function = callee->function;
    if (!function->builtin && !function->body && function->where.source->built_in)
        function->builtin = tw_parse_find_library(p, function->name);
    if (function->builtin)
        return tw_expr_builtin(p, function->builtin, callee->where, args.items, (uint32_t)args.count);
    return call_helper(p, function, callee->where, args.items, (uint32_t)args.count);
}
