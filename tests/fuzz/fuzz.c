#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

void fuzz_require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "finding: %s\n", what);
    abort();
}

void fuzz_judge(const tw_problem *problem)
{
    fuzz_require(problem->kind != TW_PROBLEM_INTERNAL, problem->message);
    fuzz_require(problem->kind == TW_PROBLEM_NONE || problem->message[0], "a refusal has no message");
}

tw_unit_input fuzz_source(tw_arena *arena, fuzz_input input)
{
    const char *text = tw_arena_copy(arena, input.data, input.size);
    tw_unit_file *header = TW_NEW(arena, tw_unit_file);
    *header = (tw_unit_file){"k.h", text, input.size};
    return (tw_unit_input){
        .name = "k.c", .source = text, .source_size = input.size, .files = header, .file_count = 1, .level = 2};
}

static void run(tw_context *context, void *input)
{
    fuzz_one(context, *(fuzz_input *)input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    fuzz_require(context, "no memory for a context");
    tw_context_try(context, run, &(fuzz_input){data, size}, &problem);
    tw_context_free(context);
    fuzz_judge(&problem);
    return 0;
}
