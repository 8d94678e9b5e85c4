// Rows of items that share their loads still each get their own answer, also when some have stopped or take no part.
// run: --grid 75,37 rows=37 depth=19 columns=75 a=random:37x19 b=random:19x75 out=zeros:3x37x75 --print out
// digest: 5688cc5c53f6b64f
// run: --grid 96,48 rows=43 depth=5 columns=70 a=random:43x5 b=random:5x70 out=zeros:3x43x70 --print out
// digest: fd9ac39a518643e1
#include <assert.h>
#include <twill/kernel.h>

TW_KERNEL void products(int rows, int depth, int columns, const unsigned a[rows][depth],
                        const unsigned b[depth][columns], unsigned out[3][rows][columns])
{
    int x = tw_global_id(0), y = tw_global_id(1);
    if (x >= columns || y >= rows)
        return;
    // Neither side holds for all of a row's last gang, which therefore gives up between two stores to one cell.
    out[0][y][x] = 1;
    assert(y > 7 || x < columns - 2 || x > columns - 4);
    unsigned sum = 0, lower = 0, until = 0;
    for (int k = 0; k < depth; k++)
        sum += a[y][k] * b[k][x];
    for (int k = 0; k <= y % depth; k++)
        lower += a[y][k] ^ b[k][x];
    for (int k = x % 3; k < depth; k++) {
        if (a[y][k] % 11 == 0)
            break;
        until += b[k][x];
    }
    out[0][y][x] = sum;
    out[1][y][x] = lower;
    out[2][y][x] = until;
}
