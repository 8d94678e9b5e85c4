// Running the C compiler and loading what it makes, in processes and on systems that make it hard.
#include "backends/cpu/cpu.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/twill 'é' $(x)-XXXXXX";

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    setenv("TMPDIR", folder, 1);
}

// Removing the folder fails if anything was left in it.
static void leave_folder(void)
{
    unlink("compiler");
    cr_expect_eq(rmdir(folder), 0);
}

TestSuite(cpu_compile, .init = enter_folder, .timeout = 60);

static const tw_code entry_only = {.entry = "answer"};

static tw_status compile(const char *value, tw_blob *binary)
{
    char text[128];
    tw_target target;
    cr_assert_eq(tw_cpu_target_here(&target), TW_OK);
    int size = snprintf(text, sizeof text, "void answer(const void *args, int *scratch) { *scratch = %s; }", value);
    return tw_cpu_compile(NULL, &target, &(tw_code){.text = text, .text_size = (size_t)size, .entry = "answer"},
                          binary);
}

static tw_module *load(const tw_blob *binary)
{
    tw_module *module;
    cr_assert_eq(tw_cpu_module_load(NULL, &entry_only, binary, &module), TW_OK, "%s", tw_last_error()->message);
    return module;
}

static int answer_of(tw_module *module)
{
    int answer = 0;
    ((tw_cpu_module *)module)->entry(NULL, &answer, 0, 0, 0, 0);
    return answer;
}

static void expect_to_work(void)
{
    tw_blob binary;
    cr_assert_eq(compile("42", &binary), TW_OK, "%s", tw_last_error()->message);
    tw_module *module = load(&binary);
    cr_expect_eq(answer_of(module), 42);
    tw_cpu_module_free(NULL, module);
    free(binary.data);
}

static void expect_failure(const char *value, tw_status status, const char *words)
{
    cr_expect_eq(compile(value, &(tw_blob){0}), status);
    cr_expect(strstr(tw_last_error()->message, words), "%s", tw_last_error()->message);
}

static void use_script(const char *commands)
{
    FILE *file = fopen("compiler", "w");
    cr_assert(file);
    fprintf(file, "#!/bin/sh\n%s\n", commands);
    fclose(file);
    chmod("compiler", 0700);
    setenv("TWILL_CC", "./compiler", 1);
}

Test(cpu_compile, works_with_sigchld_ignored)
{
    signal(SIGCHLD, SIG_IGN);
    expect_to_work();
    expect_failure("undeclared", TW_ERR_DRIVER, "undeclared");
    use_script("printf '\\177ELF' > \"$2\"");
    expect_failure("1", TW_ERR_DRIVER, "made no library");
    leave_folder();
}

Test(cpu_compile, works_with_standard_streams_closed)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    expect_to_work();
    leave_folder();
}

Test(cpu_compile, names_why_the_compiler_failed)
{
    use_script("kill -KILL $$");
    expect_failure("1", TW_ERR_DRIVER, "killed by signal 9");
    use_script("echo 'No space left on device' >&2; exit 3");
    expect_failure("1", TW_ERR_DRIVER, "status 3 while compiling 'answer':\nNo space left on device");
    setenv("TMPDIR", "missing", 1);
    expect_failure("1", TW_ERR_DRIVER, "'missing': No such file");
    setenv("TWILL_CC", "no-such-compiler", 1);
    expect_failure("1", TW_ERR_UNAVAILABLE, "'no-such-compiler'");
    leave_folder();
}

Test(cpu_compile, identity_follows_the_compiler)
{
    char before[128], after[128];
    use_script("exit 0");
    cr_assert_eq(tw_cpu_compiler_identity(NULL, before, sizeof before), TW_OK);
    use_script("exit 10");
    cr_assert_eq(tw_cpu_compiler_identity(NULL, after, sizeof after), TW_OK);
    cr_expect_str_neq(before, after);
    leave_folder();
}

Test(cpu_compile, more_modules_than_descriptors_live_side_by_side)
{
    tw_blob binaries[2];
    cr_assert(compile("0", &binaries[0]) == TW_OK && compile("1", &binaries[1]) == TW_OK);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    setenv("TMPDIR", "missing", 1); // loading needs no folder
    tw_module *modules[100];
    for (size_t i = 0; i < TW_COUNT(modules); i++)
        modules[i] = load(&binaries[i % 2]);
    for (size_t i = 0; i < TW_COUNT(modules); i++) {
        cr_expect_eq(answer_of(modules[i]), (int)i % 2);
        tw_cpu_module_free(NULL, modules[i]);
    }
    binaries[0].size--;
    cr_expect_eq(tw_cpu_module_load(NULL, &entry_only, &binaries[0], modules), TW_ERR_DRIVER);
    free(binaries[0].data);
    free(binaries[1].data);
    leave_folder();
}

Test(cpu_compile, instruction_set_follows_its_variable)
{
    tw_target target;
    setenv("TWILL_CPU", "generic", 1);
    cr_assert_eq(tw_cpu_target_here(&target), TW_OK);
    cr_expect_str_eq(target.name, "generic");
    setenv("TWILL_CPU", "mmx", 1);
    cr_expect_eq(tw_cpu_target_here(&target), TW_ERR_ARGUMENT);
    cr_expect(strstr(tw_last_error()->message, "'mmx'"));
    leave_folder();
}
