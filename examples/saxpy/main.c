// main.c: runs saxpy.c, from the current folder, on the best device
#include <stdio.h>
#include <twill/twill.h>

int main(void)
{
    float host_x[4] = {1, 2, 3, 4}, host_y[4];

    tw_accel *accel = tw_accel_open(NULL); // CUDA, else an OpenCL GPU, else the CPU
    tw_stream *q = tw_accel_stream(accel);
    tw_program *program = tw_program_load(accel, "saxpy.c", NULL);
    tw_kernel *saxpy = tw_program_kernel(program, "saxpy");
    tw_buffer *x = tw_buffer_new(accel, float, 4), *y = tw_buffer_new(accel, float, 4); // zeroed

    // A call refuses the NULL that an earlier failure gave, so one check covers them all.
    int failed = tw_write(q, x, host_x, 4) || tw_launch(q, saxpy, TW_GRID(4), 2.5f, x, y) || tw_read(q, host_y, y, 4);
    if (failed)
        fprintf(stderr, "%s\n", tw_last_error()->message);
    else
        printf("%g %g %g %g\n", host_y[0], host_y[1], host_y[2], host_y[3]);

    tw_release(x);
    tw_release(y);
    tw_release(program);
    tw_release(accel);
    return failed;
}
