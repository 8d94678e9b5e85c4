// The examples: the kernels against serial loops on every device, and the host programs as a user runs them.
#include "shell.h"

#include <math.h>
#include <stdio.h>
#include <twill/twill.h>

enum { ROWS = 37, INNER = 21, COLS = 150 }; // none fills its last tile

static float left[ROWS][INNER], right[INNER][COLS], result[ROWS][COLS];

#define REQUIRE(call) cr_assert_eq(call, TW_OK, "%s", tw_last_error()->message)

typedef void check(tw_stream *q, tw_kernel *kernel, tw_buffer *a, tw_buffer *b);

static void on_every_device(const char *name, check *run)
{
    for (int i = 0; i < ROWS * INNER; i++)
        left[i / INNER][i % INNER] = (float)(i * 7 % 19 - 9);
    for (int i = 0; i < INNER * COLS; i++)
        right[i / COLS][i % COLS] = (float)(i * 5 % 23 - 11);
    char path[4096];
    snprintf(path, sizeof path, "%s/groups/%s.c", EXAMPLES_FOLDER, name);
    for (int i = 0; i < tw_device_count(); i++) {
        tw_device_info info;
        REQUIRE(tw_device_info(i, &info));
        tw_accel *accel = tw_accel_open(info.selector);
        tw_program *program = tw_program_load(accel, path, NULL);
        tw_buffer *a = tw_buffer_new(accel, float, ROWS, INNER), *b = tw_buffer_new(accel, float, INNER, COLS);
        REQUIRE(tw_write(tw_accel_stream(accel), a, left, ROWS * INNER));
        REQUIRE(tw_write(tw_accel_stream(accel), b, right, INNER * COLS));
        run(tw_accel_stream(accel), tw_program_kernel(program, name), a, b);
        tw_release(a);
        tw_release(b);
        tw_release(program);
        tw_release(accel);
    }
}

static void expect_near(tw_stream *q, double got, double wanted)
{
    if (!(fabs(got - wanted) <= 1e-5 * fabs(wanted)))
        cr_assert_fail("%s gives %.9g, not %.9g", tw_accel_selector(tw_stream_accel(q)), got, wanted);
}

static void check_matmul(tw_stream *q, tw_kernel *kernel, tw_buffer *a, tw_buffer *b)
{
    tw_buffer *c = tw_buffer_new(tw_stream_accel(q), float, ROWS, COLS);
    REQUIRE(tw_launch(q, kernel, TW_GRID(COLS, ROWS), ROWS, INNER, COLS, a, b, c));
    REQUIRE(tw_read(q, result, c, ROWS * COLS));
    tw_release(c);
    for (int i = 0; i < ROWS * COLS; i++) {
        double sum = 0;
        for (int j = 0; j < INNER; j++)
            sum += left[i / COLS][j] * right[j][i % COLS];
        expect_near(q, result[i / COLS][i % COLS], sum);
    }
}

static void check_transpose(tw_stream *q, tw_kernel *kernel, tw_buffer *a, tw_buffer *b)
{
    (void)a;
    static float flipped[COLS][INNER];
    tw_buffer *out = tw_buffer_new(tw_stream_accel(q), float, COLS, INNER);
    REQUIRE(tw_launch(q, kernel, TW_GRID(COLS, INNER), INNER, COLS, b, out));
    REQUIRE(tw_read(q, flipped, out, COLS * INNER));
    tw_release(out);
    for (int i = 0; i < INNER * COLS; i++)
        expect_near(q, flipped[i % COLS][i / COLS], right[i / COLS][i % COLS]);
}

static void check_sum(tw_stream *q, tw_kernel *kernel, tw_buffer *a, tw_buffer *b)
{
    (void)a;
    int32_t values[INNER * COLS];
    int64_t total, wanted = 0;
    tw_buffer *out = tw_buffer_new(tw_stream_accel(q), int64_t, 1);
    REQUIRE(tw_launch(q, kernel, TW_GRID(300), tw_view_cast(b, int32_t), out));
    REQUIRE(tw_read(q, &total, out, 1));
    tw_release(out);
    memcpy(values, right, sizeof values);
    for (int i = 0; i < INNER * COLS; i++)
        wanted += values[i];
    cr_expect_eq(total, wanted, "on %s", tw_accel_selector(tw_stream_accel(q)));
}

static void check_softmax(tw_stream *q, tw_kernel *kernel, tw_buffer *a, tw_buffer *b)
{
    (void)a;
    tw_buffer *out = tw_buffer_new(tw_stream_accel(q), float, INNER, COLS);
    REQUIRE(tw_launch(q, kernel, TW_GRID(128, INNER), INNER, COLS, b, out));
    REQUIRE(tw_read(q, result, out, INNER * COLS));
    tw_release(out);
    for (int row = 0; row < INNER; row++) {
        double total = 0;
        for (int col = 0; col < COLS; col++)
            total += exp((double)right[row][col]);
        for (int col = 0; col < COLS; col++)
            expect_near(q, result[row][col], exp((double)right[row][col]) / total);
    }
}

TestSuite(examples, .init = enter_scratch_folder, .fini = leave_scratch_folder, .timeout = 300);

Test(examples, matmul)
{
    on_every_device("matmul", check_matmul);
}

Test(examples, transpose)
{
    on_every_device("transpose", check_transpose);
}

Test(examples, sum)
{
    on_every_device("sum", check_sum);
}

Test(examples, softmax)
{
    on_every_device("softmax", check_softmax);
}

Test(examples, the_commands_in_their_comments_run)
{
    EXPECT_PRINTS("cd '" EXAMPLES_FOLDER
                  "/groups' && sed -n 's|^// *twill|twill|p' matmul.c transpose.c sum.c softmax.c | sh",
                  "16 22\n34 49\n0 3\n1 4\n2 5\n4999950000\n0.5 0.5\n1 0\n");
}

Test(examples, saxpy)
{
    EXPECT_PRINTS("cd '" EXAMPLES_FOLDER "/saxpy' && '" BUILD_FOLDER "/examples/saxpy'", "2.5 5 7.5 10\n");
    EXPECT_FAILS("'" BUILD_FOLDER "/examples/saxpy'", 1, "saxpy.c");
}

#define CARTOON "'" BUILD_FOLDER "/examples/cartoon'"

Test(examples, cartoon)
{
    if (shell("test -x " CARTOON)->status)
        cr_skip_test("the example was not built, for want of stb");
    EXPECT_MENTIONS(shell("{ printf 'P6 70 20 255\\n'; head -c 4200 '" EXAMPLES_FOLDER
                          "/cartoon/main.c'; } >in.ppm &&\n" CARTOON " out.png in.ppm")
                        ->out,
                    "devices agree, byte for byte");
    EXPECT_PRINTS("head -c 4 out.png | tail -c 3", "PNG");
    EXPECT_FAILS(CARTOON " out.png absent.jpg", 2, "cannot read 'absent.jpg'");
    EXPECT_PRINTS("twill run '" EXAMPLES_FOLDER
                  "/cartoon/scene.c' --grid 1,1 image=zeros:1x1 --print image | grep -c ',255,255}$'",
                  "1\n");
}
