// Where each object lies, and pointers into it. Object N is reached through a pointer to bytes or an array, `pN`.
#include "compiler/emit/printer.h"

#include <string.h>

enum {
    THREADS_ALIGN = 16,       // the widest access
    SCRATCH_ALIGN = 64,       // a cache line
    TABLES_IN_TEXT = 1 << 15, // half of the constant memory that OpenCL promises; the compiler needs some too
};

struct tw_object_use {
    bool used, written;
    bool declared;
    bool placed; // it is a piece of the scratch memory, the dynamic group memory or the tables, at `offset`
    size_t offset;
};

static size_t padded_size(const tw_printer *p, const tw_object *object)
{
    size_t align = p->target->model == TW_TARGET_LOOPS ? SCRATCH_ALIGN : THREADS_ALIGN;
    return object->size ? (object->size + align - 1) / align * align : align;
}

static uint32_t object_index(const ir_inst *access)
{
    return (uint32_t)access->args[0]->imm;
}

const tw_object *tw_print_object(const tw_printer *p, const ir_inst *access)
{
    return &p->function->objects.items[object_index(access)];
}

static bool never_changes(const tw_printer *p, size_t index)
{
    const tw_object *object = &p->function->objects.items[index];
    return object->space == TW_SPACE_GLOBAL && object->unaliased && !p->objects[index].written;
}

// Whether to declare a view `restrict`. One that is written must not be, or a compiler carries its cells across
// barriers. Nor may any parameter, if the kernel loads from a view that can change: NVIDIA's compiler merges loads from
// two views into one, and takes that through the read-only cache if either is a `restrict` parameter.
static bool is_read_only(const tw_printer *p, size_t index)
{
    return never_changes(p, index) && !(p->dialect->has_handles && p->loads_what_changes);
}

// ---- Placing ----

static void find_uses(tw_printer *p)
{
    p->objects = TW_NEW_ARRAY(p->arena, struct tw_object_use, p->function->objects.count);
    IR_WALK(inst, &p->function->body) {
        if (!ir_is(inst, IR_READS | IR_WRITES))
            continue;
        if (inst->args[0]->op != IR_CONST)
            tw_print_refuse(p, inst);
        p->objects[object_index(inst)].used = true;
        p->objects[object_index(inst)].written |= ir_is(inst, IR_WRITES);
    }
    IR_WALK(inst, &p->function->body)
        if (ir_is(inst, IR_READS) && inst->op != IR_ATOMIC && tw_print_object(p, inst)->space == TW_SPACE_GLOBAL)
            p->loads_what_changes |= !never_changes(p, object_index(inst));
}

// Lays the used objects of a space one after another from `offset`, and returns their end.
static size_t lay_out(tw_printer *p, tw_space space, size_t offset, bool placed)
{
    for (size_t i = 0; i < p->function->objects.count; i++) {
        const tw_object *object = &p->function->objects.items[i];
        if (object->space == space && p->objects[i].used) {
            p->objects[i].placed = placed;
            p->objects[i].offset = offset;
            offset += padded_size(p, object);
        }
    }
    return offset;
}

static void place_shared(tw_printer *p)
{
    tw_code *code = p->code;
    code->shared_size = lay_out(p, TW_SPACE_SHARED, 0, false);
    if (code->shared_size > p->target->max_shared_size)
        tw_raise(tw_arena_context(p->arena), TW_PROBLEM_UNSUPPORTED,
                 "kernel '%s' needs %zu bytes of group memory, and the device has %zu",
                 p->function->kernel.signature->name, code->shared_size, p->target->max_shared_size);
    if (p->dialect->max_static_shared_size && code->shared_size > p->dialect->max_static_shared_size) {
        lay_out(p, TW_SPACE_SHARED, 0, true);
        tw_text_put(&p->locals, "    TW_DYNAMIC_SHARED u8 tw_shared[] TW_ALIGNED;\n");
    }
}

static void place_tables(tw_printer *p)
{
    if (lay_out(p, TW_SPACE_TABLE, 0, false) <= TABLES_IN_TEXT)
        return;
    p->code->tables_size = lay_out(p, TW_SPACE_TABLE, 0, true);
    char *tables = tw_arena_alloc(tw_arena_context(p->arena)->arena, p->code->tables_size, 1);
    for (size_t i = 0; i < p->function->objects.count; i++) {
        const tw_object *object = &p->function->objects.items[i];
        if (object->space == TW_SPACE_TABLE && p->objects[i].used && object->size)
            memcpy(tables + p->objects[i].offset, object->data, object->size);
    }
    p->code->tables = tables;
}

