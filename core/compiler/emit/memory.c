// Scalar loads, stores and atomics, and the 16-byte accesses of a GPU's thread.
//
// An access to the null object, or a store to constant data, follows a check that cannot hold. It prints as nothing.
#include "compiler/emit/printer.h"

bool tw_print_is_unreachable(const tw_printer *p, const ir_inst *access)
{
    tw_space space = tw_print_object(p, access)->space;
    return space == TW_SPACE_NULL || (ir_is(access, IR_WRITES) && (space == TW_SPACE_TABLE || space == TW_SPACE_ARGS));
}

static const char *cell_pointer(tw_printer *p, const ir_inst *access)
{
    return tw_print_pointer(p, access, tw_print_cell(access->access.cell), NULL);
}

void tw_print_load(tw_printer *p, const ir_inst *load)
{
    if (tw_print_is_unreachable(p, load))
        tw_print_define(p, load, "0");
    else
        tw_print_define(p, load, "*%s", cell_pointer(p, load));
}

void tw_print_store(tw_printer *p, const ir_inst *store)
{
    if (!tw_print_is_unreachable(p, store))
        tw_print_line(p, "*%s = %s;", cell_pointer(p, store), tw_print_value(p, store->args[2]));
}

void tw_print_words(tw_printer *p, const ir_inst *inst)
{
    ir_inst *const *x = inst->args;
    if (inst->op == IR_VLOAD) {
        tw_print_define(p, inst, "*%s", tw_print_pointer(p, inst, "any_words", NULL));
    } else if (inst->op == IR_VSTORE) {
        tw_print_line(p, "*%s = %s;", tw_print_pointer(p, inst, "any_words", NULL), tw_print_value(p, x[2]));
    } else if (inst->op == IR_EXTRACT && x[1]->op == IR_CONST) {
        tw_print_define(p, inst, "%s.%c", tw_print_value(p, x[0]), "xyzw"[x[1]->imm]);
    } else if (inst->op == IR_PACK) {
        tw_print_define(p, inst, "tw_words(%s, %s, %s, %s)", tw_print_value(p, x[0]), tw_print_value(p, x[1]),
                        tw_print_value(p, x[2]), tw_print_value(p, x[3]));
    } else if (inst->op == IR_SPLAT) {
        const char *word = tw_print_value(p, x[0]);
        tw_print_define(p, inst, "tw_words(%s, %s, %s, %s)", word, word, word, word);
    } else {
        tw_print_refuse(p, inst);
    }
}

// ---- Atomics ----

static ir_type bits_type(ir_type type)
{
    return ir_is_wide(type) ? IR_I64 : IR_I32;
}

static const char *to_bits(tw_printer *p, ir_type type, const char *value)
{
    return ir_is_float(type) ? tw_arena_format(p->arena, "tw_%s_bits(%s)", tw_ir_type_name(type), value) : value;
}

static const char *from_bits(tw_printer *p, ir_type type, const char *bits)
{
    return ir_is_float(type) ? tw_arena_format(p->arena, "tw_%s_from(%s)", tw_ir_type_name(type), bits) : bits;
}

// What the atomic leaves in a cell that held `old`.
static const char *new_value(tw_printer *p, const ir_inst *atomic, const char *old)
{
    ir_type type = tw_ir_cell_type(atomic->access.cell);
    const char *value = tw_print_value(p, atomic->args[2]);
    switch ((ir_combine)atomic->imm) {
    case IR_COMBINE_EXCHANGE:
    case IR_COMBINE_STORE: return value;
    case IR_COMBINE_CAS:
        return tw_arena_format(p->arena, "%s == %s ? %s : %s", to_bits(p, type, old),
                               to_bits(p, type, tw_print_value(p, atomic->args[3])), value, old);
    default:
        return tw_print_operation(p, tw_ir_combine_op((ir_combine)atomic->imm), type, (const char *[]){old, value});
    }
}

// For memory that no other thread can reach.
static void print_plainly(tw_printer *p, const ir_inst *atomic)
{
    const char *cell = cell_pointer(p, atomic);
    if (atomic->type != IR_VOID)
        tw_print_define(p, atomic, "*%s", cell);
    if (atomic->imm != IR_COMBINE_LOAD)
        tw_print_line(p, "*%s = %s;", cell, new_value(p, atomic, tw_print_value(p, atomic)));
}

