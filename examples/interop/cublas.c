// A layer of a neural network: cuBLAS multiplies two Twill buffers, and a Twill kernel finishes the result.
// Both work on one stream, so nothing is copied and nothing waits in between.
//
//     cc cublas.c -I/usr/local/cuda/include -L/usr/local/cuda/lib64 -ltwill -lcublas && ./a.out layer.c
#include <cublas_v2.h>
#include <stdio.h>
#include <stdlib.h>
#include <twill/interop.h>

enum { ROWS = 2, INNER = 3, COLUMNS = 2 };

static void check(bool failed, const char *message)
{
    if (failed) {
        fprintf(stderr, "%s\n", message ? message : tw_last_error()->message);
        exit(1);
    }
}

static float *device_pointer(tw_buffer *buffer)
{
    tw_native_view native;
    check(tw_view_native(buffer, &native), NULL);
    return native.memory;
}

int main(int argc, char **argv)
{
    const float input[ROWS][INNER] = {{1, 2, 3}, {4, 5, 6}};
    const float weights[INNER][COLUMNS] = {{1, -1}, {0, 1}, {2, -1}};
    const float bias[COLUMNS] = {0.5f, 3};
    float output[ROWS][COLUMNS];

    tw_accel *accel = tw_accel_open("cuda");
    if (!accel) {
        printf("skipped: %s\n", tw_last_error()->message);
        return 0;
    }
    tw_stream *q = tw_accel_stream(accel);
    tw_program *program = tw_program_load(accel, argc > 1 ? argv[1] : "layer.c", NULL);
    tw_buffer *x = tw_buffer_new(accel, float, ROWS, INNER), *w = tw_buffer_new(accel, float, INNER, COLUMNS);
    tw_buffer *b = tw_buffer_new(accel, float, COLUMNS), *y = tw_buffer_new(accel, float, ROWS, COLUMNS);
    void *stream = NULL;
    check(tw_write(q, x, input, ROWS * INNER) || tw_write(q, w, weights, INNER * COLUMNS) ||
              tw_write(q, b, bias, COLUMNS) || tw_stream_native(q, &stream),
          NULL);

    // cuBLAS reads matrices by columns, so it is asked for the product of the transposes in reverse.
    const float one = 1, zero = 0;
    cublasHandle_t cublas = NULL;
    check(cublasCreate(&cublas) || cublasSetStream(cublas, stream) ||
              cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, COLUMNS, ROWS, INNER, &one, device_pointer(w), COLUMNS,
                          device_pointer(x), INNER, &zero, device_pointer(y), COLUMNS),
          "cuBLAS failed");

    check(tw_launch(q, tw_program_kernel(program, "activate"), TW_GRID(COLUMNS, ROWS), ROWS, COLUMNS, b, y) ||
              tw_read(q, output, y, ROWS * COLUMNS),
          NULL);
    printf("%g %g\n%g %g\n", output[0][0], output[0][1], output[1][0], output[1][1]);

    cublasDestroy(cublas);
    void *handles[] = {x, w, b, y, program, accel};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
        tw_release(handles[i]);
    return 0;
}
