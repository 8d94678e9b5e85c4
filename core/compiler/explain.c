// Reads a variant's optimised IR for the checks, accesses and branches that make it slow.
#include "compiler/explain.h"

#include "compiler/passes/variance.h"
#include "compiler/stages.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const tw_plan *plan;
    const uint64_t *facts;
    tw_arena *arena;
    const ir_function *function;
    const tw_variances *variances;
    TW_LIST(tw_remark) remarks;
    tw_explanation *result;
} explainer;

static void remark(explainer *e, const ir_inst *inst, tw_remark remark)
{
    remark.where = inst->where;
    if (remark.where.source)
        TW_PUSH(e->arena, e->remarks, remark);
}

static void explain_check(explainer *e, const ir_inst *check)
{
    const tw_site *site = &e->function->kernel.sites[check->imm];
    const char *name = site->kind == TW_SITE_BOUNDS ? site->text : NULL;
    if (site->kind == TW_SITE_BOUNDS && !name && check->args[3]->op == IR_CONST)
        name = e->function->objects.items[check->args[3]->imm].name;
    remark(e, check, (tw_remark){.kind = TW_REMARK_CHECK, .object = name, .check = site->kind});
}

// Whether the accesses beside a strided one take most of the bytes between two items, as for a whole struct.
static bool fills_stride(const ir_inst *access, int64_t stride)
{
    enum { WIDEST = 256 };
    bool is_taken[WIDEST] = {0};
    if (stride == 0 || stride < -WIDEST || stride > WIDEST)
        return false;
    int64_t width = stride < 0 ? -stride : stride, taken = 0;
    IR_EACH(other, access->region) {
        if (other->op != access->op || other->args[0] != access->args[0] || other->args[1] != access->args[1] ||
            other->access.scale != access->access.scale)
            continue;
        int64_t first = other->access.offset % width + width;
        for (int64_t byte = first; byte < first + tw_ir_cell_size(other->access.cell); byte++) {
            taken += !is_taken[byte % width];
            is_taken[byte % width] = true;
        }
    }
    return 2 * taken > width;
}

static void explain_access(explainer *e, const ir_inst *access)
{
    const tw_object *object = &e->function->objects.items[access->args[0]->imm];
    tw_access_pattern pattern = tw_variance_access(e->variances, access);
    tw_remark found = {.object = object->name};
    if (access->op == IR_ATOMIC) {
        found.kind = TW_REMARK_ATOMIC;
    } else if (object->space == TW_SPACE_PRIVATE && access->args[1]->op != IR_CONST) {
        found.kind = TW_REMARK_PRIVATE_MEMORY;
    } else if (pattern == TW_ACCESS_SCATTERED) {
        found.kind = access->op == IR_LOAD ? TW_REMARK_GATHER : TW_REMARK_SCATTER;
    } else if (pattern == TW_ACCESS_STRIDED) {
        found.kind = TW_REMARK_STRIDED;
        found.stride = tw_variance_of(e->variances, access->args[1]).stride * access->access.scale;
        if (fills_stride(access, found.stride))
            return;
    } else {
        return;
    }
    remark(e, access, found);
}

// The test that ends a loop is told of with the loop.
static bool leaves_loop(const ir_inst *branch)
{
    const ir_inst *last = branch->body->last;
    return last && last->op == IR_BREAK && last->target->op == IR_LOOP;
}

static bool widens_a_float(const ir_inst *inst)
{
    bool has_widened = false;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        if (inst->args[i]->op != IR_FCONV && inst->args[i]->op != IR_CONST)
            return false;
        has_widened |= inst->args[i]->op == IR_FCONV;
    }
    return has_widened && inst->type == IR_F64;
}

static void explain_inst(explainer *e, const ir_inst *inst)
{
    if (inst->op == IR_CHECK)
        explain_check(e, inst);
    else if (ir_is(inst, IR_READS | IR_WRITES))
        explain_access(e, inst);
    else if (inst->op == IR_IF && !leaves_loop(inst) && tw_variance_diverges(e->variances, inst))
        remark(e, inst, (tw_remark){.kind = TW_REMARK_DIVERGENT_BRANCH});
    else if (inst->op == IR_LOOP && tw_variance_diverges(e->variances, inst))
        remark(e, inst, (tw_remark){.kind = TW_REMARK_DIVERGENT_LOOP});
    else if (inst->op >= IR_DIV && inst->op <= IR_UREM && ir_is_integer(inst->type) &&
             tw_variance_of(e->variances, inst).axes)
        remark(e, inst, (tw_remark){.kind = TW_REMARK_DIVISION});
    else if (ir_is(inst, IR_ARITH) && widens_a_float(inst))
        remark(e, inst, (tw_remark){.kind = TW_REMARK_DOUBLE});
}

static size_t count_checks(tw_arena *arena, const ir_function *function)
{
    bool *seen = TW_NEW_ARRAY(arena, bool, function->kernel.site_count);
    size_t count = 0;
    IR_WALK(inst, &function->body) {
        if (inst->op == IR_CHECK && !seen[inst->imm]) {
            seen[inst->imm] = true;
            count++;
        }
    }
    return count;
}

static int compare_remarks(const void *first, const void *second)
{
    const tw_remark *a = first, *b = second;
    int by_file = strcmp(a->where.source->name, b->where.source->name);
    const int64_t differences[] = {by_file,
                                   (int64_t)a->where.line - b->where.line,
                                   (int64_t)a->kind - b->kind,
                                   (int64_t)a->check - b->check,
                                   strcmp(a->object ? a->object : "", b->object ? b->object : ""),
                                   a->stride - b->stride};
    for (size_t i = 0; i < TW_COUNT(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static void explain(tw_context *context, void *data)
{
    explainer *e = data;
    e->arena = context->arena;
    e->function = tw_stage_variant(context, e->plan, e->facts, NULL).function;
    uint32_t width = e->function->kernel.signature->has_group ? e->function->kernel.group[0] : TW_ABI_WARP;
    tw_gang_layout row = {.y_dimension = 1, .width = width < TW_ABI_WARP ? width : TW_ABI_WARP, .height = 1};
    e->variances = tw_variance_analyse(e->arena, e->function, &row);
    IR_WALK(inst, &e->function->body)
        explain_inst(e, inst);
    if (e->remarks.count)
        qsort(e->remarks.items, e->remarks.count, sizeof(tw_remark), compare_remarks);

    tw_explanation totals = {count_checks(e->arena, e->plan->info.literal), count_checks(e->arena, e->function), 0};
    tw_explanation *result = e->result =
        tw_stage_result(context, sizeof *result + e->remarks.count * sizeof(tw_remark));
    *result = totals;
    for (size_t i = 0; i < e->remarks.count; i++)
        if (i == 0 || compare_remarks(&e->remarks.items[i - 1], &e->remarks.items[i]))
            result->remarks[result->count++] = e->remarks.items[i];
}

tw_explanation *tw_plan_explain(const tw_plan *plan, const uint64_t *facts, tw_problem *problem)
{
    explainer e = {.plan = plan, .facts = facts};
    tw_context_free(tw_stage_run(explain, &e, problem));
    return e.result;
}
