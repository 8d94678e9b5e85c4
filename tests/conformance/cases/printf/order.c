// Output comes item by item, by z, then y, then x, and an item that faults keeps what it printed before.
// run: --grid 67,9,2 every=400 divisor=1
// output: (0,0,0) 0
// output: (65,5,0) 0
// output: (65,5,0) 1
// output: (63,2,1) 0
// output: (63,2,1) 1
// output: (63,2,1) 2
// output: (61,8,1) 0
// run: --grid 1 every=1 divisor=0
// output: (0,0,0) 0
// fault: division by zero | @divide
// run: --grid 0 every=1 divisor=1
// expect:
#include <twill/kernel.h>

TW_KERNEL void announce(int every, int divisor)
{
    int x = tw_global_id(0), y = tw_global_id(1), z = tw_global_id(2);
    int number = (z * tw_global_size(1) + y) * tw_global_size(0) + x;
    if (number % every)
        return;
    for (int line = 0; line <= number / every % 3;) {
        printf("(%d,%d,%d) %d\n", x, y, z, line);
        line += 1 / divisor; // @divide
    }
}
