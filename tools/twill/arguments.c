#include "arguments.h"

#include "file.h"
#include "npy.h"

#include <inttypes.h>
#include <string.h>

const tw_signature *tw_kernel_choose(tw_arena *arena, const tw_unit *unit, const tw_request *request)
{
    size_t count = tw_unit_kernel_count(unit);
    tw_strings names = {0};
    for (size_t i = 0; i < count; i++) {
        const tw_signature *kernel = tw_unit_kernel(unit, i);
        if (request->kernel ? strcmp(kernel->name, request->kernel) == 0 : count == 1)
            return kernel;
        TW_PUSH(arena, names, kernel->name);
    }
    if (!count)
        TW_REFUSE(arena, "%s has no TW_KERNEL function", request->file);
    const char *list = tw_strings_join(arena, &names, ", ");
    if (request->kernel)
        TW_REFUSE(arena, "%s has no kernel '%.60s'; it has %s", request->file, request->kernel, list);
    TW_REFUSE(arena, "%s has %zu kernels, so name one after the file: %s", request->file, count, list);
}

static tw_argument *lookup(tw_arguments *arguments, const char *name)
{
    for (size_t i = 0; i < arguments->kernel->param_count; i++)
        if (strcmp(arguments->kernel->params[i].name, name) == 0)
            return &arguments->items[i];
    return NULL;
}

tw_argument *tw_arguments_find(tw_arena *arena, tw_arguments *arguments, const char *name)
{
    tw_argument *argument = lookup(arguments, name);
    if (argument)
        return argument;
    tw_strings names = {0};
    for (size_t i = 0; i < arguments->kernel->param_count; i++)
        TW_PUSH(arena, names, arguments->kernel->params[i].name);
    TW_REFUSE(arena, "'%s' has no parameter '%.60s'; it takes (%s)", arguments->kernel->name, name,
              tw_strings_join(arena, &names, ", "));
}

// ---- One value ----

typedef struct {
    tw_arguments *arguments;
    tw_argument *argument;
    const char *text;
    tw_arena *arena;
} reading;

// The argument that a VALUE of the form OTHER or OTHER[START:END] names, if it is of that form.
static const tw_argument *sliced_argument(const reading *r)
{
    const tw_argument *whole = lookup(r->arguments, tw_arena_copy(r->arena, r->text, strcspn(r->text, "[")));
    return whole && whole->param->rank && r->argument->param->rank ? whole : NULL;
}

static void read_slice(const reading *r, const tw_argument *whole)
{
    if (whole->given != TW_GIVEN_VALUE)
        TW_REFUSE(r->arena, "give '%s' an array before naming it", whole->param->name);
    int64_t range[2] = {0, whole->value.shape[0]};
    const char *open = strchr(r->text, '[');
    if (open) {
        size_t length = strcspn(open + 1, "]");
        if (tw_integers_parse(tw_arena_copy(r->arena, open + 1, length), ':', range, 2) != 2 ||
            strcmp(open + 1 + length, "]") != 0)
            TW_REFUSE(r->arena, "'%.40s' is not a slice, such as %s[1:4]", r->text, whole->param->name);
    }
    if (range[0] < 0 || range[0] > range[1] || range[1] > whole->value.shape[0])
        TW_REFUSE(r->arena, "%.40s is not within its length, %" PRId64, r->text, whole->value.shape[0]);

    tw_value slice = whole->value;
    if (slice.count)
        slice.data += tw_value_size(&slice) / (size_t)slice.shape[0] * (size_t)range[0];
    slice.shape[0] = range[1] - range[0];
    tw_value_measure(tw_arena_context(r->arena), &slice);
    *r->argument = (tw_argument){r->argument->param, TW_GIVEN_SLICE, slice, whole, range[0]};
}

static void read_value(const reading *r)
{
    static const tw_layout bytes = {.kind = TW_LAYOUT_UINT, .name = "uint8_t", .size = 1, .align = 1};
    const tw_param *param = r->argument->param;
    const tw_layout *layout = param->layout->kind == TW_LAYOUT_VOID ? &bytes : param->layout;
    tw_value value;
    if (*r->text == '@') {
        tw_text file = tw_file_read(r->arena, r->text + 1);
        value = tw_npy_decode(r->arena, layout, (unsigned char *)file.data, file.length);
    } else {
        value = tw_value_parse(r->arena, layout, r->text);
    }
    if (param->rank && !value.rank)
        TW_REFUSE(r->arena, "wanted an array of %s, such as [1,2,3] or zeros:N, and got one value", layout->name);
    if (!param->rank && value.rank)
        TW_REFUSE(r->arena, "wanted one %s, and got an array", layout->name);
    if (!param->rank)
        memcpy(r->arguments->block + param->offset, value.data, layout->size);
    *r->argument = (tw_argument){.param = param, .given = TW_GIVEN_VALUE, .value = value};
}

static void read_argument(tw_context *context, void *data)
{
    (void)context;
    const reading *r = data;
    if (r->argument->given)
        TW_REFUSE(r->arena, "it is given twice");
    const tw_argument *whole = sliced_argument(r);
    if (whole)
        read_slice(r, whole);
    else if (r->argument->param->rank && strcmp(r->text, "none") == 0)
        r->argument->given = TW_GIVEN_NONE;
    else
        read_value(r);
}

