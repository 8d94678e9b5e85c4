// Makes a launch's inputs and compares its outputs, by the layouts that the compiler gives for the parameters.
#include "run.h"

#include "../../random.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Elements on each side of a view. So many keep it aligned for any vector.
enum { MARGIN = 64 };
// Inputs repeat after this prime number of elements, since drawing them all would cost more than running the kernel.
enum { PERIOD = 127 };

// ---- Inputs ----

static double random_real(uint64_t *random)
{
    static const double edges[] = {0.0, -0.0, 1e-41, 1e-310, 3e38, -1e30, 0x1p31, 0x1p32, -0x1p63, 0.5, INFINITY, NAN};
    return random_chance(random, 4) ? RANDOM_ITEM(random, edges) : random_between(random, -100000, 100000) / 997.0;
}

static uint64_t random_integer(uint64_t *random, size_t size)
{
    if (random_chance(random, 50))
        return (uint64_t)random_between(random, -4, 20);
    if (random_chance(random, 80))
        return random_bits(random);
    return ((uint64_t)1 << (8 * size - 1)) - random_below(random, 2);
}

static void fill(uint64_t *random, const tw_layout *layout, unsigned char *bytes)
{
    switch (layout->kind) {
    case TW_LAYOUT_BOOL: *bytes = random_chance(random, 50); break;
    case TW_LAYOUT_FLOAT: {
        double wide = random_real(random);
        float narrow = (float)wide;
        memcpy(bytes, layout->size == sizeof wide ? (void *)&wide : (void *)&narrow, layout->size);
        break;
    }
    case TW_LAYOUT_ARRAY:
        for (size_t i = 0; i < layout->count; i++)
            fill(random, layout->element, bytes + i * layout->element->size);
        break;
    case TW_LAYOUT_STRUCT:
        for (size_t i = 0; i < layout->size; i++)
            bytes[i] = (unsigned char)random_bits(random);
        for (const tw_field *field = layout->fields; field < layout->fields + layout->count; field++)
            if (!field->bit_width)
                fill(random, field->layout, bytes + field->offset);
        break;
    default: memcpy(bytes, &(uint64_t){random_integer(random, layout->size)}, layout->size);
    }
}

// The shape of a view before it is stepped through and transposed.
static void stored_shape(const tw_param *param, const gen_launch *launch, gen_param index, int64_t shape[2])
{
    const gen_argument *argument = &launch->arguments[index];
    bool is_array = param->kind == TW_PARAM_ARRAY, transposed = is_array && argument->transposed;
    shape[transposed] = is_array ? argument[-2].value : 1;
    shape[!transposed] = is_array ? argument[-1].value : argument->value;
    shape[1] *= abs(argument->step);
}

// The margins of an array are whole rows, so that it can be dense.
static void margins(const tw_param *param, const gen_argument *argument, int64_t before[2])
{
    bool is_array = param->kind == TW_PARAM_ARRAY;
    before[0] = is_array;
    before[1] = (is_array ? 0 : MARGIN) + argument->shift;
}

gen_outcome gen_inputs(tw_arena *arena, const tw_signature *kernel, const gen_launch *launch)
{
    gen_outcome inputs = {0};
    for (gen_param p = 0; p < P_COUNT; p++) {
        const tw_param *param = &kernel->params[p];
        gen_image *image = &inputs.images[p];
        int64_t shape[2] = {1, 1}, before[2] = {0, 0};
        if (param->rank) {
            stored_shape(param, launch, p, shape);
            margins(param, &launch->arguments[p], before);
        }
        for (int d = 0; d < 2; d++)
            image->shape[d] = shape[d] + 2 * before[d];
        size_t size = gen_image_size(image, param);
        image->bytes = tw_arena_alloc(arena, size, 1);
        if (!param->rank && (param->layout->kind == TW_LAYOUT_INT || param->layout->kind == TW_LAYOUT_UINT)) {
            memcpy(image->bytes, &launch->arguments[p].value, size);
            continue;
        }
        uint64_t random = launch->seed + p;
        size_t period = PERIOD * param->layout->size;
        for (size_t at = 0; at < size && at < period; at += param->layout->size)
            fill(&random, param->layout, image->bytes + at);
        for (size_t at = period; at < size; at += period)
            memcpy(image->bytes + at, image->bytes, size - at < period ? size - at : period);
    }
    return inputs;
}

