// A GPU's thread loads for several rounds of a loop at once, but never past the loop's end or a check that fails.
// run: even --grid 2 n=19 picks=iota:19 x=iota:20 y=zeros:2 --print y
// expect: 171 190
// run: even --grid 2 n=19 picks=iota:19 x=iota:19 y=zeros:2
// fault: out of bounds | @even | index 19 | item (1,0,0)
// run: running --grid 1 n=12 from=[5,0,0,0,0,0,0,0,0,0,0,0,0] to=from[1:13] --print from
// expect: 5 6 7 8 9 10 11 12 13 14 15 16 17
// run: strided --grid 3 n=52 x=iota:52 y=zeros:3 --print y
// expect: 459 425 442
// run: strided --grid 3 n=23 x=iota:23 y=zeros:3 --print y
// expect: 84 92 77
// run: strided --grid 3 n=52 x=iota:40 y=zeros:3
// fault: out of bounds | @strided | index 42 | item (0,0,0)
// run: inclusive --grid 2 first=2147483600 last=2147483646 x=iota:47 y=zeros:2 --print y
// expect: 1081 1035
// run: inclusive --grid 2 first=-20 last=11 x=iota:32 y=zeros:2 --print y
// expect: 496 465
// run: inclusive --grid 2 first=-2147483648 last=2147483646 x=iota:45 y=zeros:2
// fault: out of bounds | @inclusive | index 45 | item (0,0,0)
// run: few --grid 9 first=0 x=iota:21 y=zeros:9 --print y
// expect: 24 27 30 33 36 18 20 22 24
// run: few --grid 2 first=-40 x=iota:61 y=zeros:2 --print y
// expect: 224 232
// run: levels --grid 64 rows=21 x=iota:21x64 y=zeros:64
// like: reference
// run: published --grid 64 rows=21 x=zeros:64 y=zeros:64
// like: reference
#include <twill/kernel.h>

TW_KERNEL void even(int n, const int *picks, const int *x, int *y)
{
    int sum = 0;
    for (int j = 0; j < n; j++)
        sum += x[picks[j] + tw_global_id(0)]; // @even
    y[tw_global_id(0)] = sum;
}

// Items make whole batches of rounds, and then differ by one in those left over.
TW_KERNEL void strided(int n, const int *x, int *y)
{
    int sum = 0;
    for (int64_t j = tw_global_id(0); j < n; j += tw_global_size(0))
        sum += x[j]; // @strided
    y[tw_global_id(0)] = sum;
}

// One test tells whether a whole batch is within the bound, even near the ends of the counter's type.
TW_KERNEL void inclusive(int first, int last, const int *x, int *y)
{
    int sum = 0;
    for (int j = first, end = last - (int)tw_global_id(0); j <= end; j++)
        sum += x[(unsigned)j - (unsigned)first]; // @inclusive
    y[tw_global_id(0)] = sum;
}

// Where the views overlap, each round reads what the one before wrote.
TW_KERNEL void running(int n, const int *from, int *to)
{
    for (int j = 0; j < n; j++)
        to[j] = from[j] + 1;
}

// A loop that seems to make 3 rounds makes more if it starts low.
TW_KERNEL void few(int first, const int *x, int *y)
{
    int sum = 0;
    for (int j = first + (int)tw_global_id(0); j < 21; j += 8)
        sum += x[j - first];
    y[tw_global_id(0)] = sum;
}

// Loads go ahead of barriers that all items reach.
TW_KERNEL TW_GROUP(64) void levels(int rows, const int x[rows][64], int y[64])
{
    TW_SHARED int tile[64];
    int item = tw_local_id(0), sum = 0;
    for (int j = 0; j < rows; j++) {
        tile[item] = sum + x[j][item];
        tw_barrier();
        sum = tile[item ^ 33];
        tw_barrier();
    }
    y[item] = sum;
}

// But not if another item has stored the cell before the loop.
TW_KERNEL TW_GROUP(64) void published(int rows, int x[64], int y[64])
{
    int item = tw_local_id(0), sum = 0;
    x[item] = item + 1;
    for (int j = 0; j < rows; j++) {
        tw_barrier();
        sum += x[(item + 32 + j) & 63];
    }
    y[item] = sum;
}
