// `twill conform`: that the runner fails what it should, and what it says of a user's kernel.
#include "shell.h"

#include <stdio.h>

static const char kernels[] =
    "#include <math.h>\n"
    "#include <twill/kernel.h>\n"
    "TW_KERNEL void twice(float *x) { x[tw_global_id(0)] *= 2; } // @twice\n"
    "TW_KERNEL void greet(void) { printf(\"hello\\n\"); }\n"
    "TW_KERNEL void sloppy(float x[1][1], float out[1][1]) { out[0][0] = nextafterf(sqrtf(x[0][0]), 9); }\n"
    "TW_KERNEL void waves(float *x) { x[tw_global_id(0)] = sinf(x[tw_global_id(0)]) * 1000; }\n"
    "TW_KERNEL void race(int *x) { x[tw_global_id(0) + 1] = x[tw_global_id(0)] + 1; }\n"
    "TW_KERNEL void unwritten(int *x) { int own[4]; own[0] = 1; *x = own[*x]; }\n"
    "TW_KERNEL TW_GROUP(4) void diverge(void) { if (tw_local_id(0) & 1) tw_barrier(); else tw_barrier(); }\n";

static void set_up(void)
{
    enter_scratch_folder();
    write_file("kernels.c", kernels);
}

TestSuite(conform, .init = set_up, .fini = leave_scratch_folder, .timeout = 300);

static const outcome *run_case(const char *comments)
{
    char text[2048];
    snprintf(text, sizeof text, "%s\n%s", comments, kernels);
    write_file("case.c", text);
    return shell("twill conform --cases case.c --on reference -O0 --junit results.xml");
}

Test(conform, a_mark_names_the_file_whatever_its_extension)
{
    run_case("// run: twice --grid 2 x=[1]\n// fault: @twice");
    EXPECT_PRINTS("mv case.c case.C && twill conform --cases case.C --on reference -O0 | tail -1",
                  "1 passed, 0 failed, 0 skipped\n");
}

Test(conform, a_case_that_holds_passes)
{
    const outcome *done =
        run_case("// run: twice --grid 3\n// and: x=[1,1,\n// and: 0.5] --print x\n// expect: 2*2\n// expect: 1\n"
                 "// run: twice --grid 1 x=[1.00001] --print x\n// near: 2\n// like: reference\n"
                 "// run: twice --grid 2 x=[1]\n// fault: @twice | index 1\n"
                 "// run: twice --grid 2\n// refuse: 'x'\n"
                 "// run: greet --grid 2\n// output: hello\n// output: hello\n"
                 "// run: sloppy --grid 1 x=[[4]] out=[[0]] --print x --print x --print out\n// ulp: sqrt 1");
    cr_expect_eq(done->status, 0, "%s", done->out);
    EXPECT_MENTIONS(done->out, "\n6 passed, 0 failed, 0 skipped\n");
    EXPECT_PRINTS("grep -c '<testcase' results.xml", "6\n");
}

Test(conform, a_case_may_have_any_line_ends_and_blanks_before_them)
{
    const outcome *done =
        run_case("// run: own --grid 2 x=[1]\r// fault: @own | index 1\r\n#include <twill/kernel.h>\r\n"
                 "TW_KERNEL void own(int *x) { x[tw_global_id(0)] = 0; } // @own \t\r");
    EXPECT_MENTIONS(done->out, "\n1 passed, 0 failed, 0 skipped\n");
}

Test(conform, each_kind_of_outcome_can_fail)
{
    static const char *const wrong[][2] = {
        {"// run: twice --grid 2 x=[1,2] --print x\n// expect: 2 4.0000005", "x[1] is 4, not 4.0000005"},
        {"// run: twice --grid 1 x=[0] --print x\n// expect: -0", "x[0] is 0, not -0"},
        {"// run: twice --grid 2 x=[1,2] --print x\n// expect: 2", "prints 2 values, and the case lists 1"},
        {"// run: twice --grid 1 x=[1] --print x\n// near: 2.001", "x[0] is 2, not 2.001"},
        {"// run: twice --grid 1 x=[1] --print x\n// digest: 0", "the digest is"},
        {"// run: twice --grid 2 x=[1] --print x\n// expect: 2", "out of bounds"},
        {"// run: twice --grid 1 x=[1]\n// fault: index", "expected a fault, got none"},
        {"// run: twice --grid 13 x=zeros:12\n// fault: index 1", "lacks \"index 1\""},
        {"// run: twice --grid 2 x=[1]\n// refuse: x", "expected a refusal"},
        {"// run: greet --grid 1\n// output: hullo", "is \"hello\", not \"hullo\""},
        {"// run: greet --grid 2\n// output: hello", "line 2 of the output"},
        {"// run: sloppy --grid 1 x=[[4]] out=[[0]] --print x --print x --print out\n// ulp: sqrt 0.5",
         "1 ULP, above 0.5"},
    };
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        const outcome *done = run_case(wrong[i][0]);
        cr_expect_eq(done->status, 1, "%s", wrong[i][0]);
        EXPECT_MENTIONS(done->out, wrong[i][1]);
        EXPECT_MENTIONS(done->out, "case.c:1: failed on reference -O0");
        EXPECT_PRINTS("grep -c '<failure message=\"[^\"<]*\"/>' results.xml", "1\n");
    }
}

Test(conform, a_malformed_case_is_refused)
{
    EXPECT_MENTIONS(run_case("// run: greet --grid 1")->err, "case.c:1: this run has no outcome");
    EXPECT_MENTIONS(run_case("// run: greet --grid 1\n// fault: @nowhere")->err,
                    "case.c:2: no line ends in '// @nowhere'");
    EXPECT_MENTIONS(run_case("")->err, "needs a '// run:' line");
}

