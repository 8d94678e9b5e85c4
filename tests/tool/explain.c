// `twill explain`.
#include "shell.h"

static void set_up(void)
{
    enter_scratch_folder();
    write_file("slow.c",
               "#include <twill/kernel.h>\r\n"
               "struct cell { char tag; double value; unsigned low : 3, high : 7; };\r\n"
               "TW_KERNEL void plain(const float *x, float *y) { y[tw_global_id(0)] = x[tw_global_id(0)]; }\r\n"
               "TW_KERNEL TW_GROUP(32) void slow(int n, struct cell *cells, const int *at, int *out)\r\n"
               "{\r\n"
               "    int i = tw_global_id(0), own[4] = {0};\r\n"
               "    cells[i].tag = 1;\r\n"
               "    for (int j = 0; j < at[i]; j++)\r\n"
               "        own[j & 3] += at[at[i]] / n;\r\n"
               "    if (own[0] > 4)\r\n"
               "        tw_atomic_add(out, 1);\r\n"
               "}");
}

TestSuite(explain, .init = set_up, .fini = leave_scratch_folder, .timeout = 300);

Test(explain, shows_the_layout_of_arguments_and_structs)
{
    const char *text = shell("twill explain slow.c slow | tr -s ' '")->out;
    EXPECT_MENTIONS(text, "groups of 32 x 1 x 1 items");
    EXPECT_MENTIONS(text, " 64 4 n: int32_t\n 72 32 cells: 1-D view of struct cell, written\n");
    EXPECT_MENTIONS(text, "struct cell: 24 bytes, aligned to 8\n");
    EXPECT_MENTIONS(text, " 1 7 (padding)\n 8 8 value: double\n");
    EXPECT_MENTIONS(text, "high: uint32_t, 7 bits from bit 3\n 18 6 (padding)\n");
}

Test(explain, names_each_slow_line_and_the_reason)
{
    EXPECT_PRINTS("twill explain slow.c slow | sed '1,/checks kept/d; /^$/d; s/: [nit].*//'",
                  "  slow.c:7: cells[i].tag = 1;\n    strided\n"
                  "  slow.c:8: for (int j = 0; j < at[i]; j++)\n    divergent loop\n"
                  "  slow.c:9: own[j & 3] += at[at[i]] / n;\n    check kept: bounds of 'at'\n    gather\n"
                  "    private memory\n    integer division\n"
                  "  slow.c:10\n    divergent branch\n"
                  "  slow.c:11\n    atomic\n");
}

Test(explain, a_whole_struct_is_not_strided)
{
    write_file("whole.c", "#include <twill/kernel.h>\n"
                          "typedef struct { float x, y, z; } point;\n"
                          "TW_KERNEL void whole(const point *a, const point *b, point *c) {\n"
                          "    point p = a[tw_global_id(0)];\n"
                          "    p.x += b[tw_global_id(0)].y;\n"
                          "    c[tw_global_id(0)] = p; }\n");
    EXPECT_PRINTS("twill explain whole.c | grep strided",
                  "    strided: neighbouring items are 12 bytes apart in 'b'\n");
}

Test(explain, counts_the_checks_of_a_level_or_of_one_launch)
{
    EXPECT_PRINTS("twill explain slow.c plain | tail -1", "  checks kept: 0 of 2\n");
    EXPECT_PRINTS("twill explain slow.c plain -O1 | grep kept:",
                  "  checks kept: 2 of 2\n    check kept: bounds of 'x'\n    check kept: bounds of 'y'\n");
    EXPECT_PRINTS("twill explain slow.c plain --grid 3 x=zeros:3 y=zeros:2 | grep kept:",
                  "  checks kept: 1 of 2\n    check kept: bounds of 'y'\n");
    EXPECT_PRINTS("twill explain slow.c | grep -c '^kernel'", "2\n");
    EXPECT_FAILS("twill explain slow.c absent", 2, "absent");
}
