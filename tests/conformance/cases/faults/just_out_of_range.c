// Checks that -O2 might prove needless still fault when a launch goes one element too far.
// run: --grid 67,9 w=67 n=603 shift=0 limit=8 flat=zeros:603 taps=zeros:8 last=zeros:67 --print last
// expect: 0*67
// run: --grid 67,9 w=67 n=603 shift=0 limit=8 flat=zeros:602 taps=zeros:8 last=zeros:67
// fault: out of bounds | @flat | index 602 | length 602 | item (66,8,0)
// run: --grid 67,9 w=-1 n=603 shift=0 limit=8 flat=zeros:603 taps=zeros:8 last=zeros:67
// fault: out of bounds | @flat | index -1 | item (0,1,0)
// run: --grid 67,3 w=1073741824 n=0 shift=0 limit=8 flat=zeros:603 taps=zeros:8 last=zeros:67
// fault: out of bounds | @flat | index -2147483648 | item (0,2,0)
// run: --grid 67,9 w=67 n=603 shift=0 limit=9 flat=zeros:603 taps=zeros:8 last=zeros:67
// fault: out of bounds | @loop | index 8 | length 8 | item (0,0,0)
// run: --grid 67,9 w=67 n=603 shift=1 limit=8 flat=zeros:603 taps=zeros:8 last=zeros:67
// fault: out of bounds | @shifted | index 67 | length 67 | item (66,0,0)
// run: --grid 67,9 w=67 n=603 shift=-1 limit=8 flat=zeros:603 taps=zeros:8 last=zeros:67
// fault: out of bounds | @shifted | index -1 | length 67 | item (0,0,0)
// run: --grid 67,9 w=67 n=603 shift=0 limit=7 flat=zeros:603 taps=zeros:7 last=zeros:67
// fault: out of bounds | @masked | index 7 | length 7 | item (7,0,0)
#include <twill/kernel.h>

TW_KERNEL void edges(int w, int n, int shift, int limit, const int *flat, const int *taps, int *last)
{
    int x = tw_global_id(0), y = tw_global_id(1), at = y * w + x, sum = 0;
    if (at < n)
        sum += flat[at]; // @flat
    for (int j = 0; j < limit; j++)
        sum += taps[j]; // @loop
    sum += taps[x & 7]; // @masked
    if (y == 0)
        last[x + shift] = sum; // @shifted
}
