// An index that is consecutive in most places is right in the others too: at a clamp, a wrap and the end of a row.
// run: --grid 1031,131 w=1031 h=131 m=100 in=random:135061 out=zeros:7x135061 --print out
// digest: 511ee4ad52ae3ccf
// run: --grid 70,9 w=70 h=9 m=3 in=random:630 out=zeros:7x630 --print out
// digest: 99c291db437fde84
// run: --grid 64,8 w=64 h=8 m=63 in=random:512 out=zeros:7x512 --print out
// digest: ff281cb503c4c669
#include <twill/kernel.h>

static int within(int i, int n)
{
    return i < 0 ? 0 : i >= n ? n - 1 : i;
}

TW_KERNEL void taps(int w, int h, int m, int n, const unsigned in[n], unsigned out[7][n])
{
    int x = tw_global_id(0), y = tw_global_id(1), i = y * w + x;
    out[0][i] = in[within(y - 1, h) * w + within(x - 2, w)] + 3 * in[within(y + 1, h) * w + within(x + 5, w)];
    out[1][i] = in[y * w + (x + 9) % w] - in[i / m];
    out[2][i] = in[i & m] ^ in[(unsigned)(x - 40) < 20u ? i - 40 : i];
    out[3][y * w + (x + m) % w] = in[i];
    for (int d = -m % 5; d <= 2; d++)
        out[4][i] += in[y * w + within(x + d, w)];
    if (in[i] % 3)
        out[5][i] = in[within(2 * x - 7, n)] + in[i % m];
    out[6][i] = in[n - 1 - i] + in[(uint8_t)x];
}
