// Items may part ways after the last barrier of a branch. Left to itself, PoCL loses the values that they bring out.
// run: --grid 4,4,4 skip=0 image=iota:16x4 out=zeros:64 --print out
// expect: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
// expect: 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63
#include <twill/kernel.h>

TW_KERNEL TW_GROUP(4, 4, 4) void keep(int skip, int rows, int cols, const short image[rows][cols], unsigned *out)
{
    int64_t x = tw_global_id(0), row = tw_global_id(2) * 4 + tw_global_id(1), id = row * 4 + x;
    int own = (tw_local_id(2) * 4 + tw_local_id(1)) * 4 + tw_local_id(0);
    unsigned value = id;
    TW_SHARED int slots[64];
    if (skip == 0) {
        slots[own] = id;
        tw_barrier();
        switch ((int64_t)((id ? 1 : slots[own]) & 7) - 2) {
        case -1: break;
        case 0: value = value * 33 + (&image[row][x])[1];
        case 3:
        default: slots[own] = 1;
        }
    }
    out[id] = value;
}
