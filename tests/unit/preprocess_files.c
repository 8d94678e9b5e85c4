// Files as users save them, the search for headers, places in messages, and the limits.
#include "preprocessed.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/twill ü $(x) 'q' XXXXXX";

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TestSuite(preprocess_files, .init = enter_folder, .fini = remove_folder);

static void save(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static preprocessed *preprocess_file(const char *path)
{
    static const char *const folders[] = {"first", "second/"};
    return preprocess_input((tw_unit_input){.name = path, .include_folders = folders, .include_folder_count = 2});
}

Test(preprocess_files, any_line_ending_and_a_byte_order_mark)
{
    expect_tokens("\xEF\xBB\xBF#define A 1 \\\r\n+ 2\r\nA __LINE__\r__LINE__ // caf\xE9\n#undef A", "1 + 2 3 4");
    expect_refusal("\xEF\xBB\xBF"
                   "a\r\nb\rc \"\r\nd",
                   "k.c:3:3: error: missing terminating \" character\nc \"\n  ^");
}

Test(preprocess_files, the_search_goes_from_the_includer_to_the_folders)
{
    cr_assert(mkdir("first", 0700) == 0 && mkdir("second", 0700) == 0 && mkdir("first/c.h", 0700) == 0);
    save("a.h", "beside");
    save("first/a.h", "first");
    save("second/a.h", "second");
    save("second/c.h", "#include \"a.h\"");
    save("ü\\.h", "odd");
    save("k.c", "#include \"a.h\"\n#include <a.h>\n#define C <c.h>\n#include C\n#include \".//ü\\.h\"\n"
                "#if __has_include(<c.h>) && !__has_include(\"d.h\")\nfound\n#endif");
    const preprocessed *result = preprocess_file("k.c");
    cr_expect_str_eq(result->text, "beside first second odd found");
    cr_assert_eq(result->tokens.dependency_count, 6);
    cr_expect_str_eq(result->tokens.dependencies[3].path, "second/c.h");

    char path[128];
    snprintf(path, sizeof path, "%s/second/c.h", folder);
    cr_expect_str_eq(preprocess_file(path)->text, "second");
}

Test(preprocess_files, once_and_guards_hold_under_any_spelling)
{
    save("once.h", "#pragma once\nonce");
    save("guard.h", "#ifndef G\n#define G\nguard\n#endif");
    save("tail.h", "#ifndef T\n#define T\n#endif\ntail");
    save("else.h", "#ifndef E\n#define E\n#else\nelse\n#endif");
    save("k.c",
         "#include \"once.h\"\n#include \"./once.h\"\n#include \"guard.h\"\n#include \"guard.h\"\n#undef G\n"
         "#include \"guard.h\"\n#include \"tail.h\"\n#include \"tail.h\"\n#include \"else.h\"\n#include \"else.h\"");
    cr_expect_str_eq(preprocess_file("k.c")->text, "once guard guard tail tail else");
}

Test(preprocess_files, stand_ins_replace_the_disk)
{
    save("a.h", "disk");
    save("b.h", "disk");
    const char *text = "#include \"a.h\"\n#include \"b.h\"";
    tw_unit_file files[] = {{"k.c", text, strlen("#include \"a.h\"")}, {"a.h", "stand_in", 8}};
    tw_unit_input input = {.name = "k.c", .files = files, .file_count = 2};
    cr_expect_str_eq(preprocess_input(input)->text, "stand_in");
    files[0].size = strlen(text);
    expect_problem(preprocess_input(input), "cannot find 'b.h'");
}

Test(preprocess_files, what_is_not_source_is_refused)
{
    cr_assert(mkfifo("pipe", 0600) == 0);
    expect_problem(preprocess_file("pipe"), "cannot read 'pipe': it is not a regular file");
    expect_refusal("#include \"/dev/zero\"", "k.c:1:10: error: cannot read '/dev/zero'");
    expect_problem(preprocess_file("."), "it is a folder");
    expect_problem(preprocess_file("absent.c"), "cannot read 'absent.c'");
    expect_problem(preprocess_input((tw_unit_input){.name = "k.c", .source = "\xFF\xFEi\0", .source_size = 4}),
                   "UTF-16");
    expect_refusal("#include <threads.h>", "<threads.h> is not available in kernels");
    expect_refusal("#include <twill/twill.h>", "not a header for kernels");
    save("open.h", "#if 1");
    expect_refusal("#include \"open.h\"\n#endif", "open.h:1:2: error: #if without #endif");
}

// ---- Places ----

Test(source, an_argument_keeps_its_place_and_a_body_takes_the_calls)
{
    const tw_token *tokens = preprocess("#define NEG(x) -x\n#define TWICE(x) NEG(x)\né TWICE(\n\ty)")->tokens.tokens;
    cr_expect(tokens[1].where.line == 3 && tokens[1].where.column == 3);
    cr_expect(tokens[2].where.line == 4 && tokens[2].where.column == 2);
}

Test(source, the_caret_lines_up_under_tabs_and_wide_characters)
{
    expect_refusal("\té = 長さ;\t'",
                   "k.c:1:10: error: missing terminating ' character\n\té = 長さ;\t'\n\t         \t^");
    expect_refusal("#line 500 \"other.c\"\n\n x'", "other.c:501:3: error: missing terminating ' character\n x'\n  ^");
}

Test(source, a_long_line_is_clipped_around_the_caret)
{
    static char source[20001];
    memset(source, ';', sizeof source - 1);
    source[10000] = '"';
    const char *message = preprocess(source)->text;
    const char *line = strchr(message, '\n') + 1, *caret = strchr(line, '\n') + 1;
    cr_expect_lt(strlen(message), 400);
    cr_expect_eq(line[strlen(caret) - 1], '"');
}

static void raise_inside_header(tw_context *context, void *data)
{
    (void)data;
    tw_source user = {.name = "k.c", .text = "\n#include <math.h>", .size = 18};
    tw_source header = {.name = "math.h", .text = "", .built_in = true, .included_at = {&user, 2, 10}};
    tw_raise_at(context, (tw_location){&header, 40, 1}, "wrong");
}

Test(source, an_error_in_a_built_in_header_points_at_its_include)
{
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    cr_expect_not(tw_context_try(context, raise_inside_header, NULL, &problem));
    cr_expect_str_eq(problem.message, "k.c:2:10: error: wrong (inside <math.h>)\n#include <math.h>\n         ^");
    tw_context_free(context);
}

// ---- Limits ----

// `line` may use its own number and the next, as %1$d and %2$d.
static void expect_limit(const char *head, const char *line, int count, const char *tail, const char *expected)
{
    char *source;
    size_t size;
    FILE *stream = open_memstream(&source, &size);
    cr_assert_not_null(stream);
    fputs(head, stream);
    for (int i = 0; i < count; i++)
        fprintf(stream, line, i, i + 1);
    fputs(tail, stream);
    fclose(stream);
    const preprocessed *result = preprocess(source);
    expect_problem(result, expected);
    cr_expect_lt(result->context->bytes, (size_t)500 << 20);
    free(source);
}

Test(preprocess_limits, expansions_that_double)
{
    expect_limit("#define A0 x\n", "#define A%2$d A%1$d A%1$d\n", 60, "A60", "source is too large");
    expect_limit("#define A0\n", "#define A%2$d A%1$d A%1$d\n", 60, "A60", "expansion is too large");
    expect_limit("#define F0(x) x\n", "#define F%2$d(x) F%1$d(x x)\n", 60, "F60(a)", "expansion is too large");
    expect_limit("#define F0(x) x\n", "#define F%2$d(x) F%1$d(x##x)\n", 60, "F60(a)", "expansion is too large");
    expect_limit("#define F0(x) x\n", "#define F%2$d(x) F%1$d(#x)\n", 60, "F60(a)", "expansion is too large");
}

Test(preprocess_limits, deep_nesting)
{
    expect_limit("", "#define A%1$d A%2$d\n", 5000, "A0", "macros are nested too deeply");
    expect_limit("#if ", "(", 100000, "", "nested too deeply");
    expect_limit("#if ", "0 ? 0 : ", 100000, "", "nested too deeply");
    expect_limit("#define F(x) x\n", "#define A%1$d F(A%2$d)\n", 1000, "A0", "nested too deeply");
}

Test(preprocess_files, endless_or_huge_files)
{
    save("self.h", "#include \"self.h\"");
    expect_problem(preprocess_file("self.h"), "#include is nested too deeply");
    for (int level = 0; level <= 40; level++) {
        char name[16], text[64];
        snprintf(name, sizeof name, "%d.h", level);
        snprintf(text, sizeof text, "#include \"%1$d.h\"\n#include \"%1$d.h\"", level + 1);
        save(name, level < 40 ? text : "");
    }
    expect_problem(preprocess_file("0.h"), "makes the source too large");
    save("huge.c", "");
    cr_assert(truncate("huge.c", (off_t)1 << 30) == 0);
    expect_problem(preprocess_file("huge.c"), "'huge.c' makes the source too large: the limit is 16 MiB");
}
