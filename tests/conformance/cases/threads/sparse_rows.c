// Rows of any start and length are loaded in aligned chunks, and nothing beside a row counts or faults.
// run: rows --grid 300 jitter=random:301 picks=random:12300 weights=random:12300 x=random:64 y=zeros:300 --print y
// digest: 8a525db345a5b230
// run: rows --grid 300 jitter=random:301 picks=random:12300 weights=random:12300 x=random:64 y=zeros:300
// and: --step weights=2
// like: reference
// run: listed --grid 3 starts=[1,2,2,19] picks=[99,0,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,2,99,99,99,99,99,99,99,99,99,99,
// and: 99,99,99,99,99,99,99,99,99,99,99] x=[1,10,100] y=zeros:3 --print y
// expect: 1 0 260
// run: listed --grid 3 starts=[1,2,2,21] picks=[99,0,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,2,98,99,99,99,99,99,99,99,99,99,
// and: 99,99,99,99,99,99,99,99,99,99,99] x=[1,10,100] y=zeros:3
// fault: out of bounds | @pick | index 98 | item (2,0,0)
// run: listed --grid 2 starts=[3,-2,5] picks=zeros:40 x=[1] y=zeros:2
// fault: out of bounds | @pick | index -2 | item (1,0,0)
// run: listed --grid 2 starts=[0,35,41] picks=zeros:40 x=[1] y=zeros:2
// fault: out of bounds | @pick | index 40 | item (1,0,0)
// run: listed --grid 2 starts=[0,35,40] picks=zeros:40 x=[1] y=zeros:2 --print y
// expect: 35 5
// run: listed --grid 4 starts=[0,0,3,14,15] picks=[2,0,1,1,1,1,1,1,1,1,1,1,1,2,0] x=[1,10,100] y=zeros:4 --print y
// expect: 0 111 200 1
// run: listed --grid 2 starts=[0,2,7] picks=[0,0,1,1,3,-900000000,1] x=[1,10,100] y=zeros:2
// fault: out of bounds | @pick | index 3 | length 3 | item (1,0,0)
// run: listed --grid 2 starts=[0,2,2000000000] picks=[0,0,1,1,2] x=[1,10,100] y=zeros:2
// fault: out of bounds | @pick | index 5 | length 5 | item (1,0,0)
// run: within --grid 2 starts=[3,7,10] values=iota:40 x=[1,10,100,1000] y=zeros:2 --print y
// expect: 6543 987
#include <twill/kernel.h>

TW_KERNEL void rows(const unsigned *jitter, const unsigned *picks, const uint64_t *weights, const unsigned *x,
                    uint64_t *y)
{
    int row = (int)tw_global_id(0);
    int first = row * 40 + (int)(jitter[row] % 40), end = row * 40 + 40 + (int)(jitter[row + 1] % 40);
    uint64_t sum = 0;
    for (int j = first; j < end; j++)
        sum = sum * 3 + weights[j] * x[picks[j] % 64];
    y[row] = sum;
}

TW_KERNEL void listed(const int *starts, const int *picks, const int *x, int *y)
{
    int64_t row = tw_global_id(0);
    int sum = 0;
    for (int j = starts[row], end = starts[row + 1]; j < end; j++)
        sum += x[picks[j]]; // @pick
    y[row] = sum;
}

// The rounds that are skipped before a row would index `x` below 0.
TW_KERNEL void within(const int *starts, const int *values, const int *x, int *y)
{
    int first = starts[tw_global_id(0)], end = starts[tw_global_id(0) + 1], sum = 0;
    for (int j = first; j < end; j++)
        sum += values[j] * x[j - first];
    y[tw_global_id(0)] = sum;
}