void tw_print_objects(tw_printer *p)
{
    find_uses(p);
    if (p->target->model == TW_TARGET_LOOPS) {
        size_t end = lay_out(p, TW_SPACE_PRIVATE, lay_out(p, TW_SPACE_SHARED, IR_SCRATCH_MARGIN, true), true);
        p->code->scratch_size = end > IR_SCRATCH_MARGIN ? end + IR_SCRATCH_MARGIN : 0;
    } else {
        place_shared(p);
        place_tables(p);
    }
}

// ---- Declaring ----

const char *tw_print_qualifier(const tw_printer *p, uint32_t object)
{
    tw_space space = p->function->objects.items[object].space;
    if ((space == TW_SPACE_TABLE && p->objects[object].placed) || (space == TW_SPACE_ARGS && p->code->args_in_memory))
        space = TW_SPACE_GLOBAL;
    return p->dialect->qualifiers[space] ? p->dialect->qualifiers[space] : "";
}

void tw_print_handles(tw_printer *p, tw_text *parameters)
{
    uint32_t read_only = 0;
    for (size_t i = 0; i < p->function->objects.count; i++)
        if (is_read_only(p, i))
            read_only |= 1u << p->function->objects.items[i].param;
    const tw_signature *signature = p->function->kernel.signature;
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].rank > 0)
            tw_text_format(parameters, ", TW_GLOBAL %stw_view%u", read_only >> i & 1 ? "const u8 *restrict " : "u8 *",
                           i);
}

static const char *view_start(tw_printer *p, const tw_object *view)
{
    size_t offset = p->function->kernel.signature->params[view->param].offset + offsetof(tw_abi_view, base);
    const char *base = tw_print_arg(p, IR_CELL_I64, offset);
    if (p->dialect->has_handles)
        return tw_arena_format(p->arena, "(TW_GLOBAL u8 *)tw_view%u + %s", view->param, base);
    return tw_arena_format(p->arena, "tw_global_at(%s)", base);
}

static const char *piece_start(tw_printer *p, uint32_t index)
{
    tw_space space = p->function->objects.items[index].space;
    const char *whole = p->target->model == TW_TARGET_LOOPS ? "tw_scratch"
                        : space == TW_SPACE_SHARED          ? "tw_shared"
                                                            : "tw_tables";
    return tw_arena_format(p->arena, "(%su8 *)%s + %zu", tw_print_qualifier(p, index), whole, p->objects[index].offset);
}

static void declare(tw_printer *p, uint32_t index)
{
    const tw_object *object = &p->function->objects.items[index];
    if (object->space == TW_SPACE_GLOBAL || p->objects[index].placed) {
        const char *start = object->space == TW_SPACE_GLOBAL ? view_start(p, object) : piece_start(p, index);
        tw_text_format(&p->locals, "    %s%sp%u = %s;\n", tw_print_qualifier(p, index),
                       is_read_only(p, index) && !p->dialect->has_handles ? "const u8 *TW_RESTRICT " : "u8 *", index,
                       start);
    } else if (object->space == TW_SPACE_TABLE) {
        // C++ wants room for the string's last zero.
        tw_text_format(&p->globals, "TW_TABLE u8 p%u[%zu] TW_ALIGNED =\n    ", index, object->size + 1);
        tw_print_string(&p->globals, object->data, object->size);
        tw_text_put(&p->globals, ";\n");
    } else {
        tw_text_format(&p->locals, "    %su8 p%u[%zu] TW_ALIGNED;\n",
                       object->space == TW_SPACE_SHARED ? "TW_SHARED " : "", index, padded_size(p, object));
    }
}

// A pointer to bytes: the start of what an access names, which must not be the null object.
static const char *base_of(tw_printer *p, const ir_inst *access)
{
    uint32_t index = object_index(access);
    if (index == IR_ARGS_OBJECT)
        return "tw_args";
    if (!p->objects[index].declared)
        declare(p, index);
    p->objects[index].declared = true;
    return tw_arena_format(p->arena, "p%u", index);
}

const char *tw_print_pointer(tw_printer *p, const ir_inst *access, const char *type, const char *index)
{
    tw_text text = {.arena = p->arena};
    tw_text_format(&text, "(%s%s *)(%s + (i64)(", tw_print_qualifier(p, object_index(access)), type,
                   base_of(p, access));
    tw_text_format(&text, "%s%s", access->args[1]->type == IR_I32 ? "(i64)(i32)" : "",
                   index ? index : tw_print_value(p, access->args[1]));
    if (access->access.scale != 1)
        tw_text_format(&text, " * %u", access->access.scale);
    if (access->access.offset)
        tw_text_format(&text, " + %d", access->access.offset);
    tw_text_put(&text, "))");
    return text.data;
}