tw_view gen_view_in(tw_buffer *whole, const tw_param *param, const gen_launch *launch, gen_param index)
{
    const gen_argument *argument = &launch->arguments[index];
    int64_t shape[2], before[2];
    stored_shape(param, launch, index, shape);
    margins(param, argument, before);
    tw_view view = tw_view_slice(tw_view_slice(whole, 0, before[0], shape[0]), 1, before[1], shape[1]);
    view = tw_view_step(view, 1, argument->step);
    if (param->kind != TW_PARAM_ARRAY)
        return tw_view_index(view, 0, 0);
    return argument->transposed ? tw_view_transpose(view, 0, 1) : view;
}

// ---- Outputs ----

static bool is_nan(const tw_layout *layout, const unsigned char *bytes)
{
    double wide = 0;
    float narrow = 0;
    memcpy(layout->size == sizeof wide ? (void *)&wide : (void *)&narrow, bytes, layout->size);
    return isnan(wide) || isnan(narrow);
}

static bool same_bits(const tw_field *field, const unsigned char *a, const unsigned char *b)
{
    for (unsigned bit = field->bit_offset; bit < field->bit_offset + field->bit_width; bit++)
        if ((a[bit / 8] ^ b[bit / 8]) >> bit % 8 & 1)
            return false;
    return true;
}

static bool same_value(const tw_layout *layout, const unsigned char *a, const unsigned char *b)
{
    if (memcmp(a, b, layout->size) == 0)
        return true;
    if (layout->kind != TW_LAYOUT_ARRAY && layout->kind != TW_LAYOUT_STRUCT)
        return layout->kind == TW_LAYOUT_FLOAT && is_nan(layout, a) && is_nan(layout, b);
    for (size_t i = 0; i < layout->count; i++) {
        tw_field part = layout->kind == TW_LAYOUT_STRUCT
                            ? layout->fields[i]
                            : (tw_field){.layout = layout->element, .offset = i * layout->element->size};
        const unsigned char *x = a + part.offset, *y = b + part.offset;
        if (part.bit_width ? !same_bits(&part, x, y) : !same_value(part.layout, x, y))
            return false;
    }
    return true;
}

static const char *hexadecimal(tw_arena *arena, const unsigned char *bytes, size_t size)
{
    tw_text text = {.arena = arena};
    while (size--)
        tw_text_format(&text, "%02x", bytes[size]);
    return text.data;
}

static const char *image_difference(tw_arena *arena, const tw_param *param, const tw_view *view,
                                    const gen_image *expected, const gen_image *actual)
{
    size_t size = param->layout->size;
    for (size_t at = 0; at < gen_image_size(expected, param); at += size)
        if (!same_value(param->layout, expected->bytes + at, actual->bytes + at))
            return tw_arena_format(arena, "%" PRId64 " elements past the start of '%s': 0x%s, but 0x%s on reference",
                                   ((int64_t)at - view->offset) / (int64_t)size, param->name,
                                   hexadecimal(arena, actual->bytes + at, size),
                                   hexadecimal(arena, expected->bytes + at, size));
    return NULL;
}

const char *gen_difference(tw_arena *arena, const tw_signature *kernel, const gen_outcome *expected,
                           const gen_outcome *actual)
{
    // With groups, any of the faulting items may be named.
    if (expected->status != actual->status ||
        (expected->status && !kernel->has_group && strcmp(expected->message, actual->message) != 0))
        return tw_arena_format(arena, "%s\nbut on reference: %s", actual->status ? actual->message : "no fault",
                               expected->status ? expected->message : "no fault");
    const char *difference = NULL;
    for (gen_param p = P_SUMS; p < P_COUNT && !expected->status && !difference; p++)
        difference =
            image_difference(arena, &kernel->params[p], &expected->views[p], &expected->images[p], &actual->images[p]);
    return difference;
}

const char *gen_describe_launch(tw_arena *arena, const tw_signature *kernel, const gen_launch *launch)
{
    tw_text text = {.arena = arena};
    tw_text_format(&text, "grid %" PRId64 ",%" PRId64 ",%" PRId64, launch->grid[0], launch->grid[1], launch->grid[2]);
    for (gen_param p = 0; p < P_COUNT; p++) {
        const tw_param *param = &kernel->params[p];
        const gen_argument *argument = &launch->arguments[p];
        if (p == P_SCALE || p == P_GIVEN)
            continue;
        tw_text_format(&text, " %s", param->name);
        if (param->kind != TW_PARAM_ARRAY)
            tw_text_format(&text, param->rank ? "[%" PRId64 "]" : "=%" PRId64, argument->value);
        if (param->rank && (argument->step != 1 || argument->shift))
            tw_text_format(&text, "(step %d, shift %d)", argument->step, argument->shift);
        if (param->kind == TW_PARAM_ARRAY && argument->transposed)
            tw_text_put(&text, "(transposed)");
    }
    tw_text_put(&text, launch->aliased ? "; alias is out" : "");
    return text.data;
}
