// Launches without a device.
#include "launch_rig.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BASE_ADDRESS ((uint64_t)1 << TW_ABI_ADDRESS_SHIFT)

static const tw_signature *signature_of(const launch_rig *rig)
{
    return tw_unit_kernel(rig->unit, 0);
}

static void *slot_of(launch_rig *rig, const tw_param *param)
{
    return (char *)rig->args + param->offset;
}

static void set_shape(launch_rig *rig, const tw_param *param, const int64_t *lengths)
{
    tw_abi_view *view = slot_of(rig, param);
    int64_t stride = (int64_t)(param->layout->size / param->layout->align);
    for (int d = param->rank - 1; d >= 0; d--) {
        view->dims[d].length = lengths[d];
        view->dims[d].stride = stride;
        stride *= lengths[d];
    }
}

void rig_open(launch_rig *rig, const char *source, int level)
{
    rig_open_with(rig, source, (tw_unit_input){.level = level});
}

void rig_open_with(launch_rig *rig, const char *source, tw_unit_input options)
{
    *rig = (launch_rig){.source = source, .args = {1, 1, 1}};
    char *text;
    int size = asprintf(&text, "#include <twill/kernel.h>\n#include <math.h>\n%s\n", source);
    cr_assert_gt(size, 0);
    tw_problem problem;
    options.name = "k.c";
    options.source = text;
    options.source_size = (size_t)size;
    rig->unit = tw_unit_new(&options, &problem);
    free(text);
    cr_assert(rig->unit, "%s\n%s", problem.message, source);
    const tw_signature *signature = signature_of(rig);
    rig->plan = tw_plan_new(rig->unit, signature, rig->args, &problem);
    cr_assert(rig->plan, "%s\n%s", problem.message, source);
    cr_assert_leq(rig->plan->info.fact_words, RIG_MAX_FACT_WORDS);
    for (size_t i = 0; i < signature->param_count; i++) {
        const tw_param *param = &signature->params[i];
        if (param->rank) {
            ((tw_abi_view *)slot_of(rig, param))->address = (i + 1) * BASE_ADDRESS;
            set_shape(rig, param, (int64_t[TW_ABI_MAX_RANK]){0});
        }
    }
}

void rig_close(launch_rig *rig)
{
    tw_context_free(rig->variant_context);
    tw_plan_free(rig->plan);
    tw_unit_free(rig->unit);
}

static const tw_param *find_param(const launch_rig *rig, const char *name, size_t length)
{
    const tw_signature *signature = signature_of(rig);
    for (size_t i = 0; i < signature->param_count; i++)
        if (strlen(signature->params[i].name) == length && !strncmp(signature->params[i].name, name, length))
            return &signature->params[i];
    fprintf(stderr, "no parameter %s\n", name);
    abort();
}

tw_abi_view *rig_view(launch_rig *rig, const char *name)
{
    return slot_of(rig, find_param(rig, name, strlen(name)));
}

void rig_set(launch_rig *rig, const char *settings)
{
    while (*settings) {
        size_t length = strcspn(settings, "=");
        int64_t numbers[TW_ABI_MAX_RANK] = {1, 1, 1}, *number = numbers;
        char *end = (char *)settings + length;
        do
            *number++ = strtoll(end + 1, &end, 10);
        while (*end == 'x');
        const tw_param *param = strncmp(settings, "grid=", 5) != 0 ? find_param(rig, settings, length) : NULL;
        if (!param)
            memcpy(rig->args, numbers, 3 * sizeof *numbers);
        else if (param->rank)
            set_shape(rig, param, numbers);
        else
            memcpy(slot_of(rig, param), numbers, param->layout->size);
        settings = end + strspn(end, " ");
    }
}

static void build_variant(tw_context *context, void *data)
{
    launch_rig *rig = data;
    tw_pipeline p = tw_stage_variant(context, rig->plan, rig->facts, NULL);
    if (rig->last_pass)
        TW_RUN(&p, rig->last_pass);
    rig->variant = p.function;
}

