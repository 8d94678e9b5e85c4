// Statements, as the IR's blocks, loops and breaks.
#include "compiler/front/lower/lower.h"

// A chain of `else if` with more links than this is laid out flat, so that its length does not become depth.
enum { NESTED_LINKS = 16 };

static ir_inst *lower_condition(lowerer *l, const c_stmt *s)
{
    ir_inst *condition = tw_lower_value(l, s->value).number;
    tw_lower_locate(l, s->value->where);
    return condition;
}

// ---- Blocks ----

static void declare_skipped(lowerer *l, const c_stmt *block)
{
    for (size_t i = 0; i < block->children.count; i++) {
        const c_variable *variable = block->children.items[i]->variable;
        if (variable && variable->is_skipped)
            tw_lower_declare_early(l, variable);
    }
}

static void open_stretches(lowerer *l, const c_stmt *s)
{
    for (const c_stmt *label = s->opens; label; label = label->inner) {
        tw_lower_descend(l);
        l->frame->ends[label->slot] = tw_ir_open(l->b, IR_BLOCK, 0);
    }
}

static void close_stretch(lowerer *l)
{
    tw_ir_close(l->b);
    tw_lower_ascend(l);
}

void tw_lower_block(lowerer *l, const c_stmt *block, size_t count)
{
    declare_skipped(l, block);
    for (size_t i = 0; i < count; i++) {
        const c_stmt *s = block->children.items[i];
        if (s->is_reached)
            close_stretch(l);
        open_stretches(l, s);
        // Dead code is left out, but what it declares may still be mentioned.
        if (!tw_ir_ended(l->b) || s->kind == STMT_DECLARE)
            tw_lower_statement(l, s);
    }
}

// ---- If ----

static bool is_long_chain(const c_stmt *s)
{
    size_t links = 0;
    for (; s && s->kind == STMT_IF && links <= NESTED_LINKS; s = s->orelse)
        links++;
    return links > NESTED_LINKS;
}

static void lower_if(lowerer *l, const c_stmt *s)
{
    ir_inst *chain = is_long_chain(s) ? tw_ir_open(l->b, IR_BLOCK, 0) : NULL;
    uint32_t open = chain != NULL;
    for (; s && s->kind == STMT_IF; s = s->orelse) {
        ir_inst *condition = lower_condition(l, s);
        if (condition->op == IR_CONST && condition->imm) {
            s = s->body;
            break;
        }
        if (condition->op == IR_CONST)
            continue;
        tw_ir_open_if(l->b, condition);
        tw_lower_statement(l, s->body);
        if (chain)
            tw_ir_break(l->b, chain);
        // After a side that leaves, the other needs no `else`.
        if (tw_ir_ended(l->b) || !s->orelse) {
            tw_ir_close(l->b);
        } else {
            tw_ir_else(l->b);
            open++;
        }
    }
    if (s)
        tw_lower_statement(l, s);
    while (open--)
        tw_ir_close(l->b);
}

// ---- Loops ----

static void leave_unless(lowerer *l, const c_stmt *s, ir_inst *loop)
{
    if (s->value)
        tw_ir_break_if(l->b, tw_ir_unary(l->b, IR_NOT, lower_condition(l, s)), loop);
}

static void lower_loop(lowerer *l, const c_stmt *s)
{
    bool runs_once = s->kind == STMT_DO && s->value->is_constant && !s->value->bits;
    ir_inst *loop = l->frame->ends[s->slot] =
        tw_ir_open(l->b, runs_once ? IR_BLOCK : IR_LOOP, runs_once ? 0 : s->unroll);
    if (s->kind == STMT_WHILE)
        leave_unless(l, s, loop);
    if (s->is_continued)
        l->frame->continues[s->slot] = tw_ir_open(l->b, IR_BLOCK, 0);
    tw_lower_statement(l, s->body);
    if (s->is_continued)
        tw_ir_close(l->b);
    if (s->step)
        tw_lower_value(l, s->step);
    if (s->kind == STMT_DO && !runs_once)
        leave_unless(l, s, loop);
    tw_ir_close(l->b);
}

// ---- Switch ----

// A switch is a row of IFs, one for each arm. An item enters an arm by one of its cases, or because it is `running`: it
// has entered an earlier one, and has not left the switch.
typedef struct {
    ir_inst *key, *is_default;
    uint32_t running;
    ir_inst *enters; // by the cases that have been seen since the last statement
    bool falls;      // an item may be running here
    bool is_open;
} selection;

static ir_inst *matches(lowerer *l, const selection *sel, const c_stmt *label)
{
    if (!label->value)
        return sel->is_default;
    return tw_ir_binary(l->b, IR_EQ, sel->key, tw_lower_value(l, label->value).number);
}

