// Operands, arguments and initialisers are evaluated from left to right, and what has no initialiser starts at zero.
// run: --grid 1 start=2 out=[9,9,9,9,9,9,9,9] --print out
// expect: 234 -1 78 0 910 0 0 11
#include <twill/kernel.h>

static int take(int *counter)
{
    return (*counter)++;
}

static int as_digits(int hundreds, int tens, int ones)
{
    return 100 * hundreds + 10 * tens + ones;
}

TW_KERNEL void order(int start, int *out)
{
    int n = start;
    out[0] = as_digits(take(&n), take(&n), take(&n));
    out[1] = take(&n) - take(&n);
    out[2] = 10 * n + (take(&n) + 1);
    out[3] = n - take(&n);
    int pair[] = {take(&n), take(&n)};
    out[4] = 100 * pair[0] + pair[1];

    for (int pass = 0; pass < 2; pass++) {
        int fresh;
        struct {
            float real;
            int *pointer;
        } record;
        out[5 + pass] = fresh + record.real + (record.pointer != 0);
        fresh = record.real = 7;
        record.pointer = out;
    }
    out[7] = n;
}
