// Cells at indices from memory, at even distances, close together or in a short table, singly and with their neighbours.
// run: --grid 4099 n=4099 m=5 step=0.7 at=random:4099 words=random:20500 bytes=random:20500 halves=random:20500
// and: out=zeros:10x4099 pixels=zeros:28693 --print out --print pixels
// digest: 76245de25b4b6d40
// run: --grid 70 n=70 m=3 step=2.6 at=random:70 words=random:350 bytes=random:350 halves=random:350
// and: out=zeros:10x70 pixels=zeros:490 --print out --print pixels
// digest: 9d7dcfba16f3d453
#include <twill/kernel.h>

static const int16_t table[] = {3, -1, 4, -1, 5, -9, 2, 6, -5, 3, 5};

TW_KERNEL void cells(int n, int m, float step, const unsigned *at, const unsigned *words, const int8_t *bytes,
                     const uint16_t *halves, unsigned out[10][n], uint8_t *pixels)
{
    int i = tw_global_id(0), j = at[i] % n, near = i * step;
    out[0][i] = words[j] - 3 * words[j + 1] + (words[4 * j] ^ words[4 * j + 1] >> 1 ^ words[4 * j + 2] >> 2);
    out[1][i] = bytes[j + 1] * bytes[j] + 299 * bytes[j + 3] - 7 * bytes[j + 2] + halves[j] * (halves[j + 1] >> 9);
    out[2][i] = words[i * m] + 5 * words[i * m + 1] + bytes[i * m + 2] + halves[(n - i) * m - 1];
    out[3][i] = words[near] + 3 * bytes[near + 1] + 5 * halves[i / 2 * 2] + words[i / m] + words[(n - i) / 3];
    out[4][i] = table[at[i] % 11] + words[at[i] >> 28] + bytes[3 + (at[i] & 15)];
    out[5][i] = words[(i ^ m) % n] + words[(i ^ 16 * m) % n];
    uint8_t *pixel = &pixels[3 * i];
    pixel[0] = j, pixel[1] = j >> 3, pixel[2] = near;
    uint8_t own[6] = {0};
    for (int k = 0; k < j % 7; k++)
        own[k] = bytes[i + k];
    out[6][i] = own[m] + 256 * own[j % 6];
    if (j % 3) {
        out[7][i] = words[5 * j + 1] + words[5 * j + 2] + 3 * words[5 * j + 4] + bytes[4 * i + 3] * bytes[4 * i + 4] +
                    table[j & 7];
        pixel = &pixels[3 * n + 4 * i];
        pixel[0] = 1, pixel[1] = j, pixel[2] = i, pixel[3] = j >> 4;
    }
    if (words[i] & 1)
        out[8][i] = words[j], out[9][i] = 1;
    else if (words[i] & 2)
        out[8][i] = 2, out[9][i] = out[8][i] + bytes[i];
    else
        out[8][i] = halves[i], out[9][i] = table[m];
}
