// An index that a loop changes by something other than a constant step still faults when a late round takes it out of
// range, upwards or downwards. In each launch the first rounds are in range.
// run: --grid 3 up=4 down=3 by=2 skip=4 turns=5 narrow=4 x=iota:9 sum=zeros:3 --print sum
// expect: 65*3
// run: --grid 3 up=5 down=0 by=2 skip=0 turns=0 narrow=0 x=iota:9 sum=zeros:3
// fault: out of bounds | @doubled | index 16 | length 9 | item (0,0,0)
// run: --grid 3 up=0 down=4 by=3 skip=0 turns=0 narrow=0 x=iota:9 sum=zeros:3
// fault: out of bounds | @falling | index -1 | length 9 | item (0,0,0)
// run: --grid 3 up=0 down=0 by=2 skip=7 turns=0 narrow=0 x=iota:9 sum=zeros:3
// fault: out of bounds | @sometimes | index 9 | length 9 | item (0,0,0)
// run: --grid 3 up=0 down=0 by=2 skip=0 turns=7 narrow=0 x=iota:9 sum=zeros:3
// fault: out of bounds | @swapped | index 13 | length 9 | item (0,0,0)
// run: --grid 3 up=0 down=0 by=2 skip=0 turns=0 narrow=5 x=iota:9 sum=zeros:3
// fault: out of bounds | @wrapped | index -8 | length 9 | item (0,0,0)
#include <twill/kernel.h>

TW_KERNEL void carried(int up, int down, int by, int skip, int turns, int narrow, const int *x, int *sum)
{
    int total = 0;
    for (int round = 0, j = 1; round < up; round++, j *= 2)
        total += x[j]; // @doubled
    for (int round = 0, j = 8; round < down; round++, j = j * 3 / 4 - by)
        total += x[j]; // @falling
    for (int round = 0, j = 0; round < skip; round++) {
        total += x[j]; // @sometimes
        if (round & 1)
            j += 3;
    }
    for (int round = 0, j = 1, next = 2; round < turns; round++) {
        total += x[j]; // @swapped
        int after = j + next;
        j = next;
        next = after;
    }
    for (int round = 0, j = 0; round < narrow; round++, j += 1 << 29)
        total += x[j >> 28]; // @wrapped
    sum[tw_global_id(0)] = total;
}
