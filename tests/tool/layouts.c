#include "layouts.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stddef.h>

#define SCALAR_LAYOUT(KIND, T) \
    (&(const tw_layout){.kind = TW_LAYOUT_##KIND, .name = #T, .size = sizeof(T), .align = sizeof(T)})

const tw_layout *const boolean = SCALAR_LAYOUT(BOOL, _Bool);
const tw_layout *const i8 = SCALAR_LAYOUT(INT, int8_t), *const u8 = SCALAR_LAYOUT(UINT, uint8_t);
const tw_layout *const i16 = SCALAR_LAYOUT(INT, int16_t), *const i32 = SCALAR_LAYOUT(INT, int32_t);
const tw_layout *const i64 = SCALAR_LAYOUT(INT, int64_t), *const u64 = SCALAR_LAYOUT(UINT, uint64_t);
const tw_layout *const f32 = SCALAR_LAYOUT(FLOAT, float), *const f64 = SCALAR_LAYOUT(FLOAT, double);

const tw_layout *const sample = &(const tw_layout){
    .kind = TW_LAYOUT_STRUCT,
    .name = "struct sample",
    .size = sizeof(struct sample),
    .align = 4,
    .count = 3,
    .fields = (const tw_field[]){
        {.name = "tag", .layout = SCALAR_LAYOUT(INT, int8_t)},
        {.name = "weights",
         .offset = offsetof(struct sample, weights),
         .layout = &(const tw_layout){.kind = TW_LAYOUT_ARRAY,
                                      .name = "float[2]",
                                      .size = 8,
                                      .align = 4,
                                      .count = 2,
                                      .element = SCALAR_LAYOUT(FLOAT, float)}},
        {.name = "count", .layout = SCALAR_LAYOUT(INT, int16_t), .offset = offsetof(struct sample, count)},
    }};

const tw_layout *const flags =
    &(const tw_layout){.kind = TW_LAYOUT_STRUCT,
                       .name = "struct flags",
                       .size = sizeof(struct flags),
                       .align = 4,
                       .count = 2,
                       .fields = (const tw_field[]){
                           {.name = "low", .layout = SCALAR_LAYOUT(INT, int32_t), .bit_width = 3},
                           {.name = "high", .layout = SCALAR_LAYOUT(UINT, uint32_t), .bit_offset = 3, .bit_width = 11},
                       }};

typedef struct {
    tw_value (*read)(tw_arena *, const void *);
    const void *input;
    tw_problem problem;
} reading;

static void read_and_describe(tw_context *context, void *data)
{
    reading *r = data;
    tw_value value = r->read(context->arena, r->input);
    tw_text text = {.arena = context->arena};
    for (int d = 0; d < value.rank; d++)
        tw_text_format(&text, "%s%" PRId64, d ? "x" : "", value.shape[d]);
    tw_text_put(&text, ":");
    for (size_t i = 0; i < value.count; i++) {
        tw_text_put(&text, " ");
        tw_element_format(&text, tw_value_element(&value, i));
    }
    snprintf(r->problem.message, sizeof r->problem.message, "%s", text.data);
}

const char *outcome_of(tw_value (*read)(tw_arena *, const void *), const void *input)
{
    static reading r;
    r = (reading){.read = read, .input = input};
    tw_context *context = tw_context_new(&r.problem);
    cr_assert_not_null(context);
    tw_context_try(context, read_and_describe, &r, &r.problem);
    tw_context_free(context);
    return r.problem.message;
}