const ir_function *rig_variant(launch_rig *rig)
{
    uint64_t facts[RIG_MAX_FACT_WORDS] = {0};
    tw_plan_prove(rig->plan, rig->args, facts);
    if (rig->variant && !memcmp(facts, rig->facts, sizeof facts))
        return rig->variant;
    memcpy(rig->facts, facts, sizeof facts);
    tw_context_free(rig->variant_context);
    tw_problem problem;
    rig->variant_context = tw_stage_run(build_variant, rig, &problem);
    cr_assert(rig->variant_context, "%s\n%s", problem.message, rig->source);
    return rig->variant;
}

const char *rig_dump(launch_rig *rig)
{
    const ir_function *variant = rig_variant(rig);
    tw_text text = {.arena = rig->variant_context->arena};
    tw_text_format(&text, "%s\narguments:", rig->source);
    for (size_t i = 0; i < signature_of(rig)->args_size / sizeof *rig->args; i++)
        tw_text_format(&text, " %" PRId64, (int64_t)rig->args[i]);
    tw_text_put(&text, "\n");
    tw_ir_dump(&text, variant);
    return text.data;
}

int rig_count(launch_rig *rig, ir_op op)
{
    const ir_function *variant = rig_variant(rig);
    int count = 0;
    IR_WALK(inst, &variant->body)
        count += inst->op == op;
    return count;
}

// Small numbers of either sign, which make good indices.
static void prepare_memory(launch_rig *rig, int32_t *memory, ir_memory *views)
{
    for (uint32_t i = 0; i < RIG_MEMORY / sizeof *memory; i++)
        memory[i] = (int32_t)(i * 2654435761U >> 28) - 1;
    const tw_signature *signature = signature_of(rig);
    for (size_t i = 0; i < signature->param_count; i++) {
        const tw_param *param = &signature->params[i];
        const tw_abi_view *view = slot_of(rig, param);
        if (!param->rank)
            continue;
        int64_t start = (int64_t)(view->address % BASE_ADDRESS);
        views[i] = (ir_memory){(char *)memory + start, 0, (int64_t)param->layout->size};
        bool is_empty = false;
        for (int d = 0; d < param->rank; d++) {
            int64_t reach = view->dims[d].stride * (view->dims[d].length - 1) * (int64_t)param->layout->align;
            *(reach < 0 ? &views[i].low : &views[i].high) += reach;
            is_empty |= view->dims[d].length == 0;
        }
        if (is_empty)
            views[i].low = views[i].high = 0;
        cr_assert(start + views[i].low >= 0 && start + views[i].high <= RIG_MEMORY, "%s does not fit", param->name);
    }
}

static bool same_run(ir_run a, ir_run b)
{
    return a.outcome == b.outcome && a.site == b.site && a.object == b.object && a.index == b.index &&
           a.length == b.length;
}

ir_run rig_compare(launch_rig *rig)
{
    static int32_t expected[RIG_MEMORY / sizeof(int32_t)], got[RIG_MEMORY / sizeof(int32_t)];
    ir_memory expected_views[TW_ABI_MAX_PARAMS], views[TW_ABI_MAX_PARAMS];
    prepare_memory(rig, expected, expected_views);
    prepare_memory(rig, got, views);
    const ir_function *variant = rig_variant(rig);
    int64_t size[3];
    for (int d = 0; d < 3; d++)
        size[d] = ((int64_t)rig->args[d] + variant->kernel.group[d] - 1) / variant->kernel.group[d] *
                  variant->kernel.group[d];
    ir_run first = {0};
    for (int64_t i = 0; i < size[0] * size[1] * size[2]; i++) {
        int64_t item[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
        ir_run literal = ir_run_item(rig->plan->info.literal, rig->args, expected_views, item);
        if (literal.outcome == RUN_TOO_LONG)
            return literal;
        ir_run optimised = ir_run_item(variant, rig->args, views, item);
        if (literal.outcome == RUN_STRAYED || !same_run(literal, optimised))
            cr_assert_fail("item %" PRId64 " has outcome %d at site %" PRIu64 ", index %" PRId64
                           "; optimised, %d at site %" PRIu64 ", index %" PRId64 "\n%s",
                           i, literal.outcome, literal.site, literal.index, optimised.outcome, optimised.site,
                           optimised.index, rig_dump(rig));
        if (first.outcome == RUN_ENDED)
            first = literal;
    }
    if (memcmp(expected, got, sizeof got) != 0)
        cr_assert_fail("the results differ\n%s", rig_dump(rig));
    return first;
}
