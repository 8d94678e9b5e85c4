// Turns a picture into a cartoon on every device, and compares their times and their bytes.
//
//   cartoon OUTPUT.png [INPUT]
#include "pixel.h"

#include <errno.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twill/twill.h>

enum { CHANNELS = 4, SCENE_WIDTH = 800, SCENE_HEIGHT = 500, TIMED_RUNS = 5 };
enum { MAX_INTERPRETED_PIXELS = 1 << 20 }; // the reference device would take minutes over a large photograph

typedef struct {
    int width, height;
    struct pixel *pixels;
} picture;

static size_t pixel_count(picture p)
{
    return (size_t)p.width * (size_t)p.height;
}

static picture new_picture(int width, int height)
{
    picture p = {width, height, NULL};
    p.pixels = calloc(pixel_count(p), sizeof *p.pixels);
    if (!p.pixels) {
        fputs("cartoon: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return p;
}

static bool render(picture scene)
{
    tw_accel *accel = tw_accel_open(NULL);
    tw_stream *q = tw_accel_stream(accel);
    tw_program *program = tw_program_load(accel, KERNEL_FOLDER "/scene.c", NULL);
    tw_buffer *image = tw_buffer_new(accel, struct pixel, scene.height, scene.width);
    bool failed = tw_launch(q, tw_program_kernel(program, "render"), TW_GRID(scene.width, scene.height), scene.height,
                            scene.width, image) ||
                  tw_read(q, scene.pixels, image, pixel_count(scene));
    if (failed)
        fprintf(stderr, "cartoon: %s\n", tw_last_error()->message);
    tw_release(image);
    tw_release(program);
    tw_release(accel);
    return !failed;
}

// Runs both passes, and lowers `best` to their time in milliseconds if that is less.
static bool run_passes(tw_stream *q, tw_program *program, tw_buffer *const images[3], double *best)
{
    int64_t height = tw_view_dim(images[0], 0), width = tw_view_dim(images[0], 1);
    tw_grid grid = TW_GRID(width, height);
    tw_event *start = tw_event_record(q);
    bool failed = tw_launch(q, tw_program_kernel(program, "smooth"), grid, height, width, images[0], images[1]) ||
                  tw_launch(q, tw_program_kernel(program, "ink"), grid, height, width, images[1], images[2]);
    tw_event *end = tw_event_record(q);
    double time;
    failed = failed || tw_event_elapsed(start, end, &time);
    if (!failed && time < *best)
        *best = time;
    tw_release(start);
    tw_release(end);
    return !failed;
}

static bool filter(const char *selector, int runs, picture in, picture out, double *milliseconds)
{
    tw_accel *accel = tw_accel_open(selector);
    tw_stream *q = tw_accel_stream(accel);
    tw_program *program = tw_program_load(accel, KERNEL_FOLDER "/filter.c", NULL);
    tw_buffer *images[3];
    for (int i = 0; i < 3; i++)
        images[i] = tw_buffer_new(accel, struct pixel, in.height, in.width);

    bool ok = !tw_write(q, images[0], in.pixels, pixel_count(in));
    *milliseconds = 1e30;
    for (int run = 0; ok && run < runs; run++) // the first compiles
        ok = run_passes(q, program, images, milliseconds);
    ok = ok && !tw_read(q, out.pixels, images[2], pixel_count(out));

    for (int i = 0; i < 3; i++)
        tw_release(images[i]);
    tw_release(program);
    tw_release(accel);
    return ok;
}

// Leaves the first device's picture in `result`. Returns whether all that ran gave the same one.
static bool filter_everywhere(picture in, picture result, int *finished)
{
    picture other = new_picture(in.width, in.height);
    bool agree = true;
    tw_device_info info;
    for (int i = 0; i < tw_device_count() && !tw_device_info(i, &info); i++) {
        printf("  %-10s %-44.44s ", info.selector, info.name);
        fflush(stdout);
        bool interprets = strcmp(info.backend, "reference") == 0;
        double milliseconds;
        if (interprets && pixel_count(in) > MAX_INTERPRETED_PIXELS) {
            puts("skipped: too large a picture to interpret");
        } else if (!filter(info.selector, interprets ? 1 : TIMED_RUNS, in, *finished ? other : result, &milliseconds)) {
            printf("failed: %s\n", tw_last_error()->message);
            agree = false;
        } else {
            bool same = !*finished || memcmp(other.pixels, result.pixels, pixel_count(in) * CHANNELS) == 0;
            printf("%9.2f ms%s\n", milliseconds, same ? "" : "  DIFFERS from the first");
            agree &= same;
            ++*finished;
        }
    }
    free(other.pixels);
    return agree;
}

static bool convert(picture in, const char *name, const char *output)
{
    printf("Filtering %s (%d x %d), with every access checked:\n", name, in.width, in.height);
    picture result = new_picture(in.width, in.height);
    int finished = 0;
    bool agree = filter_everywhere(in, result, &finished);
    if (agree && finished > 1)
        printf("The outputs of all %d devices agree, byte for byte.\n", finished);
    if (!agree)
        puts("The devices do not all agree.");
    bool written = finished && stbi_write_png(output, in.width, in.height, CHANNELS, result.pixels, 0);
    if (written)
        printf("Wrote %s\n", output);
    else if (finished)
        fprintf(stderr, "cartoon: cannot write '%s': %s\n", output, strerror(errno));
    free(result.pixels);
    return written && agree;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        fputs("Usage: cartoon OUTPUT.png [INPUT]\n", stderr);
        return 2;
    }
    picture in = {0};
    if (argc == 3)
        in.pixels = (struct pixel *)stbi_load(argv[2], &in.width, &in.height, NULL, CHANNELS);
    else
        in = new_picture(SCENE_WIDTH, SCENE_HEIGHT);
    if (!in.pixels) {
        fprintf(stderr, "cartoon: cannot read '%s' as a PNG, JPEG, BMP or GIF: %s\n", argv[2], stbi_failure_reason());
        return 2;
    }
    bool ok = argc == 3 ? convert(in, argv[2], argv[1]) : render(in) && convert(in, "a rendered scene", argv[1]);
    free(in.pixels);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
