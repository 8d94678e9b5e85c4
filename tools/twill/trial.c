#include "trial.h"

tw_program *tw_program_for_request(tw_scope *scope, tw_accel *accel, const tw_request *request, const char *source,
                                   int level)
{
    const char *const *options = tw_request_program_options(scope->arena, request, level);
    return tw_scope_own(scope, source ? tw_program_compile(accel, request->file, source, options)
                                      : tw_program_load(accel, request->file, options));
}

static tw_arg value_arg(const tw_value *value)
{
    const tw_layout *layout = value->layout;
    if (!tw_layout_is_scalar(layout))
        return (tw_arg){TW_ARG_STRUCT, .as.record = {value->data, layout->size, layout->align}};
    uint64_t word = tw_scalar_load(tw_value_element(value, 0));
    if (layout->kind == TW_LAYOUT_FLOAT)
        return (tw_arg){TW_ARG_DOUBLE, .as.d = tw_word_to_real(layout, word)};
    return (tw_arg){layout->kind == TW_LAYOUT_INT ? TW_ARG_INT : TW_ARG_UINT, .as.u = word};
}

static tw_arg arg_for(const tw_trial *trial, size_t index)
{
    const tw_argument *argument = &trial->arguments->items[index];
    if (!argument->param->rank)
        return value_arg(&argument->value);
    tw_view view = trial->placements[index].view;
    if (argument->given == TW_GIVEN_NONE)
        view = TW_NONE;
    if (argument->given == TW_GIVEN_SLICE)
        view = tw_view_slice(trial->placements[argument->whole - trial->arguments->items].view, 0, argument->first_row,
                             argument->value.shape[0]);
    return (tw_arg){TW_ARG_VIEW, .as.view = view};
}

static bool has_own_array(const tw_argument *argument)
{
    return argument->param->rank && argument->given == TW_GIVEN_VALUE;
}

static void check_arranged_names(const tw_trial *trial, const tw_request *request)
{
    static const tw_option arranging[] = {TW_OPTION_STEP, TW_OPTION_TRANSPOSE, TW_OPTION_SHIFT};
    tw_arena *arena = trial->scope->arena;
    for (size_t i = 0; i < TW_COUNT(arranging); i++)
        for (size_t j = 0; j < request->options[arranging[i]].count; j++) {
            const char *name = tw_setting_name(arena, request->options[arranging[i]].items[j]);
            if (!has_own_array(tw_arguments_find(arena, trial->arguments, name)))
                TW_REFUSE(arena, "%s wants an array with data of its own, and '%s' is not one",
                          tw_option_name(arranging[i]), name);
        }
}

tw_trial *tw_trial_new(tw_scope *scope, tw_accel *accel, tw_program *program, const tw_request *request, bool guarded)
{
    tw_trial *trial = TW_NEW(scope->arena, tw_trial);
    const tw_signature *signature = tw_kernel_choose(scope->arena, tw_program_unit(program), request);
    trial->scope = scope;
    trial->kernel = tw_program_kernel(program, signature->name);
    tw_require_handle(scope, trial->kernel);
    tw_request_grid(scope->arena, request, trial->grid.size);
    trial->arguments = tw_arguments_read(scope->arena, signature, request);
    tw_arguments_require(scope->arena, trial->arguments, false);
    check_arranged_names(trial, request);
    for (size_t i = 0; i < signature->param_count; i++)
        if (has_own_array(&trial->arguments->items[i]))
            trial->placements[i] = tw_placement_new(scope, accel, request, &trial->arguments->items[i], guarded);
    for (size_t i = 0; i < signature->param_count; i++)
        trial->args[i] = arg_for(trial, i);
    return trial;
}

void tw_trial_upload(const tw_trial *trial, tw_stream *stream, bool constants_too)
{
    for (size_t i = 0; i < TW_MAX_ARGS; i++)
        if (trial->placements[i].buffer && (constants_too || !trial->arguments->items[i].param->is_const))
            tw_placement_upload(trial->scope, stream, &trial->placements[i]);
}

void tw_trial_launch(const tw_trial *trial, tw_stream *stream)
{
    size_t count = trial->arguments->kernel->param_count;
    tw_require(trial->scope, tw_launch_args(stream, trial->kernel, trial->grid, trial->args, count));
}

const char *tw_trial_download(const tw_trial *trial, tw_stream *stream)
{
    const char *overrun = NULL;
    for (size_t i = 0; i < TW_MAX_ARGS; i++)
        if (trial->placements[i].buffer && !tw_placement_download(trial->scope, stream, &trial->placements[i]))
            overrun = trial->arguments->items[i].param->name;
    return overrun;
}

const void *tw_trial_block(const tw_trial *trial)
{
    const tw_signature *signature = trial->arguments->kernel;
    void *block = tw_arena_alloc(trial->scope->arena, 1, signature->args_size);
    tw_require(trial->scope, tw_kernel_pack(trial->kernel, trial->grid, trial->args, signature->param_count, block));
    return block;
}

const tw_value *tw_trial_value(const tw_trial *trial, const char *name)
{
    const tw_argument *argument = tw_arguments_find(trial->scope->arena, trial->arguments, name);
    if (argument->given == TW_GIVEN_NONE)
        TW_REFUSE(trial->scope->arena, "'%s' is none, so it has no elements to show", name);
    return &argument->value;
}
