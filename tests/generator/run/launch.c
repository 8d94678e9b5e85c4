// One launch on an accelerator, through the public API.
#include "run.h"

#include <string.h>

static tw_arg value_argument(const tw_param *param, const gen_argument *argument, const gen_image *image)
{
    const tw_layout *layout = param->layout;
    tw_arg arg = {.kind = TW_ARG_INT, .as.i = argument->value};
    if (layout->kind == TW_LAYOUT_STRUCT)
        arg = (tw_arg){.kind = TW_ARG_STRUCT, .as.record = {image->bytes, layout->size, layout->align}};
    if (layout->kind == TW_LAYOUT_FLOAT) {
        arg.kind = TW_ARG_FLOAT;
        memcpy(&arg.as.f, image->bytes, sizeof arg.as.f);
    }
    return arg;
}

static tw_status run(tw_arena *arena, tw_accel *accel, tw_kernel *kernel, const gen_launch *launch,
                     tw_buffer *buffers[P_COUNT], gen_outcome *outcome)
{
    const tw_param *params = tw_kernel_signature(kernel)->params;
    tw_stream *stream = tw_accel_stream(accel);
    tw_status status = TW_OK;
    tw_arg args[P_COUNT];
    for (gen_param p = 0; p < P_COUNT && !status; p++) {
        const gen_image *image = &outcome->images[p];
        if (!params[p].rank) {
            args[p] = value_argument(&params[p], &launch->arguments[p], image);
            continue;
        }
        buffers[p] = tw_buffer_new_shaped(accel, tw_layout_element(params[p].layout), 2, image->shape);
        status = tw_write_bytes(stream, buffers[p], image->bytes, gen_image_size(image, &params[p]));
        outcome->views[p] =
            p == P_ALIAS && launch->aliased ? outcome->views[P_OUT] : gen_view_in(buffers[p], &params[p], launch, p);
        args[p] = (tw_arg){.kind = TW_ARG_VIEW, .as.view = outcome->views[p]};
    }
    tw_grid grid = TW_GRID(launch->grid[0], launch->grid[1], launch->grid[2]);
    if (!status)
        status = tw_launch_args(stream, kernel, grid, args, P_COUNT);
    for (gen_param p = P_SUMS; p < P_COUNT && !status; p++) {
        if (!buffers[p])
            continue;
        size_t size = gen_image_size(&outcome->images[p], &params[p]);
        outcome->images[p].bytes = tw_arena_alloc(arena, size, 1);
        status = tw_read_bytes(stream, outcome->images[p].bytes, buffers[p], size);
    }
    return status;
}

gen_outcome gen_launch_on(tw_arena *arena, tw_accel *accel, tw_kernel *kernel, const gen_launch *launch,
                          const gen_outcome *inputs)
{
    gen_outcome outcome = *inputs;
    tw_buffer *buffers[P_COUNT] = {0};
    outcome.status = run(arena, accel, kernel, launch, buffers, &outcome);
    if (outcome.status)
        outcome.message = tw_arena_format(arena, "%s", tw_last_error()->message);
    for (gen_param p = 0; p < P_COUNT; p++)
        tw_release(buffers[p]);
    return outcome;
}
