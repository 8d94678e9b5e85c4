// Picking from a prelude the definitions that some code needs.
#include "compiler/emit/prelude.h"

#include <criterion/criterion.h>

typedef struct {
    const char *texts[2], *code, *expected;
} picking;

static void pick(tw_context *context, void *data)
{
    const picking *job = data;
    tw_prelude *prelude = tw_prelude_new(context->arena, job->texts, job->texts[1] ? 2 : 1);
    tw_text text = {.arena = context->arena};
    tw_text_put(&text, "");
    tw_prelude_print(prelude, &text, job->code);
    tw_prelude_print(prelude, &text, job->code);
    cr_expect_str_eq(text.data, job->expected);
}

static void expect(picking job)
{
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    cr_assert(context && tw_context_try(context, pick, &job, &problem));
    tw_context_free(context);
}

Test(prelude, prints_only_what_is_needed_and_that_first)
{
    expect((picking){{"// Comment.\nINLINE word twice(word x)\n{\n    return add(x, x);\n}\n\n"
                      "#define unused 1\n#define add(a, b) \\\n    (a + b)\ntypedef unsigned word;\n"},
                     "twice(2)",
                     "typedef unsigned word;\n#define add(a, b) \\\n    (a + b)\n"
                     "INLINE word twice(word x)\n{\n    return add(x, x);\n}\n"});
}

Test(prelude, first_definition_wins)
{
    expect((picking){{"#define size 1\n", "#define size 2\n"}, "size", "#define size 1\n"});
}

Test(prelude, condition_is_one_definition)
{
    const char *choice = "#if WIDE\n#define lanes 8\n#else\n#define lanes 4\n#define narrow\n#endif\n";
    expect((picking){{choice, "#define other\n"}, "narrow", choice});
}

Test(prelude, finds_the_name_in_each_kind_of_declaration)
{
    const char *declarations[] = {
        "typedef struct {\n    int a, b;\n} name;\n",
        "typedef int __attribute__((aligned(4), may_alias)) name;\n",
        "typedef int name __attribute__((vector_size(16)));\n",
        "static const int name[2] = {1, 2};\n",
        "float *name(float);\n",
        "TW_DEFINE_THING(name,\n                (int))\n",
    };
    for (size_t i = 0; i < TW_COUNT(declarations); i++)
        expect((picking){{declarations[i]}, "name", declarations[i]});
}

Test(prelude, strings_and_longer_names_mention_nothing)
{
    expect((picking){{"#define u8 1\n"}, "#line 3 \"a \\\" u8.c\"\nv_u8 = 1u8; // u8", ""});
}
