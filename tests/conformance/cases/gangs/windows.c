// Loops over an item's neighbourhood make each item's own rounds: at the edges, and where an index wraps within a gang.
// So do quotients by a divisor that all items share, and a load that a test guards.
// run: --grid 70,9 w=70 h=9 r=2 far=2147483600 d=7 in=random:630 out=zeros:6x630 --print out
// digest: 5e838be3ee052508
// run: --grid 96,8 w=96 h=8 r=3 far=-40 d=-2147483648 in=random:768 out=zeros:6x768 --print out
// digest: 55ef70a3623ddbe8
// run: --grid 96,8 w=96 h=8 r=0 far=2147483615 d=1 in=random:768 out=zeros:6x768 --print out
// digest: 20438125cf5f2b72
#include <twill/kernel.h>

TW_KERNEL void around(int w, int h, int r, int far, int d, int n, const int *in, unsigned out[6][n])
{
    int x = tw_global_id(0), y = tw_global_id(1), at = y * w + x, most = 0;
    for (int j = y - r; j <= y + r; j++)
        for (int i = x - r; i <= x + r; i++)
            if (i >= 0 && j >= 0 && i < w && j < h && in[j * w + i] > most)
                most = in[j * w + i];
    out[0][at] = most;
    unsigned sum = 0, first = (unsigned)far + x, last = first + r + 1;
    for (int i = x < r ? 0 : x - r; i < (x + r < w ? x + r : w); i++)
        sum = 3 * sum + (i < 5 || in[y * w + i - 5] < 0 ? 1 : i);
    out[1][at] = sum;
    unsigned rounds = 0;
    for (int i = (int)first; i < (int)last; i++)
        rounds += 1 + (in[at] & 1);
    for (unsigned i = first; i < last; i++)
        rounds += 100 + (in[at] & 2);
    out[2][at] = rounds;
    out[3][at] = in[at] / d + 3u * (in[at] % d);
    out[4][at] = (unsigned)in[at] / d + 3 * ((unsigned)in[at] % d);
    out[5][at] += 1;
    for (int i = (int)first; i < (int)last; i++)
        out[5][at] += 2;
}