static void read_setting(tw_arena *arena, tw_arguments *arguments, const char *setting)
{
    tw_argument *argument = tw_arguments_find(arena, arguments, tw_setting_name(arena, setting));
    reading r = {arguments, argument, tw_setting_value(setting), arena};
    tw_problem problem;
    if (tw_context_try(tw_arena_context(arena), read_argument, &r, &problem))
        return;
    const char *file = *r.text == '@' ? tw_arena_format(arena, " (%s)", r.text + 1) : "";
    TW_REFUSE(arena, "argument %td '%s' of '%s'%s: %s", argument - arguments->items + 1, argument->param->name,
              arguments->kernel->name, file,
              problem.kind == TW_PROBLEM_MEMORY ? "it does not fit in the host's memory" : problem.message);
}

// ---- Extents that were left out ----

// The extent's value when the parameter is `candidate`, or -1.
static int64_t extent_at(const tw_extent *extent, tw_scalar parameter, const unsigned char *block, int64_t candidate)
{
    tw_scalar_store(parameter, (uint64_t)candidate);
    int64_t value;
    return tw_scalar_load(parameter) == (uint64_t)candidate && tw_extent_value(extent, block, &value) ? value : -1;
}

// Looks for the one value of `parameter` that makes `extent` equal `length`, and leaves it there. It finds any for
// which the extent grows with the parameter, as n, n + 1 and 2 * n do.
static bool solve_extent(const tw_extent *extent, tw_scalar parameter, const unsigned char *block, int64_t length)
{
    int64_t below = -1; // the greatest candidate whose extent is known to be too small
    for (int64_t step = 1; step && step >> TW_ABI_ADDRESS_SHIFT == 0;) {
        int64_t value = extent_at(extent, parameter, block, below + step);
        bool too_small = value < length && (value >= 0 || extent_at(extent, parameter, block, below) < 0);
        below += too_small ? step : 0;
        step = too_small ? 2 * step : step / 2;
    }
    return extent_at(extent, parameter, block, below + 2) != length &&
           extent_at(extent, parameter, block, below + 1) == length;
}

static uint32_t missing_params(const tw_arguments *arguments)
{
    uint32_t missing = 0;
    for (size_t i = 0; i < arguments->kernel->param_count; i++)
        missing |= (uint32_t)!arguments->items[i].given << i;
    return missing;
}

static bool infer_from_extent(tw_arguments *arguments, const tw_extent *extent, int64_t length)
{
    uint32_t unknown = extent ? tw_extent_params(extent) & missing_params(arguments) : 0;
    if (__builtin_popcount(unknown) != 1)
        return false;
    tw_argument *argument = &arguments->items[__builtin_ctz(unknown)];
    const tw_layout *layout = argument->param->layout;
    tw_value value = {.layout = layout, .count = 1, .data = arguments->block + argument->param->offset};
    if (argument->param->rank || (layout->kind != TW_LAYOUT_INT && layout->kind != TW_LAYOUT_UINT) ||
        !solve_extent(extent, tw_value_element(&value, 0), arguments->block, length))
        return false;
    argument->given = TW_GIVEN_VALUE;
    argument->value = value;
    return true;
}

static bool infer_one_extent(tw_arena *arena, tw_arguments *arguments)
{
    for (size_t i = 0; i < arguments->kernel->param_count; i++) {
        const tw_argument *array = &arguments->items[i];
        if (array->param->kind != TW_PARAM_ARRAY || !array->value.rank)
            continue;
        if (array->value.rank != array->param->rank)
            TW_REFUSE(arena, "argument %zu '%s' of '%s' wants an array of rank %d, got one of rank %d", i + 1,
                      array->param->name, arguments->kernel->name, array->param->rank, array->value.rank);
        for (int d = 0; d < array->param->rank; d++)
            if (infer_from_extent(arguments, array->param->extents[d], array->value.shape[d]))
                return true;
    }
    return false;
}

tw_arguments *tw_arguments_read(tw_arena *arena, const tw_signature *kernel, const tw_request *request)
{
    tw_arguments *arguments = TW_NEW(arena, tw_arguments);
    arguments->kernel = kernel;
    arguments->block = tw_arena_alloc(arena, 1, kernel->args_size);
    for (size_t i = 0; i < kernel->param_count; i++)
        arguments->items[i].param = &kernel->params[i];
    for (size_t i = 0; i < request->values.count; i++)
        read_setting(arena, arguments, request->values.items[i]);
    while (infer_one_extent(arena, arguments))
        continue;
    return arguments;
}

void tw_arguments_require(tw_arena *arena, const tw_arguments *arguments, bool specialized_only)
{
    tw_strings missing = {0};
    for (size_t i = 0; i < arguments->kernel->param_count; i++) {
        const tw_param *param = arguments->items[i].param;
        if (!arguments->items[i].given && (param->specialized || !specialized_only))
            TW_PUSH(arena, missing, tw_arena_format(arena, "'%s'", param->name));
    }
    if (missing.count)
        TW_REFUSE(arena, "kernel '%s' has no value for %s%s: give NAME=VALUE", arguments->kernel->name,
                  specialized_only ? "the specialised " : "", tw_strings_join(arena, &missing, ", "));
}
