// Of many items that fault, the message names the lowest by z, then y, then x, and that item's own first fault.
// run: --grid 131,19,3 early=-1 late=-1 data=[1,2] --print data
// expect: 1 2
// run: --grid 131,19,3 early=0 late=0 data=[1,2]
// fault: out of bounds | @early | index 2 | length 2 | item (0,0,0)
// run: --grid 131,19,3 early=100 late=99 data=[1,2]
// fault: division by zero | @late | item (99,0,0)
// run: --grid 131,19,3 early=131 late=130 data=[1,2]
// fault: division by zero | @late | item (130,0,0)
// run: --grid 131,19,3 early=463 late=530 data=[1,2]
// fault: out of bounds | @early | index 72 | length 2 | item (70,3,0)
// run: --grid 131,19,3 early=4978 late=4977 data=[1,2]
// fault: division by zero | @late | item (130,18,1)
// run: --grid 131,19,3 early=7466 late=-1 data=[1,2]
// fault: out of bounds | @early | index 132 | item (130,18,2)
// run: --grid 100000 early=77777 late=88888 data=[1,2]
// fault: out of bounds | @early | index 77779 | item (77777,0,0)
#include <twill/kernel.h>

TW_KERNEL void from_here_on(int64_t early, int64_t late, int *data)
{
    int64_t x = tw_global_id(0),
            number = (tw_global_id(2) * tw_global_size(1) + tw_global_id(1)) * tw_global_size(0) + x;
    int value = data[early >= 0 && number >= early ? x + 2 : 0]; // @early
    value /= late < 0 || number < late; // @late
    if (value != 1)
        data[1] = value;
}
