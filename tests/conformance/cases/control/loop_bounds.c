// A loop makes exactly its passes, whatever its comparison, direction, step and type, and if its bound is specialised.
// run: --grid 67 n=0 fixed=5 out=zeros:10x67 --print out
// digest: 0059ee9dc7a68cc5
// run: --grid 67 n=1 fixed=5 out=zeros:10x67 --print out
// digest: c6d4b98c6171430a
// run: --grid 67 n=-3 fixed=5 out=zeros:10x67 --print out
// digest: 80659738636a4109
// run: --grid 67 n=37 fixed=5 out=zeros:10x67 --print out
// digest: 14094d60cc2bf20a
#include <twill/kernel.h>

#define SUM(loop) \
    { \
        int sum = 0; \
        loop sum = 3 * sum + (int)j + 1; \
        out[row++][x] = sum; \
    }

TW_KERNEL void count(int n, TW_SPECIALIZED int fixed, int out[10][67])
{
    int x = tw_global_id(0), row = 0;
    SUM(for (int j = 0; j < n; j++))
    SUM(for (int j = 1; j <= n; j++))
    SUM(for (int j = n; j >= 0; j -= 4))
    SUM(for (int j = -fixed; j <= fixed; j += 2))
    SUM(for (int j = fixed; j < 5; j++))
    SUM(for (int64_t j = x; j < n; j += 7))
    SUM(for (unsigned j = x % 5; j-- > 0;))
    SUM(for (uint8_t j = 250; j != (n & 7); j++))
    SUM(for (int j = INT32_MAX - fixed; j > 0; j++))
    SUM(_Pragma("unroll 4") for (int j = x; j > n; j -= 3))
}
