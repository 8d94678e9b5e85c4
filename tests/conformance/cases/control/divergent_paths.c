// Neighbouring items take different ways through loops, switches, gotos and helpers, and each gets its own result.
// run: --grid 67,9 seeds=random:9x67 limit=40 out=zeros:6x9x67 --print out
// digest: c80fdfd2a82cecf8
// run: --grid 67,9 seeds=zeros:9x67 limit=40 out=zeros:6x9x67 --print out
// digest: 972b1b740ea88a8e
// run: --grid 67,9 seeds=iota:9x67 limit=0 out=zeros:6x9x67 --print out
// digest: 2aed9cb7a2843459
#include <twill/kernel.h>

static int collatz_steps(uint32_t n, int limit)
{
    int steps = 0;
    while (n != 1) {
        if (steps++ == limit)
            return -1;
        n = n & 1 ? 3 * n + 1 : n / 2;
    }
    return steps;
}

static int machine(uint32_t program)
{
    int total = 0;
    for (; program; program >>= 3) {
        switch (program & 7) {
        case 0: continue;
        case 6: total *= 3; // falls through
        default: total += 5;
        case 2: break;
        case 3:
            if (total & 1)
                break;
            total -= 7;
            continue;
        case 7:
            for (int j = 0; j < 4; j++)
                if (total++ % 3 == 0)
                    break;
        }
        total ^= 1;
    }
    return total;
}

static int first_pair(uint32_t seed)
{
    int i, j = -1;
    for (i = 0; i < (int)(seed & 7); i++) {
        for (j = i; j < 6; j++) {
            if ((seed >> j & 3) == 0)
                goto next;
            if ((seed >> (i + j) & 7) == 5)
                goto found;
        }
        j += 20;
    next:;
    }
    i += 1000;
found:
    return i * 100 + j;
}

TW_KERNEL void wander(const uint32_t seeds[9][67], int limit, int out[6][9][67])
{
    int x = tw_global_id(0), y = tw_global_id(1), calls = 0;
    uint32_t seed = seeds[y][x];
    out[0][y][x] = collatz_steps(seed % 100, limit);
    out[1][y][x] = machine(seed);
    out[2][y][x] = first_pair(seed);

    int either = (seed & 1 && ++calls && seed & 2) || (calls += 10, seed & 4);
    out[3][y][x] = either ? calls : seed & 8 ? -calls : 100;

    // The counter is the same in every item inside the loop, and differs after it.
    int pass = 0, a = 0, b = 1;
    do {
        int sum = a + b;
        a = b;
        b = sum;
    } while (++pass < limit && (seed >> pass % 32 & 3) != 0);
    out[4][y][x] = 1000 * pass + a;

    if (seed % 3 == 0 || y == 4)
        return;
    out[5][y][x] = x < 40 ? y : -y;
}
