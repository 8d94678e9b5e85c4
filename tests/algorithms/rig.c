#include "rig.h"

#include "accel.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { GUARD = 16, FILLER = 0x5a };

static void refuse_finding(void *context, const tw_finding *finding)
{
    (void)context;
    cr_expect_neq(finding->kind, TW_FINDING_RACE, "%s", finding->message);
}

void as_gpu(bool has_progress, void (*body)(device *))
{
    device d = {.accel = MADE(tw_accel_open("reference"))};
    d.q = tw_accel_stream(d.accel);
    OK(tw_accel_info(d.accel, &d.info));
    tw_device_traits *traits = &d.accel->traits;
    traits->is_gpu = true;
    traits->compute_units = 1;
    traits->forward_progress = traits->target.has_warps = has_progress;
    traits->max_shared_size = has_progress ? 48 << 10 : 32 << 10;
    if (!has_progress)
        OK(tw_stream_examine(d.q, (tw_finding_sink){refuse_finding, NULL}));
    body(&d);
    tw_release(d.accel);
    if (d.unfit)
        cr_skip_test("%s", d.unfit);
}

bool is_wide(void)
{
    return getenv("TWILL_TEST_WIDE") != NULL;
}

bool is_thorough(const device *d)
{
    return strcmp(d->info.backend, "opencl") != 0 || (is_wide() && d->info.is_gpu);
}

int64_t large_size(const device *d, int64_t large, int64_t modest)
{
    return is_wide() && is_thorough(d) && !interprets(d) ? large : modest;
}

const int64_t *sizes_around(const device *d, const int64_t *edges, size_t count)
{
    static int64_t sizes[64];
    size_t used = 0;
    for (int64_t n = 0; n < 3 && is_thorough(d); n++)
        sizes[used++] = n;
    for (size_t i = 0; i < count && is_thorough(d); i++)
        for (int64_t n = edges[i] - 1; n <= edges[i] + (i + 1 < count); n++)
            sizes[used++] = n;
    sizes[used++] = edges[count - 1] + 1;
    sizes[used] = -1;
    return sizes;
}

const tw_element scalars[] = {
    {TW_ELEMENT_FLOAT, 4, 4}, {TW_ELEMENT_INT, 8, 8},  {TW_ELEMENT_UINT, 1, 1}, {TW_ELEMENT_INT, 4, 4},
    {TW_ELEMENT_FLOAT, 8, 8}, {TW_ELEMENT_INT, 2, 2},  {TW_ELEMENT_UINT, 4, 4}, {TW_ELEMENT_BOOL, 1, 1},
    {TW_ELEMENT_INT, 1, 1},   {TW_ELEMENT_UINT, 2, 2}, {TW_ELEMENT_UINT, 8, 8},
};

size_t scalar_count(const device *d, size_t usual)
{
    return !is_thorough(d) ? 1 : is_wide() ? LENGTH(scalars) : usual;
}

uint64_t next_random(uint64_t limit)
{
    static uint64_t state = 1;
    return random_below(&state, limit);
}

// ---- Arrays ----

array new_array(device *d, tw_element element, int64_t count, layout how)
{
    int64_t inner = how == BACKWARD ? 2 * count : count, length = inner + 2 * GUARD;
    array a = {d, MADE(tw_buffer_new_shaped(d->accel, element, 1, &length)), .count = count};
    a.view = tw_view_slice(a.buffer, 0, GUARD, inner);
    if (how == BACKWARD)
        a.view = tw_view_step(a.view, 0, -2);
    if (how == TRANSPOSED)
        a.view = tw_view_transpose(tw_view_reshape(a.view, count / 2, 2), 0, 1);
    cr_assert(tw_view_valid(a.view));
    a.image_size = (size_t)length * element.size;
    a.image = memset(MADE(malloc(a.image_size)), FILLER, a.image_size);
    send(&a);
    return a;
}

void send(const array *a)
{
    OK(tw_write_bytes(a->d->q, a->buffer, a->image, a->image_size));
}

void fetch(array *a)
{
    OK(tw_read_bytes(a->d->q, a->image, a->buffer, a->image_size));
}

void finish_at(array *a, int line)
{
    array got = *a;
    got.image = MADE(malloc(a->image_size));
    fetch(&got);
    size_t size = a->view.element.size;
    if (memcmp(got.image, a->image, a->image_size) != 0) {
        int64_t i = 0;
        while (i < a->count && memcmp(at(&got, i), at(a, i), size) == 0)
            i++;
        cr_assert_lt(i, a->count, "line %d on %s: memory beside the view changed", line, a->d->info.selector);
        cr_assert_fail("line %d on %s: element %" PRId64 " of %" PRId64 " (kind %d, size %zu) is %Lg, not %Lg", line,
                       a->d->info.selector, i, a->count, a->view.element.kind, size, get(&got, i), get(a, i));
    }
    free(got.image);
    free(a->image);
    tw_release(a->buffer);
}

