// Grids and buffers past 32 bits, and long runs.
#include "fixture.h"

#include <malloc.h>

static void check_grid(device *d, tw_kernel *far_corner, tw_grid grid)
{
    tw_buffer *ids = tw_buffer_new(d->accel, int64_t, 3);
    int64_t got[3];
    OK(tw_launch(d->q, far_corner, grid, ids));
    OK(tw_read(d->q, got, ids, 3));
    for (int i = 0; i < 3; i++)
        cr_assert_eq(got[i], grid.size[i] - 1, "dimension %d: %ld", i, got[i]);
    tw_release(ids);
}

DEVICE_TEST(sizes, y_and_z_beyond_65535)
{
    tw_program *program = load(d->accel, "demanding.c", TW_OPTIONS("-O0"));
    check_grid(d, tw_program_kernel(program, "far_corner"), TW_GRID(1, 70001, 2));
    check_grid(d, tw_program_kernel(program, "far_corner"), TW_GRID(2, 1, 70001));
    tw_release(program);
}

static void sizes_a_grid_beyond_31_bits(device *d)
{
    tw_program *program = load(d->accel, "demanding.c", NULL);
    check_grid(d, tw_program_kernel(program, "far_corner"), TW_GRID((1LL << 31) + 5));
    if (d->info.is_gpu)
        check_grid(d, tw_program_kernel(program, "far_corner"), TW_GRID((1LL << 32) + 5));
    tw_release(program);
}
TEST_ON(cuda, sizes, a_grid_beyond_31_bits)
TEST_ON(opencl, sizes, a_grid_beyond_31_bits)
TEST_ON(cpu, sizes, a_grid_beyond_31_bits)

// The host's backends touch only the pages that are used.
static void sizes_a_gather_beyond_4_gib(device *d)
{
    const int64_t size = (4LL << 30) + 4096;
    if (d->info.max_buffer_size < (uint64_t)size || (!d->info.is_gpu && strcmp(d->info.backend, "opencl") == 0)) {
        d->unfit = "the device cannot spare a buffer of 4 GiB";
        return;
    }
    tw_program *program = load(d->accel, "demanding.c", NULL);
    tw_kernel *gather = tw_program_kernel(program, "gather_bytes");
    tw_buffer *table = MADE(tw_buffer_new(d->accel, uint8_t, size)), *indices = tw_buffer_new(d->accel, int64_t, 4);
    tw_buffer *out = tw_buffer_new(d->accel, uint8_t, 4);
    int64_t picks[] = {7, (1LL << 31) + 7, (1LL << 32) + 7, size - 1};
    for (int i = 0; i < 4; i++)
        OK(tw_fill(d->q, tw_view_index(table, 0, picks[i]), i + 1));
    OK(tw_write(d->q, indices, picks, 4));
    OK(tw_launch(d->q, gather, TW_GRID(4), out, table, indices));
    HOLDS(d->q, tw_view_cast(out, int32_t), 0x04030201);
    OK(tw_fill(d->q, indices, size));
    OK(tw_launch(d->q, gather, TW_GRID(4), out, table, indices));
    FAILS(tw_sync(d->q), TW_ERR_FAULT, "index 4294971392 is out of bounds for 'table' (length 4294971392)");
    void *handles[] = {table, indices, out, program};
    for (size_t i = 0; i < LENGTH(handles); i++)
        tw_release(handles[i]);
}
TEST_ON(cuda, sizes, a_gather_beyond_4_gib)
TEST_ON(opencl, sizes, a_gather_beyond_4_gib)
TEST_ON(cpu, sizes, a_gather_beyond_4_gib)
TEST_ON(reference, sizes, a_gather_beyond_4_gib)

static size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// Runs `step` `count` times, and checks that the heap has stopped growing after the first tenth.
static void check_flat(device *d, int count, tw_status (*step)(device *, void *, int), void *data)
{
    size_t settled = 0;
    for (int i = 0; i < count; i++) {
        if (step(d, data, i) != TW_OK)
            cr_assert_fail("step %d: %s", i, tw_last_error()->message);
        if (i == count / 10)
            settled = heap_in_use();
    }
    OK(tw_sync(d->q));
    cr_assert_lt(heap_in_use(), settled + (1 << 20));
}

// The stream is never waited for, the kernel can fault, and now and then it gets a new buffer.
static tw_status launch_once(device *d, void *gather, int number)
{
    static tw_buffer *values;
    if (number % 100 == 0)
        values = tw_buffer_new(d->accel, int32_t, 4);
    tw_status status = tw_launch(d->q, gather, TW_GRID(1), values, values, values);
    if (number % 100 == 99)
        tw_release(values);
    return status;
}

static void sizes_many_launches_leave_memory_flat(device *d)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    check_flat(d, strcmp(d->info.backend, "cpu") == 0 ? 1000000 : 20000, launch_once,
               tw_program_kernel(program, "gather"));
    tw_release(program);
}
TEST_ON(cuda, sizes, many_launches_leave_memory_flat)
TEST_ON(opencl, sizes, many_launches_leave_memory_flat)
TEST_ON(cpu, sizes, many_launches_leave_memory_flat)

static tw_status use_program_once(device *d, void *out, int number)
{
    tw_program *program = tw_program_compile(
        d->accel, "tiny.c", "#include <twill/kernel.h>\nTW_KERNEL void k(int n, int *p) { *p = n; }", NULL);
    tw_status status = tw_launch(d->q, tw_program_kernel(program, "k"), TW_GRID(1), number, out);
    tw_release(program);
    return status == TW_OK ? tw_sync(d->q) : status;
}

HOST_TEST(sizes, many_programs_leave_memory_flat)
{
    int programs = interprets(d) ? 10000 : 1000; // the CPU loads a library for each
    tw_buffer *out = counting(d->accel, 1);
    check_flat(d, programs, use_program_once, out);
    HOLDS(d->q, out, programs - 1);
    tw_release(out);
}
