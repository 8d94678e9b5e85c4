// Loading programs, the user's and the library's own.
#include "program.h"

#include "support/embedded.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void close_program(tw_resource *resource)
{
    tw_program *program = (tw_program *)resource;
    for (size_t i = 0; i < program->kernel_count; i++)
        tw_instances_drop(&program->kernels[i].instances);
}

static void drop_programs(tw_program **list)
{
    while (*list) {
        tw_program *program = *list;
        *list = program->next;
        close_program(&program->resource);
        tw_drop(&program->resource);
    }
}

static void destroy_program(tw_resource *resource)
{
    tw_program *program = (tw_program *)resource;
    for (size_t i = 0; i < program->kernel_count; i++) {
        pthread_mutex_destroy(&program->kernels[i].build_lock);
        pthread_mutex_destroy(&program->kernels[i].lock);
    }
    drop_programs(&program->sequels);
    tw_unit_free(program->unit);
    if (!resource->borrowed)
        tw_drop(&program->accel->resource);
    free(program);
}

static void set_up_kernel(tw_program *program, tw_kernel *kernel, const tw_signature *signature)
{
    kernel->resource.process = tw_process_number;
    kernel->resource.borrowed = true;
    kernel->program = program;
    kernel->signature = signature;
    for (size_t i = 0; i < signature->param_count; i++)
        kernel->specialized |= (uint32_t)signature->params[i].specialized << i;
    pthread_mutex_init(&kernel->build_lock, NULL);
    pthread_mutex_init(&kernel->lock, NULL);
}

// A `borrowed` program is a part of its accelerator.
static tw_program *new_program(tw_accel *accel, tw_unit *unit, bool borrowed)
{
    if (!unit)
        return NULL;
    size_t count = tw_unit_kernel_count(unit);
    tw_program *program = tw_resource_new(sizeof *program + count * sizeof(tw_kernel), destroy_program);
    if (!program) {
        tw_unit_free(unit);
        return NULL;
    }
    program->resource.close = close_program;
    program->resource.borrowed = borrowed;
    program->accel = accel;
    program->unit = unit;
    program->kernel_count = count;
    for (size_t i = 0; i < count; i++)
        set_up_kernel(program, &program->kernels[i], tw_unit_kernel(unit, i));
    if (!borrowed)
        tw_retain(&accel->resource);
    return program;
}

tw_program *tw_program_from_unit(tw_accel *accel, tw_unit *unit)
{
    if (tw_usable(accel, __func__, "accelerator"))
        return new_program(accel, unit, false);
    tw_unit_free(unit);
    return NULL;
}

static bool is_given(const char *string, const char *call, const char *noun)
{
    if (!string)
        tw_fail(TW_ERR_ARGUMENT, "%s: the %s is NULL", call, noun);
    return string != NULL;
}

tw_program *tw_program_load(tw_accel *accel, const char *path, const char *const *options)
{
    if (!tw_usable(accel, __func__, "accelerator") || !is_given(path, __func__, "path"))
        return NULL;
    return new_program(accel, tw_unit_from_options((tw_unit_input){.name = path}, options), false);
}

tw_program *tw_program_compile(tw_accel *accel, const char *name, const char *source, const char *const *options)
{
    if (!tw_usable(accel, __func__, "accelerator") || !is_given(name, __func__, "name") ||
        !is_given(source, __func__, "source"))
        return NULL;
    tw_unit_input input = {.name = name, .source = source, .source_size = strlen(source)};
    return new_program(accel, tw_unit_from_options(input, options), false);
}

static void refuse_kernel_name(const tw_program *program, const char *name)
{
    char known[1024] = "";
    for (size_t i = 0, used = 0; i < program->kernel_count && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s'%s'", i ? ", " : "",
                                 program->kernels[i].signature->name);
    tw_fail(TW_ERR_ARGUMENT, "there is no kernel '%s'; the program has %s", name,
            *known ? known : "no TW_KERNEL function");
}

tw_kernel *tw_program_kernel(tw_program *program, const char *name)
{
    if (!tw_usable(program, __func__, "program") || !is_given(name, __func__, "name"))
        return NULL;
    for (size_t i = 0; i < program->kernel_count; i++)
        if (strcmp(program->kernels[i].signature->name, name) == 0)
            return &program->kernels[i];
    refuse_kernel_name(program, name);
    return NULL;
}

const tw_unit *tw_program_unit(const tw_program *program)
{
    return program->unit;
}

const tw_signature *tw_kernel_signature(const tw_kernel *kernel)
{
    return kernel->signature;
}

// ---- The library's own programs ----

tw_unit *tw_unit_embedded(const tw_unit *before, const char *path, const char *const *options)
{
    size_t count = 0;
    while (tw_embedded_files[count].path)
        count++;
    tw_unit_file *files = calloc(count + 1, sizeof *files);
    if (!files) {
        tw_fail_no_memory();
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        files[i] = (tw_unit_file){tw_embedded_files[i].path, tw_embedded_files[i].text, tw_embedded_files[i].size};
    tw_unit *unit = tw_unit_after(
        before, (tw_unit_input){.name = path, .files = files, .file_count = count, .proves_once = true}, options);
    free(files);
    return unit;
}

tw_hash tw_own_program_identity(tw_hash before, const char *path, const char *const *options)
{
    tw_hash identity = tw_hash_string(before, path);
    for (; options && *options; options++)
        identity = tw_hash_string(identity, *options);
    return identity;
}

// `before` is NULL, or the program that this one is a sequel of.
static tw_program *own_program(tw_accel *accel, tw_program *before, const char *path, const char *const *options)
{
    tw_program **list = before ? &before->sequels : &accel->programs;
    tw_hash identity = tw_own_program_identity(before ? before->identity : (tw_hash){{0}}, path, options);
    pthread_mutex_lock(&accel->programs_lock);
    tw_program *program = *list;
    while (program && !tw_same_hash(program->identity, identity))
        program = program->next;
    if (!program) {
        program = new_program(accel, tw_unit_embedded(before ? before->unit : NULL, path, options), !before);
        if (program) {
            program->identity = identity;
            program->next = *list;
            *list = program;
        }
    }
    pthread_mutex_unlock(&accel->programs_lock);
    return program;
}

tw_program *tw_accel_program(tw_accel *accel, const char *path, const char *const *options)
{
    return own_program(accel, NULL, path, options);
}

tw_program *tw_program_sequel(tw_program *program, const char *path, const char *const *options)
{
    return own_program(program->accel, program, path, options);
}

void tw_accel_drop_programs(tw_accel *accel)
{
    drop_programs(&accel->programs);
}
