// From the code of one item to the code of a CPU thread.
#include "compiler/passes/loops/loops.h"

void tw_map_to_loops(tw_pipeline *p, tw_grid_hints hints)
{
    bool in_gangs = tw_loops_use_gangs(p);
    if (p->function->kernel.signature->has_group) {
        uint32_t count = tw_lower_groups(p, (tw_group_lowering){.native_warps = in_gangs});
        tw_tidy(p);
        loops_plan plan = tw_loops_choose(p, hints, in_gangs);
        tw_pipeline_take(p, tw_loops_cut(p, &plan, count), "tw_loops_cut");
    } else {
        loops_plan plan = tw_loops_choose(p, hints, in_gangs);
        TW_RUN(p, tw_pass_lower_checks);
        tw_pipeline_take(p, tw_loops_tile(p, &plan), "tw_loops_tile");
    }
    tw_tidy(p);
    if (p->function->kernel.lanes > 1) {
        TW_RUN(p, tw_pass_widen);
        tw_tidy(p);
    }
    TW_RUN(p, tw_pass_stride);
}
