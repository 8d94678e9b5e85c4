// A pointer takes a view of any stride or alignment, or a dense one of any rank, and its results are the same.
// run: --grid 131 x=random:131 y=iota:131 --print y
// digest: 0e629d89137f41e9
// run: --grid 131 x=random:131 y=iota:131 --print y --shift x=1 --shift y=3
// digest: 0e629d89137f41e9
// run: --grid 131 x=random:131 y=iota:131 --print y --step x=3 --step y=-1
// digest: 0e629d89137f41e9
// run: --grid 131 x=random:131 y=iota:131 --print y --step x=-2 --step y=5 --shift y=1
// digest: 0e629d89137f41e9
// run: --grid 132 x=random:2x6x11 y=iota:4x33 --print y
// digest: ebd54cf8553c603f
// run: --grid 131 x=random:131 y=x --print y
// digest: 0d4b91af05e7823f
// run: --grid 131139 x=random:131139 y=iota:131139 --print y
// digest: 9f0d72da582721a5
// run: --grid 131139 x=random:131139 y=iota:131139 --print y --step x=2 --shift y=1
// digest: 9f0d72da582721a5
// run: --grid 131139 x=zeros:131101 y=zeros:131139
// fault: out of bounds | @add | index 131101 | item (131101,0,0)
// run: --grid 4 x=[1,2,3] y=zeros:4 --step x=-2 --step y=2
// fault: out of bounds | @add | 'x' | index 3 | length 3 | item (3,0,0)
#include <twill/kernel.h>

TW_KERNEL void accumulate(const float *x, float *y)
{
    const float *mine = x + tw_global_id(0);
    y[tw_global_id(0)] += *mine / 4; // @add
}
