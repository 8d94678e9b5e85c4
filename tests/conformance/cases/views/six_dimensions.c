// A view may have six dimensions, each with a stride and a bound of its own.
// run: --grid 5,4,3 v=iota:2x3x2x4x1x5 last=0 --print v
// digest: eb2104d8ad9fe02c
// run: --grid 5,4,3 v=iota:2x3x2x4x1x5 last=0 --print v --transpose v --step v=-1,2,1,-2,3,1
// digest: eb2104d8ad9fe02c
// run: --grid 5,4,3 v=iota:2x3x2x4x1x5 last=1
// fault: out of bounds | @store | index 1 | length 1 | item (0,0,0)
// run: --grid 5,4,4 v=iota:2x3x2x4x1x5 last=0
// fault: out of bounds | @load | index 3 | length 3 | item (0,0,3)
#include <twill/kernel.h>

TW_KERNEL void deep(int n, int16_t v[2][n][2][n + 1][1][2 * n - 1], int last)
{
    int x = tw_global_id(0), y = tw_global_id(1), z = tw_global_id(2);
    int value = v[0][z][1][y][0][x]; // @load
    v[1][z][0][y][last][x] = value * 100 + sizeof v[0] / sizeof v[0][0][0][0][0][0]; // @store
}
