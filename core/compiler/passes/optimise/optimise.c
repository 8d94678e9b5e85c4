// The order of the passes that suit every target.
#include "compiler/passes/optimise/optimise.h"

// Runs a pass, and restores normal form if it changed anything.
static bool run_and_promote(tw_pipeline *p, tw_pass *pass, const char *name)
{
    return tw_pipeline_take(p, pass(p), name) && TW_RUN(p, tw_pass_promote);
}

#define RUN_AND_PROMOTE(p, pass) run_and_promote(p, pass, #pass)

void tw_tidy(tw_pipeline *p)
{
    TW_RUN(p, tw_pass_promote);
    if (p->level == 0)
        return;
    RUN_AND_PROMOTE(p, tw_pass_straighten);
    RUN_AND_PROMOTE(p, tw_pass_flatten);
}

void tw_optimise_plan(tw_pipeline *p)
{
    if (p->level > 0)
        TW_RUN(p, tw_pass_straighten);
    TW_RUN(p, tw_pass_promote);
    TW_RUN(p, tw_pass_resolve_objects);
    tw_tidy(p);
}

void tw_optimise_variant(tw_pipeline *p)
{
    tw_tidy(p);
}
