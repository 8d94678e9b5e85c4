// `twill explain`
#include "command.h"
#include "variant.h"

#include "compiler/explain.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// ---- Arguments and structs ----

typedef TW_LIST(const tw_layout *) layout_list;

static bool has_fields(const tw_layout *layout)
{
    return layout->kind == TW_LAYOUT_STRUCT || layout->kind == TW_LAYOUT_UNION;
}

static void collect_structs(tw_arena *arena, layout_list *list, const tw_layout *layout)
{
    while (layout->kind == TW_LAYOUT_ARRAY)
        layout = layout->element;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == layout)
            return;
    if (!has_fields(layout))
        return;
    TW_PUSH(arena, *list, layout);
    for (size_t i = 0; i < layout->count; i++)
        collect_structs(arena, list, layout->fields[i].layout);
}

static void print_padding(size_t from, size_t to)
{
    if (from < to)
        printf("    %6zu %6zu  (padding)\n", from, to - from);
}

static void print_struct(const tw_layout *layout)
{
    printf("\n  %s: %zu bytes, aligned to %zu\n    offset   size\n", layout->name, layout->size, layout->align);
    size_t end = 0;
    for (const tw_field *field = layout->fields; field < layout->fields + layout->count; field++) {
        size_t size = field->bit_width ? (field->bit_offset + field->bit_width + 7) / 8 : field->layout->size;
        print_padding(end, field->offset);
        printf("    %6zu %6zu  %s: %s", field->offset, size, field->name ? field->name : "(anonymous)",
               field->layout->name);
        if (field->bit_width)
            printf(", %u bits from bit %u", field->bit_width, field->bit_offset);
        putchar('\n');
        end = field->offset + size > end ? field->offset + size : end;
    }
    print_padding(end, layout->size);
}

static void print_argument(const tw_plan_info *plan, size_t index)
{
    static const char *const uses[] = {"unused", "read", "written", "read and written"};
    const tw_param *param = &plan->signature->params[index];
    size_t size = param->layout->size;
    if (param->rank)
        size = sizeof(tw_abi_view) + (size_t)param->rank * sizeof((tw_abi_view *)NULL)->dims[0];
    printf("    %6zu %6zu  %s: ", param->offset, size, param->name);
    if (param->rank)
        printf("%d-D view of %s, %s%s\n", param->rank, param->layout->name,
               uses[(plan->reads >> index & 1) | (plan->writes >> index & 1) << 1],
               plan->needs_dense >> index & 1 ? "; must be dense" : "");
    else
        printf("%s%s\n", param->layout->name, param->specialized ? ", specialised" : "");
}

static void print_layout(tw_arena *arena, const tw_plan_info *plan)
{
    const tw_signature *kernel = plan->signature;
    printf("kernel '%s' at %s:%" PRIu32 "\n", kernel->name, kernel->where.source->name, kernel->where.line);
    if (kernel->has_group)
        printf("  groups of %" PRIu32 " x %" PRIu32 " x %" PRIu32 " items, with %zu bytes of group memory\n",
               plan->group[0], plan->group[1], plan->group[2], plan->shared_size);
    printf("\n  arguments: a block of %zu bytes\n    offset   size\n", kernel->args_size);
    printf("    %6d %6zu  (the grid and the launch)\n", 0, sizeof(tw_abi_header));
    layout_list structs = {0};
    for (size_t i = 0; i < kernel->param_count; i++) {
        print_argument(plan, i);
        collect_structs(arena, &structs, kernel->params[i].layout);
    }
    for (size_t i = 0; i < structs.count; i++)
        print_struct(structs.items[i]);
}

// ---- Lines ----

