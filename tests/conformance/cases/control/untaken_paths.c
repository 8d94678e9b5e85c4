// An item neither loads, stores nor divides on a path that it does not take, and no item runs past the grid's end.
// run: --grid 3 values=[6,0,-4,0,0,0,0,0] absent=none far=1000000000 out=zeros:8 --print out
// expect: 102 -1 -3 0 0 0 0 0
// run: --grid 4 values=[3,3,0,12] absent=none far=-1 out=zeros:4 --print out
// expect: 104 1004 -1 1
// run: --grid 131 values=zeros:131 absent=none far=131 out=zeros:131 --print out
// expect: 99 999*130
// run: --grid 2 values=[1,2] absent=[5,7] far=1 out=zeros:2 --print out
// expect: 119 15
#include <twill/kernel.h>

TW_KERNEL void avoid(const int *values, const int *absent, int64_t far, int *out)
{
    int64_t i = tw_global_id(0);
    int result = values[i] ? 12 / values[i] : -1;
    result += 100 * (i == 0 || (values[i - 1] == 77 && values[far]));
    result += 1000 * (i > 0 && values[i - 1] == values[i]);
    if (absent)
        result += absent[i];
    if (far >= 0 && far < tw_len(values))
        result += values[far];
    for (int pass = 0; pass < values[i] - 100; pass++)
        out[far] = values[far] / (int)(far - far);
    if (i > 1000)
        out[-1] = 1 % values[far];
    out[i] = result;
}
