// What has no initialiser is zero each time it is declared, even if a jump passes it; so is a result never returned.
// run: --grid 4 out=iota:4x6 --print out
// expect: 0 0 0 7 4 0 0 0 5 0 4 1 0 0 0 0 4 2 0 0 5 0 4 3
#include <twill/kernel.h>

static int only_first(int k)
{
    if (k == 0)
        return 7;
}

TW_KERNEL TW_GROUP(4) void start_at_zero(int out[4][6])
{
    TW_SHARED int arrived;
    int k = (int)tw_local_id(0), seen = 0;
    for (int pass = 0; pass < 3; pass++) {
        int number;
        struct {
            char c;
            int *p;
            double many[40];
        } s;
        seen += number + s.c + (s.p != 0) + (int)s.many[pass + k];
        number = s.c = 1;
        s.p = &seen;
        s.many[pass + k + 1] = 1;
    }
    out[k][0] = seen;
    int own = own;
    out[k][1] = own;
    for (int pass = 0; pass < 2; pass++) {
        if ((k + pass) % 2)
            goto past;
        int skipped = 5;
    past:
        out[k][2] = skipped;
    }
    out[k][3] = only_first(k);
    tw_atomic_add(&arrived, 1);
    tw_barrier();
    out[k][4] = arrived;
    out[k][5] = k;
}
