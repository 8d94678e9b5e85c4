// Every item makes every round of the loops around a barrier, and sees what the others wrote before it.
// run: rotate --grid 5 rounds=2 steps=3 out=zeros:5 --print out
// expect: 7 8 9 10 6
// run: rotate --grid 10 rounds=3 steps=0 out=zeros:10 --print out
// expect: 0 1 2 3 4 0 1 2 3 4
// run: product --grid 21,19 n=19 k=37 m=21 a=random:19x37 b=random:37x21 c=zeros:19x21
// like: reference
// run: product --grid 2,2 n=2 k=2 m=2 a=[[1,2],[3,4]] b=[[5,6],[7,8]] c=zeros:2x2 --print c
// expect: 19 22 43 50
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(5) void rotate(int rounds, int steps, int *out)
{
    TW_SHARED int ring[5];
    int me = tw_local_id(0), held = me;
    for (int round = 0; round < rounds; round++) {
        for (int step = 0; step < steps; step++) {
            ring[me] = held;
            tw_barrier();
            held = ring[(me + 1) % 5] + 1;
            tw_barrier();
        }
    }
    out[tw_global_id(0)] = held;
}

TW_KERNEL TW_GROUP(16, 16) void product(int n, int k, int m, const float a[n][k], const float b[k][m], float c[n][m])
{
    TW_SHARED float left[16][16], right[16][16];
    int x = tw_local_id(0), y = tw_local_id(1), column = (int)tw_global_id(0), row = (int)tw_global_id(1);
    float sum = 0;
    for (int first = 0; first < k; first += 16) {
        left[y][x] = row < n && first + x < k ? a[row][first + x] : 0;
        right[y][x] = first + y < k && column < m ? b[first + y][column] : 0;
        tw_barrier();
        for (int i = 0; i < 16; i++)
            sum += left[y][i] * right[i][x];
        tw_barrier();
    }
    if (row < n && column < m)
        c[row][column] = sum;
}
