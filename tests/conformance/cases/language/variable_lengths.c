// Arrays whose lengths are specialised, and pointers to arrays whose lengths are known only at run time.
// run: --grid 3 K=3 cols=4 flat=iota:24 out=zeros:3x12 --print out
// digest: f7ba7e3cec8786b4
// run: --grid 3 K=3 cols=6 flat=iota:24 out=zeros:3x12 --print out
// digest: cf26a84856a9a32d
#include <twill/kernel.h>

#define PUT(value) (*next++ = (int64_t)(value))

static const int widths[] = {1, 2, 4, 8};

static int trace(int rows, int cols, const int m[rows][cols])
{
    int sum = 0;
    for (int i = 0; i < rows && i < cols; i++)
        sum += m[i][i];
    return sum + (int)sizeof m[0];
}

static int reversed_digits(int count, int first)
{
    if (count == 0)
        return 0;
    int digits[count], number = 0;
    for (int i = 0; i < count; i++)
        digits[i] = first + i;
    for (int i = count; i--;)
        number = number * 10 + digits[i];
    return number;
}

TW_KERNEL void shape(TW_SPECIALIZED int K, int cols, const int *flat, int64_t out[3][12])
{
    int k = (int)tw_global_id(0);
    int64_t *next = out[k];

    const int twice = 2 * K;
    typedef int row[twice + 1];
    row square[K];
    char bytes[widths[K]][2];
    for (int i = 0; i < K; i++)
        for (int j = 0; j <= twice; j++)
            square[i][j] = i * 10 + j + k;
    PUT(sizeof square * 10000 + sizeof(row) * 100 + sizeof bytes);
    PUT(trace(K, twice + 1, square));
    PUT(reversed_digits(K, k) + reversed_digits(2, k) + reversed_digits(K - 3, k));

    int n = cols;
    const int(*m)[n] = (const int(*)[n])flat;
    n = 1;
    PUT(m[k][k + 1] + sizeof *m);
    PUT(trace(24 / cols, cols, m));
    PUT(trace(2, cols * 2, (const void *)flat));
    PUT((m + 2) - m + *m[2]);
    const int(*cube)[2][cols] = (const int(*)[2][cols])flat;
    PUT(cube[1][k & 1][k] + sizeof(int[cols][n + 1]));
}
