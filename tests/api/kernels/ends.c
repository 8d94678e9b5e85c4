// Reads the first and last cells of its views in each way for which a gang may load more than it needs.
#include <twill/kernel.h>

TW_KERNEL void ends(int m, int w, int b, const unsigned words[w], const uint8_t bytes[b], unsigned *out)
{
    int i = tw_global_id(0), back = tw_global_size(0) - 1 - i, j = words[i] % 5;
    unsigned sum = words[i / 2] + 3 * words[w - 1 - back / 3] + 5 * bytes[i / 3] + 7 * bytes[b - 1 - back / 2];
    sum = 9 * sum + words[j & 3] + 3 * bytes[b - 1 - j] + 5 * bytes[j];
    const unsigned *last = &words[w - 3 - 4 * j], *first = &words[4 * j];
    sum = 9 * sum + last[0] + 3 * last[1] + 5 * last[2] + 7 * first[0] + 11 * first[1] + 13 * first[2];
    const uint8_t *pixel = &bytes[b - 3 - 3 * back];
    sum = 9 * sum + pixel[0] + 3 * pixel[1] + 5 * pixel[2] + 7 * words[w - 1 - back * m];
    if (i >= m && back >= m && j)
        sum = 9 * sum + bytes[i - m] + 3 * bytes[b - 1 + m - back] + 5 * words[2 * (i - m)] + 7 * last[2 - j / 2];
    out[i] = sum;
}