// Whether threads take places from one counter, each as many as it needs.
static bool takes_places(const tw_printer *p, const ir_inst *atomic)
{
    if (atomic->imm != IR_COMBINE_ADD || atomic->type != IR_I32 || atomic->args[1]->op != IR_CONST ||
        atomic->args[2]->op == IR_CONST || tw_print_object(p, atomic)->space != TW_SPACE_GLOBAL)
        return false;
    IR_WALK(inst, atomic->region)
        for (unsigned i = 0; i < inst->arg_count; i++)
            if (inst->args[i] == atomic)
                return true;
    return false;
}

// The prelude's name for an atomic on a type, or NULL if it has none.
static const char *native_name(tw_printer *p, const ir_inst *atomic, ir_type type)
{
    if (tw_prelude_has(p->prelude, "tw_atomic_take_i32") && takes_places(p, atomic))
        return "tw_atomic_take_i32";
    const char *name = tw_arena_format(p->arena, "tw_atomic_%s_%s", tw_ir_combine_name((ir_combine)atomic->imm),
                                       tw_ir_type_name(type));
    const char *global_name = tw_arena_format(p->arena, "%s_global", name);
    if (tw_print_object(p, atomic)->space == TW_SPACE_GLOBAL && tw_prelude_has(p->prelude, global_name))
        return global_name;
    return tw_prelude_has(p->prelude, name) ? name : NULL;
}

// Exchanges, loads and stores of floats are those of their bits.
static void print_on_bits(tw_printer *p, const ir_inst *atomic, ir_type type)
{
    ir_type bits = bits_type(type);
    const char *name = native_name(p, atomic, bits);
    const char *cell =
        tw_print_pointer(p, atomic, tw_arena_format(p->arena, "volatile any_%s", tw_print_type(bits, false)), NULL);
    const char *value = to_bits(p, type, tw_print_value(p, atomic->args[2]));
    if (atomic->imm == IR_COMBINE_CAS)
        value = tw_arena_format(p->arena, "%s, %s", to_bits(p, type, tw_print_value(p, atomic->args[3])), value);
    const char *call = atomic->imm == IR_COMBINE_LOAD ? tw_arena_format(p->arena, "%s(%s)", name, cell)
                                                      : tw_arena_format(p->arena, "%s(%s, %s)", name, cell, value);
    if (atomic->imm != IR_COMBINE_STORE) {
        tw_print_define(p, atomic, "%s", from_bits(p, type, call));
        return;
    }
    tw_print_line(p, "%s;", call);
    if (atomic->type != IR_VOID)
        tw_print_define(p, atomic, "0");
}

// OpenCL chooses between signed and unsigned by the pointer's type.
static void print_natively(tw_printer *p, const ir_inst *atomic, const char *name)
{
    bool is_signed = ir_is_integer(atomic->type) && (atomic->imm == IR_COMBINE_MIN || atomic->imm == IR_COMBINE_MAX);
    const char *cell = is_signed ? tw_print_pointer(p, atomic, atomic->type == IR_I64 ? "any_i64" : "any_i32", NULL)
                                 : cell_pointer(p, atomic);
    tw_print_define(p, atomic, "%s(%s, %s)", name, cell, tw_print_value(p, atomic->args[2]));
}

static void print_by_cas(tw_printer *p, const ir_inst *atomic, ir_type type)
{
    const char *bits = tw_print_type(bits_type(type), false);
    const char *old = tw_print_value(p, atomic);
    const char *cell = tw_print_pointer(p, atomic, tw_arena_format(p->arena, "volatile any_%s", bits), NULL);
    tw_print_declare(p, atomic);
    tw_print_line(p, "tw_atomic_by_cas_%s(%s, %s, %s);", tw_ir_type_name(type), old, cell, new_value(p, atomic, old));
}

void tw_print_atomic(tw_printer *p, const ir_inst *atomic)
{
    tw_space space = tw_print_object(p, atomic)->space;
    ir_type type = tw_ir_cell_type(atomic->access.cell);
    bool contended = space == TW_SPACE_GLOBAL || (space == TW_SPACE_SHARED && p->target->model == TW_TARGET_THREADS);
    const char *native = native_name(p, atomic, type);
    if (space == TW_SPACE_NULL || (tw_print_is_unreachable(p, atomic) && atomic->imm != IR_COMBINE_LOAD)) {
        if (atomic->type != IR_VOID)
            tw_print_define(p, atomic, "0");
    } else if (!contended) {
        print_plainly(p, atomic);
    } else if (atomic->imm >= IR_COMBINE_EXCHANGE) {
        print_on_bits(p, atomic, type);
    } else if (native) {
        print_natively(p, atomic, native);
    } else {
        print_by_cas(p, atomic, type);
    }
}