static void print_source_line(tw_location where)
{
    const char *line = where.source->text, *end = line + where.source->size;
    for (int64_t number = 1; line < end && number < (int64_t)where.line - where.source->line_shift; line++)
        number += *line == '\n';
    while (line < end && (*line == ' ' || *line == '\t'))
        line++;
    int length = 0;
    while (line + length < end && line[length] != '\n' && line[length] != '\r')
        length++;
    printf("\n  %s:%" PRIu32 ": %.*s\n", where.source->name, where.line, length, line);
}

static void print_remark(const tw_remark *remark)
{
    static const char *const checks[] = {[TW_SITE_BOUNDS] = "bounds",
                                         [TW_SITE_ALIGN] = "alignment",
                                         [TW_SITE_DIVIDE] = "division by zero",
                                         [TW_SITE_ASSERT] = "assertion"};
    const char *name = remark->object ? remark->object : "(unnamed)";
    fputs("    ", stdout);
    switch (remark->kind) {
    case TW_REMARK_CHECK:
        if (remark->object)
            printf("check kept: %s of '%s'\n", checks[remark->check], name);
        else
            printf("check kept: %s\n", checks[remark->check]);
        break;
    case TW_REMARK_GATHER: printf("gather: neighbouring items read scattered places in '%s'\n", name); break;
    case TW_REMARK_SCATTER: printf("scatter: neighbouring items write scattered places in '%s'\n", name); break;
    case TW_REMARK_STRIDED:
        printf("strided: neighbouring items are %" PRId64 " bytes apart in '%s'\n", remark->stride, name);
        break;
    case TW_REMARK_ATOMIC: printf("atomic: items take turns at '%s'\n", name); break;
    case TW_REMARK_PRIVATE_MEMORY: printf("private memory: this index keeps '%s' out of registers\n", name); break;
    case TW_REMARK_DIVERGENT_BRANCH: puts("divergent branch: neighbouring items may take different sides"); break;
    case TW_REMARK_DIVERGENT_LOOP: puts("divergent loop: neighbouring items wait for the last of them to leave"); break;
    case TW_REMARK_DIVISION: puts("integer division: the divisor is not a constant"); break;
    case TW_REMARK_DOUBLE:
        puts("double: a float is computed on as a double; does a constant or call lack its f?");
        break;
    }
}

static void explain_variant(tw_scope *scope, const tw_request *request, tw_variant variant, size_t place)
{
    (void)request;
    tw_problem problem;
    tw_explanation *found = tw_plan_explain(variant.plan, variant.facts, &problem);
    tw_require_compiled(scope, found, &problem);
    tw_scope_own_with(scope, found, free);
    if (place > 1)
        putchar('\n');
    print_layout(scope->arena, tw_plan_describe(variant.plan));
    printf("\n  checks kept: %zu of %zu\n", found->checks_kept, found->checks);
    for (size_t i = 0; i < found->count; i++) {
        tw_location where = found->remarks[i].where;
        if (i == 0 || where.line != found->remarks[i - 1].where.line ||
            strcmp(where.source->name, found->remarks[i - 1].where.source->name) != 0)
            print_source_line(where);
        print_remark(&found->remarks[i]);
    }
}

static tw_exit explain(tw_scope *scope, const tw_request *request)
{
    tw_variants_visit(scope, request, explain_variant);
    return TW_EXIT_FINE;
}

const tw_command tw_explain_command = {
    .name = "explain",
    .summary = "show a kernel's layout, and what makes its lines slow",
    .usage = "Usage: twill explain FILE [KERNEL] [NAME=VALUE...] [OPTION...]\n\n"
             "Prints the layout of a kernel's arguments and structs, and for each line the checks that stay, the\n"
             "accesses that are not consecutive and the branches that diverge. It needs no device.\n"
             "It describes a typical launch; give NAME=VALUE for each specialised parameter. With --grid and a value\n"
             "for every parameter, as 'twill run' takes them, it describes exactly that launch.\n",
    .takes = TW_TAKES_LAUNCH | TW_TAKES_SOURCE,
    .needs_file = true,
    .run = explain,
};
