#include "rig.h"

#include "element.h"
#include "support/embedded.h"
#include "value.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { GUARD = 16, FILLER = 0x5a };

extern const tw_embedded_file tw_embedded_functions[]; // device/span.h, then device/functions.c

tw_rig new_rig(tw_scope *scope, tw_subject subject)
{
    return (tw_rig){scope,           subject.accel,
                    subject.witness, tw_accel_stream(subject.accel),
                    subject.depth,   .interprets = strcmp(tw_accel_selector(subject.accel), "reference") == 0};
}

void fail_at(const tw_rig *d, const char *file, int line, const char *format, ...)
{
    char reason[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    tw_raise(tw_arena_context(d->scope->arena), TW_PROBLEM_ARGUMENT, "%s:%d: %s", basename(file), line, reason);
}

void *require_made(const tw_rig *d, void *handle)
{
    tw_require_handle(d->scope, handle);
    return handle;
}

void require_fault(const tw_rig *d, const char *file, int line, const char *words)
{
    tw_status status = tw_sync(d->q);
    if (status != TW_ERR_FAULT || !strstr(tw_last_error()->message, words))
        fail_at(d, file, line, "wanted a fault with \"%s\", got: %s", words,
                status ? tw_last_error()->message : "none");
}

// ---- Sizes and types ----

bool is_thorough(const tw_rig *d)
{
    return d->depth >= TW_DEPTH_THOROUGH;
}

int64_t real_size(const tw_rig *d, int64_t real, int64_t modest)
{
    return d->interprets ? modest : real;
}

int64_t large_size(const tw_rig *d, int64_t large, int64_t modest)
{
    return d->depth == TW_DEPTH_WIDE ? real_size(d, large, modest) : modest;
}

const int64_t *sizes_around(tw_rig *d, const int64_t *edges, size_t count)
{
    int64_t *sizes = d->sizes;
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

size_t scalar_count(const tw_rig *d, size_t usual)
{
    return !is_thorough(d) ? 1 : d->depth == TW_DEPTH_WIDE ? TW_COUNT(scalars) : usual;
}

uint64_t next_random(tw_rig *d, uint64_t limit)
{
    return tw_split_mix(&d->random) % limit;
}

// ---- Arrays ----

void *new_memory(const tw_rig *d, size_t size)
{
    void *memory = calloc(size + 1, 1);
    if (!memory)
        tw_raise(tw_arena_context(d->scope->arena), TW_PROBLEM_MEMORY, "out of host memory");
    return memory;
}

array new_array(tw_rig *d, tw_element element, int64_t count, layout how)
{
    int64_t inner = how == BACKWARD ? 2 * count : count, length = inner + 2 * GUARD;
    array a = {d, MADE(tw_buffer_new_shaped(d->accel, element, 1, &length)), .count = count};
    a.view = tw_view_slice(a.buffer, 0, GUARD, inner);
    if (how == BACKWARD)
        a.view = tw_view_step(a.view, 0, -2);
    if (how == TRANSPOSED)
        a.view = tw_view_transpose(tw_view_reshape(a.view, count / 2, 2), 0, 1);
    REQUIRE(tw_view_valid(a.view));
    a.image_size = (size_t)length * element.size;
    a.image = memset(new_memory(d, a.image_size), FILLER, a.image_size);
    upload(&a);
    return a;
}

void upload(const array *a)
{
    tw_require(a->d->scope, tw_write_bytes(a->d->q, a->buffer, a->image, a->image_size));
}

void download(array *a)
{
    tw_require(a->d->scope, tw_read_bytes(a->d->q, a->image, a->buffer, a->image_size));
}

void finish_at(array *a, const char *file, int line)
{
    const tw_rig *d = a->d;
    array got = *a;
    got.image = new_memory(d, a->image_size);
    download(&got);
    size_t size = a->view.element.size;
    if (memcmp(got.image, a->image, a->image_size) != 0) {
        int64_t i = 0;
        while (i < a->count && memcmp(at(&got, i), at(a, i), size) == 0)
            i++;
        if (i == a->count)
            fail_at(d, file, line, "memory beside a view of %" PRId64 " elements changed", a->count);
        fail_at(d, file, line, "element %" PRId64 " of %" PRId64 " of %s is %Lg, not %Lg", i, a->count,
                tw_element_phrase(a->view.element).text, get(&got, i), get(a, i));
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

array new_numbers(tw_rig *d, tw_element element, int64_t count, layout how, int64_t low, int64_t high)
{
    array a = new_array(d, element, count, how);
    for (int64_t i = 0; i < count; i++)
        set(&a, i, (long double)(low + (int64_t)next_random(d, (uint64_t)(high - low))));
    upload(&a);
    return a;
}

array new_keys(tw_rig *d, tw_element element, int64_t count, layout how)
{
    static const long double specials[] = {0.0L, -0.0L, NAN, -NAN, INFINITY, -INFINITY, 0x1p-140L, -0x1p-140L};
    array a = new_array(d, element, count, how);
    for (int64_t i = 0; i < count; i++) {
        uint64_t kind = next_random(d, 8),
                 bits = next_random(d, 1u << 31) << 33 ^ next_random(d, 1u << 31) << 2 ^ next_random(d, 4);
        bits = kind == 2 ? -(bits % 2) : bits;
        bits = element.kind == TW_ELEMENT_BOOL ? bits % 2 : bits;
        memcpy(at(&a, i), kind == 0 && i > 0 ? at(&a, (int64_t)next_random(d, (uint64_t)i)) : &bits, element.size);
        if (kind == 1 && element.kind == TW_ELEMENT_FLOAT)
            set(&a, i, specials[next_random(d, TW_COUNT(specials))]);
    }
    upload(&a);
    return a;
}

array new_spans(tw_rig *d, int64_t count, layout how, uint32_t hashes)
{
    array a = new_array(d, TW_ELEMENT(span), count, how);
    for (int32_t i = 0; i < count; i++)
        AT(span, a, i) = (span){i, i + 1, (uint32_t)next_random(d, hashes)};
    upload(&a);
    return a;
}

array new_runs(tw_rig *d, int64_t count, int64_t longest)
{
    array a = NEW_ARRAY(d, int32_t, count);
    for (int64_t i = 0, key = 0, left = 0; i < count; i++, left--) {
        if (left == 0) {
            left = 1 + (int64_t)next_random(d, (uint64_t)longest);
            key = (key + 1 + (int64_t)next_random(d, 2)) % 3;
        }
        AT(int32_t, a, i) = (int32_t)key - 1;
    }
    upload(&a);
    return a;
}

array new_offsets(tw_rig *d, int64_t segments, int64_t first, int64_t end)
{
    array a = NEW_ARRAY(d, int32_t, segments + 1);
    for (int64_t s = 0, offset = first; s <= segments; s++) {
        AT(int32_t, a, s) = (int32_t)(s == segments ? end : offset);
        if (s < segments && next_random(d, 5) > 0)
            offset += (int64_t)next_random(d, (uint64_t)((end - offset) * 2 / (segments - s + 1)) + 1);
    }
    upload(&a);
    return a;
}

array new_offsets_around(tw_rig *d, const int64_t *lengths, int64_t average, int64_t *count)
{
    enum { MARGIN = 3 };
    int64_t least = is_thorough(d) ? -1 : 1, full = 0, s = 0;
    *count = 2 * MARGIN;
    for (const int64_t *length = lengths; *length; length++)
        for (int64_t more = least; more <= 1; more++, full++)
            *count += *length + more;
    int64_t each = full ? *count / average / full + 1 : 0;
    array a = NEW_ARRAY(d, int32_t, full * each + 1);
    int32_t offset = MARGIN;
    for (const int64_t *length = lengths; *length; length++)
        for (int64_t more = least; more <= 1; offset += (int32_t)(*length + more++))
            for (int64_t k = 0; k < each; k++)
                AT(int32_t, a, s++) = offset;
    AT(int32_t, a, s) = offset;
    upload(&a);
    return a;
}

// ---- Functions ----

const span no_span = {-7, -7, 7};

tw_program *load_functions(const tw_rig *d)
{
    const char *source =
        tw_arena_format(d->scope->arena, "%s#line 1\n%s", tw_embedded_functions[0].text, tw_embedded_functions[1].text);
    return MADE(tw_program_compile(d->accel, "functions.c", source, TW_OPTIONS("-DSCALE=3", "-Dout=4")));
}

tw_op *span_operator(const tw_rig *d)
{
    tw_program *program = load_functions(d);
    tw_op *op = MADE(tw_op_new(program, "job", TW_STRUCT(no_span)));
    tw_release(program);
    return op;
}

tw_function *function_named(const tw_rig *d, const char *name)
{
    tw_program *program = load_functions(d);
    tw_function *function = MADE(tw_function_new(program, name));
    tw_release(program);
    return function;
}
