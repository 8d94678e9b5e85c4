// Buffers and the arithmetic of views, which is the same on every backend.
#include "fixture.h"

#include "kernels/types.h"

#include <sys/mman.h>
#include <unistd.h>

HOST_TEST(views, select_the_elements_that_they_say)
{
    tw_buffer *buffer = counting(d->accel, 12);
    tw_view table = tw_view_reshape(buffer, 3, 4);
    cr_assert(tw_view_rank(table) == 2 && tw_view_dim(table, 1) == 4 && tw_view_count(buffer) == 12);
    HOLDS(d->q, tw_view_slice(table, 1, 1, 2), 1, 2, 5, 6, 9, 10);
    HOLDS(d->q, tw_view_step(buffer, 0, 5), 0, 5, 10);
    HOLDS(d->q, tw_view_step(buffer, 0, -5), 11, 6, 1);
    HOLDS(d->q, tw_view_step(buffer, 0, INT64_MIN), 11);
    HOLDS(d->q, tw_view_step(buffer, 0, INT64_MAX), 0);
    HOLDS(d->q, tw_view_index(table, 1, 2), 2, 6, 10);
    HOLDS(d->q, tw_view_index(tw_view_index(table, 0, 2), 0, 1), 9);
    HOLDS(d->q, tw_view_slice(tw_view_transpose(table, 0, 1), 0, 2, 2), 2, 6, 10, 3, 7, 11);
    HOLDS(d->q, tw_view_reshape(tw_view_step(table, 1, 2), 2, 1, 3), 0, 2, 4, 6, 8, 10);
    HOLDS(d->q, tw_view_index(tw_view_reshape(tw_view_step(table, 0, -2), 2, 2, 2), 1, 1), 10, 11, 2, 3);
    cr_assert_eq(tw_view_count(tw_view_step(tw_view_slice(buffer, 0, 12, 0), 0, -1)), 0);

    tw_view bytes = tw_view_cast(tw_view_of(table), uint8_t);
    cr_assert(tw_view_dim(bytes, 0) == 3 && tw_view_dim(bytes, 1) == 16);
    HOLDS(d->q, tw_view_cast(tw_view_slice(bytes, 1, 4, 4), int32_t), 1, 5, 9);
    HOLDS(d->q, tw_view_cast(tw_view_cast(tw_view_step(buffer, 0, 6), float), int32_t), 0, 6);
    cr_assert_eq(tw_view_count(tw_view_cast(buffer, struct body)), 4);
    tw_release(buffer);
}

HOST_TEST(views, that_make_no_sense_are_refused)
{
    tw_buffer *buffer = counting(d->accel, 12);
    tw_view table = tw_view_reshape(buffer, 3, 4);
    NO_VIEW(tw_view_slice(table, 2, 0, 1), "has no dimension 2");
    NO_VIEW(tw_view_slice(table, 0, 2, 2), "2 elements from 2 do not lie within dimension 0, of length 3");
    NO_VIEW(tw_view_slice(table, 0, -1, 1), "do not lie within");
    NO_VIEW(tw_view_slice(table, 0, 1, INT64_MAX), "do not lie within");
    NO_VIEW(tw_view_step(table, 0, 0), "the step is 0");
    NO_VIEW(tw_view_index(table, 1, 4), "index 4 is out of bounds for dimension 1");
    NO_VIEW(tw_view_transpose(table, 0, -1), "has no dimension -1");
    NO_VIEW(tw_view_reshape(table, 5, 2), "the shape [5][2] has 10 elements, but the view has 12");
    NO_VIEW(tw_view_reshape(tw_view_transpose(table, 0, 1), 12), "without a copy");
    NO_VIEW(tw_view_reshape(tw_view_slice(table, 1, 0, 2), 2, 3), "without a copy");
    NO_VIEW(tw_view_cast(tw_view_step(buffer, 0, 2), uint8_t), "needs a dense last dimension");
    NO_VIEW(tw_view_cast(tw_view_slice(buffer, 0, 0, 3), double), "no whole number of double");
    NO_VIEW(tw_view_cast(tw_view_slice(buffer, 0, 1, 2), double), "misaligned for double");
    NO_VIEW(tw_view_step(tw_view_step(table, 0, 0), 0, 1), "the latest failure was: tw_view_step: the step is 0");
    NO_VIEW(tw_view_slice(TW_NONE, 0, 0, 0), "TW_NONE");
    cr_assert(tw_view_dim(table, 2) == -1 && tw_view_rank((tw_view){0}) == -1);
    tw_release(buffer);
}