static ir_inst *matches_no_case(lowerer *l, const selection *sel, const c_stmt *block)
{
    bool has_default = false;
    for (size_t i = 0; i < block->children.count; i++)
        has_default |= block->children.items[i]->kind == STMT_CASE && !block->children.items[i]->value;
    ir_inst *any = bool_const(l, false);
    for (size_t i = 0; has_default && i < block->children.count; i++)
        if (block->children.items[i]->kind == STMT_CASE && block->children.items[i]->value)
            any = tw_lower_op(l, IR_OR, any, matches(l, sel, block->children.items[i]));
    return tw_ir_unary(l->b, IR_NOT, any);
}

static void close_arm(lowerer *l, selection *sel)
{
    if (!sel->is_open)
        return;
    sel->falls = !tw_ir_ended(l->b);
    sel->is_open = false;
    tw_ir_close(l->b);
}

// Returns false if no item can get here.
static bool open_arm(lowerer *l, selection *sel)
{
    if (sel->is_open)
        return !tw_ir_ended(l->b);
    ir_inst *condition = sel->falls ? tw_lower_op(l, IR_OR, sel->enters, tw_ir_get(l->b, sel->running)) : sel->enters;
    if (ir_is_const(condition, false))
        return false;
    tw_ir_open_if(l->b, condition);
    tw_ir_set(l->b, sel->running, bool_const(l, true));
    sel->enters = bool_const(l, false);
    return sel->is_open = true;
}

// Ends an arm where a goto's stretch begins or ends, since that cannot lie across an IF.
static void split_arm(lowerer *l, selection *sel)
{
    open_arm(l, sel);
    close_arm(l, sel);
}

static void lower_switch(lowerer *l, const c_stmt *s)
{
    const c_stmt *block = s->body;
    selection sel = {
        .key = lower_condition(l, s), .running = tw_ir_variable(l->b, IR_BOOL), .enters = bool_const(l, false)};
    sel.is_default = matches_no_case(l, &sel, block);
    tw_ir_set(l->b, sel.running, sel.enters);
    declare_skipped(l, block);
    l->frame->ends[s->slot] = tw_ir_open(l->b, IR_BLOCK, 0);
    for (size_t i = 0; i < block->children.count; i++) {
        const c_stmt *child = block->children.items[i];
        if (child->is_reached || child->opens)
            split_arm(l, &sel);
        if (child->is_reached) {
            close_stretch(l);
            sel.falls = true;
        }
        open_stretches(l, child);
        if (child->kind == STMT_CASE) {
            close_arm(l, &sel);
            sel.enters = tw_lower_op(l, IR_OR, sel.enters, matches(l, &sel, child));
        } else if (child->kind != STMT_LABEL && open_arm(l, &sel)) {
            tw_lower_statement(l, child);
        }
    }
    close_arm(l, &sel);
    tw_ir_close(l->b);
}

// ---- Statements ----

static void give_result(lowerer *l, c_frame *frame, const c_stmt *s)
{
    c_value value = tw_lower_value(l, s->value);
    tw_lower_locate(l, s->where);
    if (!frame->result)
        return;
    bool is_certain = !frame->has_returned && l->b->region == frame->exit->body;
    if (is_certain && is_arithmetic(s->value->type) && value.number->op == IR_CONST)
        frame->constant = value.number;
    frame->has_returned = true;
    tw_home_write(l, frame->result, frame->function->type->base, value);
}

static void lower_return(lowerer *l, const c_stmt *s)
{
    c_frame *frame = l->frame;
    if (s->value)
        give_result(l, frame, s);
    if (frame->exit)
        tw_ir_break(l->b, frame->exit);
    else
        tw_ir_return(l->b);
}

void tw_lower_statement(lowerer *l, const c_stmt *s)
{
    tw_lower_locate(l, s->where);
    tw_lower_descend(l);
    switch (s->kind) {
    case STMT_EXPRESSION: tw_lower_value(l, s->value); break;
    case STMT_DECLARE: tw_lower_declare(l, s->variable); break;
    case STMT_BLOCK: tw_lower_block(l, s, s->children.count); break;
    case STMT_IF: lower_if(l, s); break;
    case STMT_WHILE:
    case STMT_DO: lower_loop(l, s); break;
    case STMT_SWITCH: lower_switch(l, s); break;
    case STMT_BREAK: tw_ir_break(l->b, l->frame->ends[s->target->slot]); break;
    case STMT_CONTINUE: tw_ir_break(l->b, l->frame->continues[s->target->slot]); break;
    case STMT_RETURN: lower_return(l, s); break;
    case STMT_CASE:
    case STMT_LABEL: break;
    }
    tw_lower_ascend(l);
}
