// Runs the bundled kernel. It is both C and C++, and uses each kind of macro, so that a strict build tries them all.
#include "compute.h"
#include "factor.h"

#include <stdio.h>
#include <twill/interop.h>
#include <twill/twill.h>

extern const tw_bundle scale_bundle;

enum height { ROWS = 2 };

static int run(tw_accel *accel, tw_kernel *scale, tw_buffer *table, int cells[ROWS][2])
{
    tw_stream *q = tw_accel_stream(accel);
    const struct offset offset = {0, 1};
    struct {
        unsigned rows : 3;
    } shape = {ROWS};
    const size_t count = 2 * ROWS;
    tw_device_info info;
    return tw_accel_info(accel, &info) || tw_fill(q, table, 7) || tw_write(q, table, cells, count) ||
           tw_fill(q, tw_view_cast(tw_view_slice(tw_view_reshape(table, count), 0, 0, 0), struct offset), offset) ||
           tw_launch(q, scale, TW_GRID(2, ROWS), shape.rows, table, TW_STRUCT(offset), TW_NONE) ||
           tw_launch(q, scale, TW_GRID(0), ROWS, tw_view_of(table), TW_STRUCT(offset), table) ||
           tw_launch(q, scale, TW_GRID(1)) != TW_ERR_ARGUMENT ||
           tw_launch(q, scale, TW_GRID(1), 2.0f, 1.5, true, NULL) != TW_ERR_ARGUMENT ||
           tw_program_compile(accel, "none.c", "", TW_OPTIONS("-O1", "-O9")) ||
           tw_read(q, cells, tw_view_transpose(table, 0, 1), tw_view_count(table));
}

int compute(const char *selector)
{
    int cells[ROWS][2] = {{1, 2}, {3, 4}};
    tw_accel *accel = tw_accel_open_for(selector, &scale_bundle);
    tw_program *program = tw_program_from_bundle(accel, &scale_bundle);
    tw_buffer *table = tw_buffer_new(accel, int, ROWS, 2);
    int failed = run(accel, tw_program_kernel(program, "scale"), table, cells);
    if (failed)
        printf("%s\n", tw_last_error()->message);
    else
        printf("%d %d %d %d\n", cells[0][0], cells[0][1], cells[1][0], cells[1][1]);
    tw_release(table);
    tw_release(program);
    tw_release(accel);
    return failed;
}
