// `twill devices`, `twill run` and `twill compile`.
#include "shell.h"

static void set_up(void)
{
    enter_scratch_folder();
    write_file("scale.c", "#include <twill/kernel.h>\n"
                          "TW_KERNEL void scale(int n, int by, int x[n]) { x[tw_global_id(0)] *= 12 / by; }\n");
    write_file("many.c", "#include <twill/kernel.h>\n"
                         "struct pair { char tag; double value; };\n"
                         "TW_KERNEL void fixed(TW_SPECIALIZED int n, int *out) { *out = n; }\n"
                         "TW_KERNEL void pairs(struct pair p, struct pair *all) { all[1] = p; printf(\"hi\\n\"); }\n"
                         "TW_KERNEL void shaped(int n, short m, float a[n + 2][m * n], float b[m / 2]) {}\n");
}

TestSuite(command, .init = set_up, .fini = leave_scratch_folder, .timeout = 300);

Test(command, each_subcommand_has_help)
{
    EXPECT_MENTIONS(shell("twill --help")->out, "conform");
    EXPECT_PRINTS("for c in devices run compile conform; do twill $c --help | grep -c \"^Usage: twill $c\"; done",
                  "1\n1\n1\n1\n");
    EXPECT_FAILS("twill", 2, "Usage");
    EXPECT_FAILS("twill walk", 2, "'walk' is not a command");
    EXPECT_FAILS("twill run scale.c --frob", 2, "--frob is not an option");
    EXPECT_FAILS("twill run scale.c --grid", 2, "--grid needs X[,Y[,Z]]");
    EXPECT_FAILS("twill run", 2, "needs a kernel file");
}

Test(command, each_line_of_devices_begins_with_a_selector_that_opens)
{
    EXPECT_PRINTS("twill devices | grep -c -E '^(cpu|reference) '", "2\n");
    EXPECT_PRINTS("twill devices | while read -r selector rest; do\n"
                  "    twill run scale.c --on $selector --grid 2 by=4 x=[1,2] --print x\n"
                  "done | uniq",
                  "3 6\n");
}

Test(command, the_exit_status_tells_the_kind_of_failure)
{
    EXPECT_FAILS("twill run scale.c --grid 2 by=0 x=[1,2]", 1, "division by zero in kernel 'scale', item (0,0,0)");
    EXPECT_FAILS("twill run scale.c --grid 3 by=1 x=[1,2]", 1, "index 2 is out of bounds for 'x' (length 2)");
    EXPECT_FAILS("twill run scale.c --grid 2 by=1.5 x=[1,2]", 2, "argument 2 'by' of 'scale'");
    EXPECT_FAILS("twill run scale.c --grid 2 by=1 x=[1,2] -Dby=+", 2, "scale.c:2:");
    EXPECT_FAILS("twill run absent.c --grid 1", 2, "absent.c");
    EXPECT_FAILS("twill run scale.c --grid 2 by=1 x=[1,2] --on opencl:99", 3, "opencl");
    EXPECT_FAILS("twill run scale.c --grid 2 by=1 x=[1,2] --print x >/dev/full", 2, "No space left");
}

Test(command, wrong_usage_names_the_cause)
{
    EXPECT_FAILS("twill run scale.c by=1 x=[1]", 2, "--grid");
    EXPECT_FAILS("twill run scale.c --grid 1,-1 by=1 x=[1]", 2, "'1,-1'");
    EXPECT_FAILS("twill run scale.c --grid 1 -O3 by=1 x=[1]", 2, "-O3 is not a level");
    EXPECT_FAILS("twill run scale.c --grid 1 x=[1]", 2, "no value for 'by'");
    EXPECT_FAILS("twill run scale.c --grid 1 by=1 by=2 x=[1]", 2, "given twice");
    EXPECT_FAILS("twill run scale.c --grid 1 by=1 y=[1]", 2, "no parameter 'y'; it takes (n, by, x)");
    EXPECT_FAILS("twill run scale.c --grid 1 by=1 x=1", 2, "wanted an array");
    EXPECT_FAILS("twill run scale.c --grid 1 by=1 x=[1] --print z", 2, "no parameter 'z'");
    EXPECT_FAILS("twill run scale.c --grid 1 by=1 x=[1] --step by=2", 2, "'by' is not one");
    EXPECT_FAILS("twill run many.c --grid 1", 2, "name one after the file: fixed, pairs, shaped");
    EXPECT_FAILS("twill run many.c other --grid 1", 2, "no kernel 'other'");
}

