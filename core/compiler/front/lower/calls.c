// Calls of helpers, each of which is inlined.
#include "compiler/front/lower/lower.h"

c_frame *tw_lower_new_frame(lowerer *l, const c_function *function)
{
    tw_lower_spend(l, (function->local_count + function->target_count) / 4);
    c_frame *frame = TW_NEW(l->scratch, c_frame);
    *frame = (c_frame){.function = function,
                       .locals = TW_NEW_ARRAY(l->scratch, c_home, function->local_count),
                       .ends = TW_NEW_ARRAY(l->scratch, ir_inst *, function->target_count),
                       .continues = TW_NEW_ARRAY(l->scratch, ir_inst *, function->target_count)};
    return frame;
}

static void pass_argument(lowerer *l, c_frame *callee, const c_variable *param, const c_expr *argument)
{
    // The lengths that a conversion to the parameter's type needs are known only in the callee.
    bool reshapes = argument->kind == EXPR_REINTERPRET;
    c_value value = tw_lower_value(l, reshapes ? argument->operands[0] : argument);
    c_frame *caller = l->frame;
    l->frame = callee;
    tw_lower_lengths(l, param);
    if (reshapes)
        value.pointer = tw_pointer_reinterpret(l, value.pointer, param->type->base);
    callee->locals[param->slot] = tw_lower_bind(l, param, value);
    l->frame = caller;
}

// Whether a struct is a local of the function that returns it, which nothing can change before it is used.
static bool is_own_record(const c_expr *e)
{
    return e->kind == EXPR_CALL ||
           (e->kind == EXPR_LOAD &&
            (e->operands[0]->kind == EXPR_LITERAL ||
             (e->operands[0]->kind == EXPR_VARIABLE && e->operands[0]->variable->storage == STORAGE_LOCAL)));
}

// The return that ends a function, if it is its only one and can give its value directly.
static const c_stmt *sole_return(const c_function *function)
{
    size_t count = function->body->children.count;
    const c_stmt *last = count ? function->body->children.items[count - 1] : NULL;
    if (function->return_count != 1 || !last || last->kind != STMT_RETURN || !last->value)
        return NULL;
    return last->value->type->kind != TYPE_RECORD || is_own_record(last->value) ? last : NULL;
}

static c_value lower_body(lowerer *l, c_frame *frame)
{
    const c_function *function = frame->function;
    const c_type *type = function->type->base;
    size_t count = function->body->children.count;
    const c_stmt *last = sole_return(function);
    if (last) {
        tw_lower_block(l, function->body, count - 1);
        return tw_lower_value(l, last->value);
    }
    frame->result = type->kind == TYPE_VOID ? NULL : tw_lower_temporary(l, type);
    frame->exit = function->return_count ? tw_ir_open(l->b, IR_BLOCK, 0) : NULL;
    tw_lower_block(l, function->body, count);
    if (frame->result && !tw_ir_ended(l->b))
        tw_home_clear(l, frame->result, type);
    if (frame->exit)
        tw_ir_close(l->b);
    if (frame->constant)
        return (c_value){.number = frame->constant};
    return frame->result ? tw_home_read(l, frame->result, type) : (c_value){0};
}

c_value tw_lower_call(lowerer *l, const c_expr *call)
{
    const c_function *function = call->function;
    // The parser has seen to every call but those in the lengths of parameters.
    if (!function->body || function->type->prototype->params.count != call->count)
        REFUSE(l, "'%s' must be defined before this call", function->name);
    c_frame *caller = l->frame, *callee = tw_lower_new_frame(l, function);
    for (uint32_t i = 0; i < call->count; i++)
        pass_argument(l, callee, function->type->prototype->params.items[i], call->operands[i]);
    tw_lower_locate(l, call->where);
    tw_location where = l->b->where;
    l->frame = callee;
    c_value result = lower_body(l, callee);
    l->frame = caller;
    l->b->where = where;
    return result;
}
