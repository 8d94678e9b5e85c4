// An atomic returns what the cell held just before it, so tickets are unique and a loop of compare-and-swap loses nothing.
// run: --grid 67,9 every=1 state=[0,0,0,0] taken=zeros:603 --print state --print taken
// expect: 603 11 1809 603 1*603
// run: --grid 67,9 every=3 state=[0,0,0,0] taken=zeros:603 --print state --print taken
// expect: 207 11 621 207 1*207 0*396
// run: --grid 5 every=1 state=[0,0,0] taken=zeros:5
// fault: out of bounds | @beyond | index 3 | length 3 | item (0,0,0)
#include <twill/kernel.h>

TW_KERNEL void tickets(int every, uint32_t *state, int *taken)
{
    if (tw_global_id(0) % every)
        return;
    uint32_t ticket = tw_atomic_add(&state[0], 1);
    taken[ticket]++;
    if (tw_atomic_or(&state[1], 1) == 0) // only the first to arrive
        tw_atomic_add(&state[1], 10);

    uint32_t seen = tw_atomic_load(&state[2]), expected;
    do {
        expected = seen;
        seen = tw_atomic_cas(&state[2], expected, expected + 3);
    } while (seen != expected);
    tw_atomic_add(&state[3], 1); // @beyond
}
