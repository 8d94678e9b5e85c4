// The arguments may fill 1 KiB, and an array among them is indexed and checked like any other.
// run: --grid 3 table={[5,6,7],9} at=[0,2,246] --print at
// expect: 14 16 9
// run: --grid 3 table={[5,6,7],9} at=[0,247,2]
// fault: out of bounds | @entry | index 247 | length 247 | item (1,0,0)
#include <twill/kernel.h>

struct table {
    int entries[247];
    int last;
};

TW_KERNEL void look_up(struct table table, int *at)
{
    int64_t i = tw_global_id(0);
    at[i] = table.entries[at[i]] + table.last; // @entry
}
