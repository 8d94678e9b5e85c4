// At -O0 on the CPU, gdb steps through a kernel's own lines and prints its variables.
#include "shell.h"

TestSuite(debugger, .init = enter_scratch_folder, .fini = leave_scratch_folder, .timeout = 120);

static const char kernel[] = "#include <twill/kernel.h>\n"
                             "static int less(int i)\n"
                             "{\n"
                             "    return i - 1;\n"
                             "}\n"
                             "TW_KERNEL void walk(float a, int v0, float *y)\n"
                             "{\n"
                             "    int64_t i = tw_global_id(0);\n"
                             "    int below = less(v0);\n"
                             "    unsigned u32 = 4000000000u;\n"
                             "    y[i] = a + below + u32;\n"
                             "}\n";

Test(debugger, steps_through_lines_and_prints_variables)
{
    if (shell("gdb -batch -nx -ex run --args true | grep -q 'exited normally'")->status != 0)
        cr_skip_test("gdb is missing, or may not trace a process here");
    write_file("walk.c", kernel);
    write_file("steps", "set breakpoint pending on\n"
                        "tbreak walk.c:8\n"
                        "run\n"
                        "tbreak walk.c:10\n"
                        "continue\n"
                        "next\n"
                        "printf \"= %g %d %d %ld \", a, v0_, less_i, i\n"
                        "output below\n"
                        "echo \\040\n"
                        "output u32_\n"
                        "echo \\n\n");
    EXPECT_PRINTS("gdb -batch -nx -x steps --args twill run walk.c --on cpu -O0 --grid 1 a=2.5 v0=-3 y=[0] |"
                  "grep -oE '^(= .*|[0-9]+\t)|walk_twill'",
                  "walk_twill\n8\t\nwalk_twill\n10\t\n11\t\n= 2.5 -3 -3 0 -4 4000000000\n");
}