Test(conform, a_crash_fails_its_case_and_the_suite_goes_on)
{
    write_file("case.c", "// run: --grid 1\n// expect:\n#include <twill/kernel.h>\nTW_KERNEL void idle(void) {}\n");
    // The compiler that it is given builds the kernel, with a constructor that crashes whoever loads it.
    write_file("bomb.c", "__attribute__((constructor)) static void bomb(void) { __builtin_trap(); }\n");
    write_file("bad-cc", "#!/bin/sh\nexec cc bomb.c \"$@\"\n");
    const outcome *done = shell("chmod +x bad-cc; TWILL_CACHE=cache TWILL_CC=./bad-cc twill conform --cases case.c "
                                "--on cpu,reference -O0 --jobs 1");
    cr_expect_eq(done->status, 1);
    EXPECT_MENTIONS(done->out, "the process crashed");
    EXPECT_MENTIONS(done->out, "1 passed, 1 failed");
}

Test(conform, the_algorithms_are_a_topic_at_one_level)
{
    const outcome *done = shell("twill conform --only algorithms/move_sequences --on reference --junit results.xml");
    EXPECT_MENTIONS(done->out, "algorithms           -    -    ok\n");
    EXPECT_MENTIONS(done->out, "1 passed, 0 failed, 0 skipped");
    EXPECT_PRINTS("grep -c '<testcase' results.xml", "1\n");
    // With this compiler, a kernel returns at once.
    write_file("bad-cc", "#!/bin/sh\nsed '/_twill(.*{$/s/$/return;/' | cc \"$@\"\n");
    done = shell("chmod +x bad-cc; TWILL_CACHE=cache TWILL_CC=./bad-cc twill conform --only move_sequences --on cpu");
    cr_expect_eq(done->status, 1);
    EXPECT_MENTIONS(done->out, "algorithms/move_sequences: failed on cpu -O2");
    EXPECT_MENTIONS(done->out, "element 0 of 300 of float is");
}

Test(conform, the_suite_is_built_in)
{
    EXPECT_MENTIONS(shell("twill conform --only printf,refusals/arguments --on reference")->out,
                    "printf               ok   ok   ok\n");
    EXPECT_FAILS("twill conform --only nothing", 2, "the topics are");
    EXPECT_FAILS("twill conform --on opencl:99", 3, "opencl");
    EXPECT_FAILS("twill conform --grid 1", 2, "--grid needs a kernel file");
}

Test(conform, an_exact_kernel_is_compared_by_bits)
{
    const outcome *done = shell("twill conform kernels.c twice --grid 100 x=random:100 --on cpu -O2");
    cr_expect_eq(done->status, 0);
    EXPECT_MENTIONS(done->out, "Comparing bits");
    EXPECT_MENTIONS(done->out, "cpu        same\n");
}

Test(conform, a_math_function_brings_a_tolerance)
{
    const outcome *done = shell("twill conform kernels.c waves --grid 9999 x=iota:9999 --on cpu -O2");
    cr_expect_eq(done->status, 0);
    EXPECT_MENTIONS(done->out, "sinf at kernels.c:6:");
    EXPECT_MENTIONS(done->out, "tolerance of 0.0001");

    done = shell("twill conform kernels.c waves --grid 9999 x=iota:9999 --on cpu -O2 --tolerance 0");
    cr_expect_eq(done->status, 1);
    EXPECT_MENTIONS(done->out, "first at x[");
    EXPECT_MENTIONS(done->out, "Likely cause: a math function");
}

Test(conform, findings_and_faults_fail)
{
    static const char *const kernels_at_fault[][2] = {
        {"race --grid 100 x=zeros:101", "data race"},
        {"unwritten --grid 1 x=[2]", "unwritten memory"},
        {"diverge --grid 4", "divergent barrier"},
        {"twice --grid 2 x=[1]", "out of bounds"},
    };
    for (size_t i = 0; i < sizeof kernels_at_fault / sizeof *kernels_at_fault; i++) {
        char command[128];
        snprintf(command, sizeof command, "twill conform kernels.c %s --on reference", kernels_at_fault[i][0]);
        const outcome *done = shell(command);
        cr_expect_eq(done->status, 1, "%s", command);
        EXPECT_MENTIONS(done->out, kernels_at_fault[i][1]);
    }
}

Test(conform, native_probes_stand_beside_twills_answers)
{
    EXPECT_PRINTS("twill conform --native --on cpu >table && grep -E '^(sizeof.long|misrounded a)' table | tr -s ' '",
                  "sizeof(long) 8 8\nmisrounded a / b, of 4096 0 0\n");
    EXPECT_PRINTS("grep -c -E '^(100 / 0 .* a fault|.int.3e9f .* 2147483647|a . b - c is fused .* 1)$' table", "3\n");
}

#ifdef TW_WITH_CUDA
Test(conform, native_probes_reach_the_cuda_driver)
{
    const outcome *probed = shell("LD_LIBRARY_PATH='" BUILD_FOLDER
                                  "/tests/drivers/fakes' TWILL_CACHE=cache twill conform --native --on cuda");
    if (strstr(probed->err, "NVRTC"))
        cr_skip_test("%s", probed->err);
    cr_assert(probed->status == 0 && strstr(probed->out, "Fake GPU") && !strstr(probed->out, "crash"), "%s%s",
              probed->out, probed->err);
}
#endif
