// Two specialised bools take their places in the arguments, so the view and the scalars after them do not shift.
// run: --grid 3 negate=true doubled=false values=[1,2,3] offset=-100 last=true --print values
// expect: 899 898 897
// run: --grid 3 negate=false doubled=true values=[1,2,3] offset=7 last=false --print values
// expect: 9 11 13
#include <stdbool.h>
#include <twill/kernel.h>

TW_KERNEL void adjust(TW_SPECIALIZED bool negate, TW_SPECIALIZED bool doubled, int *values, int8_t offset, bool last)
{
    int64_t i = tw_global_id(0);
    values[i] = values[i] * (negate ? -1 : 1) * (1 + doubled) + offset + 1000 * last;
}
