// A whole file, and the checks that need all of its functions.
#include "compiler/front/parse/parser.h"

// ---- Array lengths ----

static void require_fixed(parser *p, const c_expr *e, tw_location use);

static _Noreturn void refuse_length(parser *p, tw_location use, const char *name, const char *why)
{
    REFUSE(p, use, "the length of a local array must be constant or specialised, but it depends on '%s', which %s",
           name, why);
}

static void require_fixed_variable(parser *p, c_variable *variable, tw_location use)
{
    if (variable->sizes_array || variable->storage == STORAGE_STATIC)
        return;
    variable->sizes_array = true;
    if (variable->param && !variable->is_specialized)
        refuse_length(p, use, variable->name, "is not TW_SPECIALIZED");
    if (variable->is_assigned || variable->addresses || variable->storage == STORAGE_SHARED)
        refuse_length(p, use, variable->name, "may change");
    if (variable->initializer && is_arithmetic(variable->type))
        require_fixed(p, variable->initializer->entries.items[0].value, use);
}

// Refuses a length that plainly varies. Lowering refuses any other that does not come out as a constant.
static void require_fixed(parser *p, const c_expr *e, tw_location use)
{
    if (e->is_constant || e->kind == EXPR_CALL || p->nesting == SYNTAX_MAX_NESTING)
        return;
    if (e->kind == EXPR_BUILTIN && e->builtin->kind != BUILTIN_LOCAL_SIZE && e->builtin->kind != BUILTIN_LEN)
        refuse_length(p, use, e->builtin->name, "is known only at run time");
    if (e->kind == EXPR_BUILTIN)
        return;
    p->nesting++;
    if (e->kind == EXPR_VARIABLE)
        require_fixed_variable(p, e->variable, use);
    for (uint32_t i = 0; i < e->count; i++)
        require_fixed(p, e->operands[i], use);
    p->nesting--;
}

// ---- Calls ----

static void check_function(parser *p, c_function *function, uint32_t depth);

static void check_call(parser *p, c_function *caller, const c_expr *call, uint32_t depth)
{
    c_function *callee = call->function;
    if (!callee->body)
        tw_parse_refuse_undefined(p, callee->name, call->where, true);
    if (callee->check == CHECK_RUNNING)
        REFUSE(p, call->where, "this call of '%s' is recursive, which kernels cannot be; use a loop", callee->name);
    if (callee->type->prototype->params.count != call->count)
        REFUSE(p, call->where, "'%s' is called before its parameters are declared", callee->name);
    if (depth < SYNTAX_MAX_CALL_DEPTH)
        check_function(p, callee, depth + 1);
    if (depth + callee->call_depth >= SYNTAX_MAX_CALL_DEPTH)
        REFUSE(p, call->where, "calls are nested too deeply: the limit is %d", SYNTAX_MAX_CALL_DEPTH);
    if (callee->call_depth >= caller->call_depth)
        caller->call_depth = callee->call_depth + 1;
    if (!caller->group_use) {
        caller->group_use = callee->group_use;
        caller->group_use_where = callee->group_use_where;
    }
    for (uint32_t i = 0; i < call->count; i++)
        if (callee->type->prototype->params.items[i]->sizes_array)
            require_fixed(p, call->operands[i], call->operands[i]->where);
}

static void check_function(parser *p, c_function *function, uint32_t depth)
{
    if (function->check == CHECK_DONE)
        return;
    function->check = CHECK_RUNNING;
    for (size_t i = 0; i < function->lengths.count; i++)
        require_fixed(p, function->lengths.items[i], function->lengths.items[i]->where);
    for (size_t i = 0; i < function->calls.count; i++)
        check_call(p, function, function->calls.items[i], depth);
    function->check = CHECK_DONE;
    if (function->is_kernel && function->group_use && !function->signature.has_group)
        REFUSE(p, function->group_use_where, "'%s' needs a group: declare the kernel '%s' with TW_GROUP(size)",
               function->group_use, function->name);
}

// ---- The file ----

// file: {declaration | static-assertion | ;}
const tw_syntax *tw_parse(tw_context *context, const tw_tokens *tokens)
{
    parser *p = &(parser){.context = context,
                          .arena = context->arena,
                          .scratch = tw_arena_new(context),
                          .syntax = TW_NEW(context->arena, tw_syntax),
                          .fuses = true};
    p->syntax->static_count = 1; // slot 0 stands for none
    tw_parse_seek(p, tokens->tokens);
    while (p->token->kind != TOKEN_END)
        if (!take(p, ";") && !take(p, "__extension__") && !tw_parse_static_assert(p))
            tw_parse_declaration(p, NULL);

    for (size_t i = 0; i < p->externs.count; i++) {
        const c_variable *variable = p->externs.items[i];
        if (variable->is_extern && variable->is_used)
            REFUSE(p, variable->where, "'%s' is declared but never defined", variable->name);
    }
    for (size_t i = 0; i < p->functions.count; i++) {
        c_function *function = p->functions.items[i];
        check_function(p, function, 0);
        if (!function->is_kernel)
            TW_PUSH(p->arena, p->syntax->helpers, tw_parse_describe_helper(p, function));
    }
    p->syntax->drops_const |= p->syntax->puns_pointers;
    tw_arena_free(p->scratch);
    return p->syntax;
}

size_t tw_syntax_kernel_count(const tw_syntax *syntax)
{
    return syntax->kernels.count;
}

const tw_signature *tw_syntax_kernel(const tw_syntax *syntax, size_t index)
{
    return &syntax->kernels.items[index]->signature;
}

const tw_helper *tw_syntax_helper(const tw_syntax *syntax, const char *name)
{
    for (size_t i = 0; i < syntax->helpers.count; i++)
        if (strcmp(syntax->helpers.items[i].name, name) == 0)
            return &syntax->helpers.items[i];
    return NULL;
}