HOST_TEST(views, of_a_released_buffer_are_refused_when_its_slot_is_used_again)
{
    tw_buffer *old = counting(d->accel, 4);
    tw_view view = tw_view_of(old);
    tw_release(old);
    tw_buffer *fresh = counting(d->accel, 4);
    REFUSED(tw_fill(d->q, view, 9), "has been released");
    REFUSED(tw_fill(d->q, old, 9), "has been released");
    NO_VIEW(tw_view_slice(view, 0, 0, 1), "has been released");
    tw_release(old);
    HOLDS(d->q, fresh, 0, 1, 2, 3);
    tw_release(fresh);
}

HOST_TEST(buffers, of_impossible_shapes_are_refused)
{
    NOT_MADE(tw_buffer_new(d->accel, float, 4, -1), TW_ERR_ARGUMENT, "[4][-1] has a negative length");
    NOT_MADE(tw_buffer_new(d->accel, char, 1, 1, 1, 1, 1, 1, 1), TW_ERR_ARGUMENT, "the rank must be 1 to 6, not 7");
    NOT_MADE(tw_buffer_new(d->accel, char, 1LL << 32, 1LL << 32), TW_ERR_ARGUMENT, "overflows");
    NOT_MADE(tw_buffer_new(d->accel, double, 1LL << 61), TW_ERR_ARGUMENT, "overflows");
    NOT_MADE(tw_buffer_new(d->accel, char, 1LL << 50), TW_ERR_MEMORY, "1125899906842624 bytes");
    NOT_MADE(tw_buffer_new_shaped(d->accel, (tw_element){TW_ELEMENT_INT, 3, 3}, 1, &(int64_t){1}), TW_ERR_ARGUMENT,
             "no C type");
}

HOST_TEST(buffers, wrap_the_callers_array)
{
    int32_t array[2][3] = {{1, 2, 3}, {4, 5, 6}};
    tw_buffer *wrapped = MADE(tw_buffer_wrap(d->accel, array, int32_t, 2, 3));
    tw_buffer *tail = MADE(tw_buffer_wrap(d->accel, &array[0][1], int32_t, 5));
    OK(tw_copy(d->q, tail, tw_view_slice(tw_view_reshape(wrapped, 6), 0, 0, 5)));
    OK(tw_fill(d->q, tw_view_index(wrapped, 1, 0), -1));
    tw_release(wrapped);
    tw_release(tail);
    cr_assert_arr_eq(array, ((int32_t[]){-1, 1, 2, -1, 4, 5}), sizeof array);
    NOT_MADE(tw_buffer_wrap(d->accel, (char *)array + 1, int32_t, 1), TW_ERR_ARGUMENT, "not aligned to 4 bytes");
    NOT_MADE(tw_buffer_wrap(d->accel, NULL, int32_t, 1), TW_ERR_ARGUMENT, "the memory is NULL");
}

enum { END_ITEMS = 96 };

static void read_ends(tw_accel *accel, uint8_t *memory, int64_t size, uint32_t *sums)
{
    tw_program *program = load(accel, "ends.c", NULL);
    tw_buffer *words = MADE(tw_buffer_wrap(accel, memory, uint32_t, size / 4));
    tw_buffer *bytes = MADE(tw_buffer_wrap(accel, memory, uint8_t, size));
    tw_buffer *out = MADE(tw_buffer_wrap(accel, sums, uint32_t, END_ITEMS));
    tw_stream *q = tw_accel_stream(accel);
    OK(tw_launch(q, tw_program_kernel(program, "ends"), TW_GRID(END_ITEMS), 3, (int)size / 4, (int)size, words, bytes,
                 out));
    OK(tw_sync(q));
    void *handles[] = {words, bytes, out, program};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}

static void buffers_may_lie_between_unreadable_pages(device *d)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *memory = pages + page;
    cr_assert(pages != MAP_FAILED && mprotect(memory, page, PROT_READ | PROT_WRITE) == 0);
    uint64_t seed = 1;
    for (size_t i = 0; i < page; i++)
        memory[i] = (uint8_t)random_bits(&seed);
    tw_accel *reference = MADE(tw_accel_open("reference"));
    for (size_t skipped = 0; skipped <= 4; skipped += 4) {
        uint32_t got[END_ITEMS], expected[END_ITEMS];
        read_ends(d->accel, memory + skipped, (int64_t)(page - skipped), got);
        read_ends(reference, memory + skipped, (int64_t)(page - skipped), expected);
        cr_assert_arr_eq(got, expected, sizeof got);
    }
    tw_release(reference);
    munmap(pages, 3 * page);
}
TEST_ON(cpu, buffers, may_lie_between_unreadable_pages)
