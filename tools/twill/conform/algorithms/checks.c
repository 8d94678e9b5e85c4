#include "rig.h"

const tw_check *tw_check_at(size_t index)
{
    static const tw_check *const lists[] = {reduction_checks, scan_checks, sort_checks, selection_checks, other_checks};
    for (size_t i = 0; i < TW_COUNT(lists); i++)
        for (const tw_check *check = lists[i]; check->name; check++)
            if (index-- == 0)
                return check;
    return NULL;
}

typedef struct {
    const tw_check *check;
    tw_subject subject;
} attempt;

static void run(tw_scope *scope, void *data)
{
    const attempt *a = data;
    tw_rig rig = new_rig(scope, a->subject);
    a->check->body(&rig);
}

tw_status tw_check_run(tw_arena *arena, const tw_check *check, tw_subject subject)
{
    return tw_scope_run(arena, run, &(attempt){check, subject});
}
