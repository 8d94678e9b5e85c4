// One item's fault is reported at its first failing check, and its neighbours have each of their effects once.
// run: --grid 64 bad=37 stage=0 in=iota:65 copies=zeros:64 counts=zeros:64
// fault: out of bounds | @first | item (37,0,0)
// run: --grid 64 bad=37 stage=1 in=iota:65 copies=zeros:64 counts=zeros:64
// fault: out of bounds | @second | item (37,0,0)
// run: --grid 64 bad=37 stage=2 in=iota:65 copies=zeros:64 counts=zeros:64
// fault: out of bounds | @stored | item (37,0,0)
// run: --grid 64 bad=37 stage=3 in=iota:65 copies=zeros:64 counts=zeros:64
// fault: out of bounds | @counted | item (37,0,0)
#include <assert.h>
#include <twill/kernel.h>

TW_KERNEL void stages(int bad, int stage, const int *in, int *copies, int *counts)
{
    int i = tw_global_id(0), j = in[i], fails = j == bad ? stage : -1;
    j = fails == 0 ? 65 : fails == 1 ? 64 : j;
    int first = in[j]; // @first
    copies[i] = first + in[j + 1]; // @second
    int sum = in[fails == 2 ? -1 : j]; // @stored
    for (int round = 0; round < in[2]; round++) {
        sum += in[fails == 3 && round ? -1 : j]; // @counted
        counts[i]++;
        assert(counts[i] == round + 1);
    }
    copies[i] = sum;
}
