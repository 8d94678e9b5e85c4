// From source text to a parsed file.
#include "compiler/stages.h"

typedef struct {
    const tw_unit_input *input;
    tw_unit *unit;
} unit_job;

static const char **copy_strings(tw_arena *arena, const char *const *strings, size_t count)
{
    const char **copies = TW_NEW_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        copies[i] = tw_arena_format(arena, "%s", strings[i]);
    return copies;
}

static void build_unit(tw_context *context, void *data)
{
    unit_job *job = data;
    const tw_unit_input *input = job->input;
    tw_tokens tokens = tw_preprocess(context, input);
    tw_unit *unit = job->unit = TW_NEW(context->arena, tw_unit);
    *unit =
        (tw_unit){.context = context,
                  .syntax = tw_parse(context, &tokens),
                  .files = TW_NEW_ARRAY(context->arena, tw_unit_file, tokens.dependency_count),
                  .file_count = tokens.dependency_count,
                  .level = input->level,
                  .fast_math = input->fast_math,
                  .unchecked = input->unchecked,
                  .as_if_vast = input->as_if_vast,
                  .proves_once = input->proves_once,
                  .defines = copy_strings(context->arena, input->defines, input->define_count),
                  .include_folders = copy_strings(context->arena, input->include_folders, input->include_folder_count),
                  .define_count = input->define_count,
                  .include_folder_count = input->include_folder_count};
    for (size_t i = 0; i < unit->file_count; i++) {
        const tw_dependency *file = &tokens.dependencies[i];
        unit->files[i] = (tw_unit_file){file->path, file->source->text, file->source->size};
    }
}

tw_unit *tw_unit_new(const tw_unit_input *input, tw_problem *problem)
{
    unit_job job = {.input = input};
    return tw_stage_run(build_unit, &job, problem) ? job.unit : NULL;
}

tw_unit *tw_unit_continue(const tw_unit *unit, const tw_unit_input *sequel, tw_problem *problem)
{
    tw_unit_input input = {.name = unit->files[0].path,
                           .defines = unit->defines,
                           .define_count = unit->define_count,
                           .include_folders = unit->include_folders,
                           .include_folder_count = unit->include_folder_count,
                           .files = unit->files,
                           .file_count = unit->file_count,
                           .level = unit->level,
                           .fast_math = unit->fast_math,
                           .unchecked = unit->unchecked,
                           .as_if_vast = unit->as_if_vast,
                           .proves_once = sequel->proves_once,
                           .sequel = sequel};
    return tw_unit_new(&input, problem);
}

void tw_unit_free(tw_unit *unit)
{
    if (unit)
        tw_context_free(unit->context);
}

size_t tw_unit_kernel_count(const tw_unit *unit)
{
    return tw_syntax_kernel_count(unit->syntax);
}

const tw_signature *tw_unit_kernel(const tw_unit *unit, size_t index)
{
    return tw_syntax_kernel(unit->syntax, index);
}

const tw_helper *tw_unit_helper(const tw_unit *unit, const char *name)
{
    return tw_syntax_helper(unit->syntax, name);
}

const tw_unit_file *tw_unit_files(const tw_unit *unit, size_t *count)
{
    *count = unit->file_count;
    return unit->files;
}
