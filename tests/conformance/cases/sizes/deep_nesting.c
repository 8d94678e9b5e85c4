// Constructs may nest deeper than the vendors' compilers take brackets.
// run: --grid 3 x=[5,41,1000] out=zeros:3 --print out
// expect: 5 41 64
#include <twill/kernel.h>

// Each level is a branch and a loop that makes one round.
#define LEVEL(inner) \
    if (x[i] > out[i]) \
        for (int once = x[i];; once = 0) { \
            if (!once) \
                break; \
            out[i]++; \
            inner \
        }
#define FOUR(inner) LEVEL(LEVEL(LEVEL(LEVEL(inner))))
#define SIXTEEN(inner) FOUR(FOUR(FOUR(FOUR(inner))))

// With a group of one the CPU runs it as scalar code, which is quick to compile.
TW_KERNEL TW_GROUP(1) void descend(const int *x, int *out)
{
    int64_t i = tw_global_id(0);
    SIXTEEN(SIXTEEN(SIXTEEN(SIXTEEN(;))))
}
