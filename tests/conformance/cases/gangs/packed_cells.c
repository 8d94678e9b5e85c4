// Arithmetic on bytes and shorts gives C's answer, whether it fits 16 bits or not, and whatever the cells' spacing.
// run: cells --grid 523 w=77 u=random:2100 s=random:523 h=random:523 g=random:523 out=zeros:14x523 wide=zeros:5x523
// and: --print out --print wide
// digest: e5a9ed45c8032965
// run: cells --grid 256 w=-70000 u=iota:1100 s=random:256 h=random:256 g=random:256 out=zeros:14x256 wide=zeros:5x256
// and: --print out --print wide
// digest: cd83ba07e2f919da
// run: bytes --grid 523 w=-70001 u=random:2100 s=random:523 out=zeros:9x523 --print out
// digest: c2a4771152eb15bc
#include <math.h>
#include <twill/kernel.h>

TW_KERNEL void cells(int w, int n, const uint8_t *u, const int8_t s[n], const uint16_t h[n], const int16_t g[n],
                     uint8_t out[14][n], int16_t wide[5][n])
{
    int64_t i = tw_global_id(0);
    int a = u[i], b = u[i + 1], c = s[i], brighter = a * 3 / 2 + 20;
    out[0][i] = brighter > 255 ? 255 : brighter;
    out[1][i] = (77 * u[3 * i] + 150 * u[3 * i + 1] + 29 * u[3 * i + 2]) >> 8;
    out[2][i] = (a + b + u[i + 2] + u[i + 3] + u[i + 4]) / 5;
    out[3][i] = abs(a - b) > 40 && c < 0 ? 255 : a % 7;
    out[4][i] = (c * 100 - a) >> 7;
    out[5][i] = (a * w + b * (256 - w)) >> 8;
    out[6][i] = a * w - (~c << 3);
    out[7][i] = (uint8_t)(sqrtf(a) * 15.5f);
    out[8][i] = u[2 * i + 1] ^ u[4 * i + 3];
    out[9][i] = a * b >= 40000u ? -c : a * b >> 9;
    out[10][i] = w > 0 ? a * 300 >> 9 : c * c * c >> 12;
    out[11][i] = w;
    out[12][i] = (unsigned)c < 100u ? c / 3 : a == b;
    out[13][i] = a + i;
    wide[0][i] = h[i] > 40000 ? h[i] : h[i] >> 3;
    wide[1][i] = g[i] < -5 ? -g[i] : g[i] >> 2;
    wide[2][i] = (h[i] + g[i]) / 2;
    wide[3][i] = h[i] / 10 + h[i] * g[i];
    wide[4][i] = abs(g[i]) >> 1;
}

// Each of these fits 8 bits, or only just does not.
TW_KERNEL void bytes(int w, int n, const uint8_t *u, const int8_t s[n], uint8_t out[9][n])
{
    int64_t i = tw_global_id(0);
    int a = u[i], b = u[i + 1], c = s[i], least = a < b ? a : b;
    out[0][i] = (a >= b) << 7 | (a < u[i + 2]) << 1 | (a != 200);
    out[1][i] = least > u[2 * i] ? least : u[2 * i];
    out[2][i] = (a >> 3) * 4 - (b << 5) + c * 2 - w;
    out[3][i] = a >= 'a' && a <= 'z' ? a - 32 : ~-a;
    out[4][i] = (w & 255) < a || w > 0 ? c : b ^ w;
    out[5][i] = c < a ? a : b;
    out[6][i] = (a + b) >> 1;
    out[7][i] = (a >> 1) + (b >> 1) > 250 ? 1 : a << 8 | b >> 8;
    out[8][i] = c >> 2;
}
