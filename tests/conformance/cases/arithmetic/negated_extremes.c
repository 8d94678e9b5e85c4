// A negation keeps its sign in a minimum or maximum of three. NVIDIA's assembler loses it when it joins the two steps.
// run: words --grid 2 a=[-9,9] b=[5,-5] c=[-7,7] out=zeros:2x4 --print out
// expect: -5 -9 -7 0 9 5 9 14
// run: halves --grid 2 a=[-9,9] b=[5,-5] c=[-7,7] out=zeros:2x2 --print out
// expect: -5 -9 9 5
// run: unrolled --grid 2 a=[-99,99] b=[5,-5] out=zeros:2x2 --print out
// expect: 18 -99 99 5
#include <twill/kernel.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

TW_KERNEL void words(const int *a, const int *b, const int *c, int out[2][4])
{
    int64_t i = tw_global_id(0);
    out[i][0] = MAX(MAX(a[i], -b[i]), c[i]);
    out[i][1] = MIN(MIN(a[i], -b[i]), c[i]);
    out[i][2] = MAX(MAX(a[i], -2 * b[i] - (int)i), c[i]);
    out[i][3] = MAX(MAX(-a[i] - 9, 0 - c[i] * -2), b[i] - 5);
}

TW_KERNEL void halves(const int16_t *a, const int16_t *b, const int16_t *c, int16_t out[2][2])
{
    int64_t i = tw_global_id(0);
    int16_t negated = (int16_t)-b[i];
    out[i][0] = (int16_t)MAX(MAX(a[i], negated), c[i]);
    out[i][1] = (int16_t)MIN(MIN(a[i], negated), c[i]);
}

// The negation appears only when the vendor's compiler unrolls the loop.
TW_KERNEL void unrolled(const int *a, const int *b, int out[2][2])
{
    int64_t i = tw_global_id(0);
    int most = a[i], least = a[i];
    for (int k = 0; k < 24; k++) {
        most = MAX(most, k - b[i]);
        least = MIN(least, k - b[i]);
    }
    out[i][0] = most;
    out[i][1] = least;
}
