// A switch whose arms store to a view stores only in the arm that it takes, at every level.
// run: --grid 7 choice=[3,-1,0,1000000,2,1,3] out=[1,1,1,1,1,1,1] --print out
// expect: 33 1 10 -5 23 121 33
// run: --grid 3 choice=[0,4,-7] out=[1] --print out
// expect: 10
// run: --grid 2 choice=[0,2] out=[1]
// fault: out of bounds | @two | index 1 | length 1 | item (1,0,0)
// run: --grid 7 choice=[3,3,3,3,3,3,3] out=zeros:7 --print out
// expect: 33*7
#include <twill/kernel.h>

TW_KERNEL void arms(const int *choice, int *out)
{
    int64_t i = tw_global_id(0);
    switch (choice[i]) {
    case 0: out[i] = 10; break;
    case 1: out[i] = 99; // falls through
    case 2:
        out[i] += 22; // @two
        break;
    case 3: out[i] = 33; return;
    case 1000000: out[i] = -5;
    }
}