void *at(const array *a, int64_t i)
{
    const tw_view *view = &a->view;
    if (view->rank == 1)
        return a->image + view->offset + i * view->strides[0];
    return a->image + view->offset + i / view->shape[1] * view->strides[0] + i % view->shape[1] * view->strides[1];
}

long double get(const array *a, int64_t i)
{
    tw_element element = a->view.element;
    if (element.kind == TW_ELEMENT_FLOAT)
        return element.size == sizeof(float) ? AT(float, *a, i) : AT(double, *a, i);
    if (element.kind == TW_ELEMENT_STRUCT)
        return AT(int32_t, *a, i);
    uint64_t bits = 0;
    memcpy(&bits, at(a, i), element.size);
    size_t unused = 64 - 8 * element.size;
    return element.kind == TW_ELEMENT_INT ? (long double)((int64_t)(bits << unused) >> unused) : (long double)bits;
}

void set(array *a, int64_t i, long double value)
{
    tw_element element = a->view.element;
    if (element.kind == TW_ELEMENT_FLOAT && element.size == sizeof(float)) {
        AT(float, *a, i) = (float)value;
    } else if (element.kind == TW_ELEMENT_FLOAT) {
        AT(double, *a, i) = (double)value;
    } else {
        uint64_t bits = element.kind == TW_ELEMENT_BOOL ? value != 0
                        : value < 0                     ? (uint64_t)(int64_t)value
                                                        : (uint64_t)value;
        memcpy(at(a, i), &bits, element.size);
    }
}

array new_numbers(device *d, tw_element element, int64_t count, layout how, int64_t low, int64_t high)
{
    array a = new_array(d, element, count, how);
    for (int64_t i = 0; i < count; i++)
        set(&a, i, (long double)(low + (int64_t)next_random((uint64_t)(high - low))));
    send(&a);
    return a;
}

array new_keys(device *d, tw_element element, int64_t count, layout how)
{
    static const long double specials[] = {0.0L, -0.0L, NAN, -NAN, INFINITY, -INFINITY, 0x1p-140L, -0x1p-140L};
    array a = new_array(d, element, count, how);
    for (int64_t i = 0; i < count; i++) {
        uint64_t kind = next_random(8),
                 bits = next_random(1u << 31) << 33 ^ next_random(1u << 31) << 2 ^ next_random(4);
        bits = kind == 2 ? -(bits % 2) : bits;
        bits = element.kind == TW_ELEMENT_BOOL ? bits % 2 : bits;
        memcpy(at(&a, i), kind == 0 && i > 0 ? at(&a, (int64_t)next_random((uint64_t)i)) : &bits, element.size);
        if (kind == 1 && element.kind == TW_ELEMENT_FLOAT)
            set(&a, i, specials[next_random(LENGTH(specials))]);
    }
    send(&a);
    return a;
}

array new_spans(device *d, int64_t count, layout how, uint32_t hashes)
{
    array a = new_array(d, TW_ELEMENT(span), count, how);
    for (int32_t i = 0; i < count; i++)
        AT(span, a, i) = (span){i, i + 1, (uint32_t)next_random(hashes)};
    send(&a);
    return a;
}

array new_runs(device *d, int64_t count, int64_t longest)
{
    array a = NEW_ARRAY(d, int32_t, count);
    for (int64_t i = 0, key = 0, left = 0; i < count; i++, left--) {
        if (left == 0) {
            left = 1 + (int64_t)next_random((uint64_t)longest);
            key = (key + 1 + (int64_t)next_random(2)) % 3;
        }
        AT(int32_t, a, i) = (int32_t)key - 1;
    }
    send(&a);
    return a;
}

array new_offsets(device *d, int64_t segments, int64_t first, int64_t end)
{
    array a = NEW_ARRAY(d, int32_t, segments + 1);
    for (int64_t s = 0, offset = first; s <= segments; s++) {
        AT(int32_t, a, s) = (int32_t)(s == segments ? end : offset);
        if (s < segments && next_random(5) > 0)
            offset += (int64_t)next_random((uint64_t)((end - offset) * 2 / (segments - s + 1)) + 1);
    }
    send(&a);
    return a;
}

// ---- Functions ----

const span no_span = {-7, -7, 7};

tw_program *load_functions(const device *d)
{
    return load(d->accel, "functions.c", TW_OPTIONS("-DSCALE=3", "-Dout=4"));
}

tw_op *span_operator(const device *d)
{
    tw_program *program = load_functions(d);
    tw_op *op = MADE(tw_op_new(program, "job", TW_STRUCT(no_span)));
    tw_release(program);
    return op;
}

tw_function *function_named(const device *d, const char *name)
{
    tw_program *program = load_functions(d);
    tw_function *function = MADE(tw_function_new(program, name));
    tw_release(program);
    return function;
}
