// A loop whose bound is a negation makes all its rounds. NVIDIA's assembler miscounts them when it unrolls one.
// run: rounds --grid 1 n=12 m=3 x=[1] out=zeros:6 --print out
// expect: 13 25 9 24 26 13
// run: rounds --grid 1 n=41 m=2 x=[1] out=zeros:6 --print out
// expect: 42 83 39 82 84 42
// run: nested --grid 1 n=12 m=0 x=[1] out=zeros:1 --print out
// expect: 2953095367
#include <twill/kernel.h>

// Counts the rounds in a way that no compiler can sum up.
#define COUNT(result, ...) \
    do { \
        unsigned mixed = 0, rounds = 0; \
        for (__VA_ARGS__) \
            mixed = mixed * 33 + step; \
        for (unsigned again = 0; again != mixed && rounds < 1000; rounds++) \
            again = again * 33 + step; \
        result = (int)rounds; \
    } while (0)

TW_KERNEL void rounds(int n, int m, const unsigned *x, int *out)
{
    unsigned step = x[0];
    COUNT(out[0], int j = n; j >= -n; j -= 2);
    COUNT(out[1], int j = n; j >= -n; j--);
    COUNT(out[2], int j = -n; j < -m; j++);
    COUNT(out[3], int j = n; j + n > 0; j--);
    COUNT(out[4], int j = n; j >= ~n; j--);
    COUNT(out[5], int64_t j = n; j >= -(int64_t)n; j -= 2);
}

TW_KERNEL void nested(int n, int m, const unsigned *x, unsigned *out)
{
    unsigned mixed = 0;
    for (int i = -2; i <= m; i++)
        for (int j = n; j >= -n; j -= 2)
            mixed = mixed * 33 + x[0];
    out[tw_global_id(0)] = mixed;
}
