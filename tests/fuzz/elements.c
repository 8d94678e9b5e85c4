#include "elements.h"

#include "npy.h"

#include <string.h>

static const char types[] =
    "#include <twill/kernel.h>\n"
    "struct padded { char tag; float weights[2]; short count; };\n"
    "struct bits { int low : 3; unsigned : 2, high : 11; _Bool on : 1; long wide : 64; };\n"
    "union either { short half; double whole; };\n"
    "struct nested { struct padded pair[2]; struct { _Bool on; }; char cells[2][2]; };\n"
    "struct __attribute__((packed)) tight { char tag; double value; union either rest; };\n"
    "TW_KERNEL void k(int *a, float *b, double *c, _Bool *d, int8_t *e, uint8_t *f, short *g, long *h, uint64_t *i,\n"
    "    struct padded *j, struct bits *k, union either *l, struct nested *m, struct tight *n) {}\n";

const tw_layout *fuzz_take_layout(tw_context *context, fuzz_input *input)
{
    static tw_unit *unit;
    tw_problem problem;
    if (!unit)
        unit = tw_unit_new(&(tw_unit_input){.name = "types.c", .source = types, .source_size = sizeof types - 1},
                           &problem);
    fuzz_require(unit, problem.message);
    if (!input->size)
        tw_raise(context, TW_PROBLEM_ARGUMENT, "the input is empty");
    const tw_signature *kernel = tw_unit_kernel(unit, 0);
    input->size--;
    // So the letter of a parameter chooses its type.
    return kernel->params[(uint8_t)(*input->data++ - 'a') % kernel->param_count].layout;
}

static const char *element_text(tw_arena *arena, const tw_value *value, size_t index)
{
    tw_text text = {.arena = arena};
    tw_element_format(&text, tw_value_element(value, index));
    return text.data;
}

static tw_value saved_and_loaded(tw_arena *arena, const tw_value *value)
{
    tw_text file = tw_npy_header(arena, value);
    tw_text_append(&file, (const char *)value->data, tw_value_size(value));
    return tw_npy_decode(arena, value->layout, (unsigned char *)file.data, file.length);
}

static void make_round_trips(tw_context *context, void *data)
{
    const tw_value *value = data;
    tw_arena *arena = context->arena;
    tw_value loaded = saved_and_loaded(arena, value);
    fuzz_require(loaded.rank == value->rank &&
                     memcmp(loaded.shape, value->shape, (size_t)value->rank * sizeof *value->shape) == 0,
                 "a shape changed in a file");
    if (!value->count)
        return;
    const char *last = element_text(arena, value, value->count - 1);
    tw_value parsed = tw_value_parse(arena, value->layout, last);
    fuzz_require(strcmp(last, element_text(arena, &loaded, value->count - 1)) == 0, "an element changed in a file");
    fuzz_require(strcmp(last, element_text(arena, &parsed, 0)) == 0, "an element changed as text");
}

void fuzz_round_trips(tw_context *context, const tw_value *value)
{
    tw_problem problem;
    tw_context_try(context, make_round_trips, (void *)value, &problem);
    fuzz_require(problem.kind == TW_PROBLEM_NONE || problem.kind == TW_PROBLEM_MEMORY, problem.message);
}