Test(command, extents_come_from_shapes)
{
    EXPECT_PRINTS("twill run many.c shaped --grid 0 a=zeros:5x12 b=zeros:2 --print n --print m", "3\n4\n");
    // With n = 0, no length of `a` depends on m, and both 4 and 5 give that of `b`.
    EXPECT_FAILS("twill run many.c shaped --grid 0 a=zeros:2x0 b=zeros:2", 2, "no value for 'm'");
    EXPECT_FAILS("twill run many.c shaped --grid 0 a=zeros:5 b=zeros:2", 2, "'a' of 'shaped' wants an array of rank 2");
}

Test(command, structs_print_in_braces_after_the_kernels_own_output)
{
    EXPECT_PRINTS("twill run many.c pairs --grid 1 'p={-1,0.1}' all=zeros:2 --print all", "hi\n{0,0} {-1,0.1}\n");
}

Test(command, timing_leaves_the_results_of_one_launch)
{
    EXPECT_PRINTS(
        "twill run scale.c --grid 2 by=4 x=[1,2] --print x --time 2>time && grep -c '^median [0-9.]* ms' time",
        "3 6\n1\n");
    EXPECT_PRINTS("twill run many.c pairs --grid 1 'p={}' all=zeros:2 --time", "hi\n");
}

Test(command, a_saved_array_loads_again)
{
    EXPECT_PRINTS("twill run scale.c --grid 2 by=4 x=[1,2] --save 'x=é $(a) b=c.npy' &&\n"
                  "twill run scale.c --grid 2 by=6 'x=@é $(a) b=c.npy' --print x",
                  "6 12\n");
    EXPECT_FAILS("twill run many.c shaped --grid 0 'b=@é $(a) b=c.npy'", 2, "dtype is int32, but float needs float32");
    EXPECT_FAILS("twill run scale.c --grid 2 by=6 x=@absent.npy", 2, "No such file");
}

Test(command, a_failed_save_leaves_the_old_file_whole)
{
    write_file("old.npy", "precious");
    EXPECT_FAILS("ulimit -f 8; twill run scale.c --grid 1 by=1 x=zeros:100000 --save x=old.npy", 2,
                 "cannot write 'old.npy'");
    EXPECT_FAILS("twill run scale.c --grid 1 by=0 x=zeros:1 --save x=old.npy", 1, "division by zero");
    EXPECT_PRINTS("cat old.npy; ls -A | grep -c twill; true", "precious0\n");
}

Test(command, compile_emits_each_form_with_no_device)
{
    EXPECT_MENTIONS(shell("twill compile scale.c --emit ir")->out, "store");
    EXPECT_MENTIONS(shell("twill compile scale.c --emit cpu | cc -fsyntax-only -w -xc - && echo fine")->out, "fine");
    EXPECT_FAILS("twill compile scale.c --emit rust", 2, "ir, cuda, ptx, opencl or cpu");
#ifdef TW_WITH_OPENCL
    EXPECT_MENTIONS(shell("twill compile scale.c --emit opencl")->out, "__kernel");
#endif
#ifdef TW_WITH_CUDA
    EXPECT_MENTIONS(shell("twill compile scale.c --emit cuda")->out, "__global__");
    EXPECT_MENTIONS(shell("twill compile scale.c --emit ptx")->out, ".entry");
#endif
}

Test(command, compile_takes_specialised_values_or_a_whole_launch)
{
    EXPECT_FAILS("twill compile many.c fixed --emit ir", 2, "the specialised 'n'");
    EXPECT_MENTIONS(shell("twill compile many.c fixed n=31337 --emit ir")->out, "31337");
    EXPECT_PRINTS("twill compile many.c n=1 --emit ir | grep -c '^// ---- kernel'", "3\n");
    EXPECT_PRINTS("twill compile scale.c --emit ir --grid 2 by=1 x=[1,2] >fits &&\n"
                  "twill compile scale.c --emit ir --grid 3 by=1 x=[1,2] >overruns &&\n"
                  "test $(grep -c check fits) -lt $(grep -c check overruns)",
                  "");
}
