// A program's options.
#include "failure.h"

#include <stdlib.h>
#include <string.h>

// `defines` and `folders` have room for every option.
static tw_status read_options(const char *const *options, tw_unit_input *input, const char **defines,
                              const char **folders)
{
    for (; options && *options; options++) {
        const char *option = *options;
        if (strcmp(option, "-O0") == 0 || strcmp(option, "-O1") == 0 || strcmp(option, "-O2") == 0) {
            input->level = option[2] - '0';
        } else if (strcmp(option, "-ffast-math") == 0) {
            input->fast_math = true;
        } else if (strncmp(option, "-D", 2) == 0 || strncmp(option, "-I", 2) == 0) {
            const char *value = option[2] ? option + 2 : *++options;
            if (!value)
                return tw_fail(TW_ERR_ARGUMENT, "the option %s needs a value", option);
            if (option[1] == 'D')
                defines[input->define_count++] = value;
            else
                folders[input->include_folder_count++] = value;
        } else {
            return tw_fail(TW_ERR_ARGUMENT,
                           "unknown option '%s'; the options are -O0, -O1, -O2, -D, -I and -ffast-math", option);
        }
    }
    return TW_OK;
}

tw_unit *tw_unit_after(const tw_unit *before, tw_unit_input input, const char *const *options)
{
    size_t count = 0;
    while (options && options[count])
        count++;
    const char **values = calloc(2 * count + 1, sizeof *values);
    if (!values) {
        tw_fail_no_memory();
        return NULL;
    }
    input.level = 2;
    input.defines = values;
    input.include_folders = values + count;
    input.define_count = input.include_folder_count = 0;
    tw_unit *unit = NULL;
    if (read_options(options, &input, values, values + count) == TW_OK) {
        tw_problem problem;
        unit = before ? tw_unit_continue(before, &input, &problem) : tw_unit_new(&input, &problem);
        if (!unit)
            tw_fail_problem(&problem);
    }
    free(values);
    return unit;
}

tw_unit *tw_unit_from_options(tw_unit_input input, const char *const *options)
{
    return tw_unit_after(NULL, input, options);
}
