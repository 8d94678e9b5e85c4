// The kernels, in words that both Twill's C and OpenCL C can give a meaning to. Each works on N by N floats.
#define N 96
#define TILE 16

KERNEL void scale_add(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out)
{
    int i = GLOBAL_ID(1) * N + GLOBAL_ID(0);
    out[i] = 2 * a[i] + b[i];
}

KERNEL void stencil(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out)
{
    int x = GLOBAL_ID(0), y = GLOBAL_ID(1), i = y * N + x;
    if (x > 0 && x < N - 1 && y > 0 && y < N - 1)
        out[i] = a[i - 1] + a[i + 1] + a[i - N] + a[i + N] - b[i];
}

KERNEL void collatz(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out)
{
    int i = GLOBAL_ID(1) * N + GLOBAL_ID(0), steps = 0;
    for (int v = (int)(a[i] + b[i]) + i % 50; v > 1; steps++)
        v = v % 2 ? 3 * v + 1 : v / 2;
    out[i] = steps;
}

KERNEL void product(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out)
{
    int x = GLOBAL_ID(0), y = GLOBAL_ID(1);
    float sum = 0;
    for (int k = 0; k < N; k++)
        sum += a[y * N + k] * b[k * N + x];
    out[y * N + x] = sum;
}

GROUP_KERNEL void tiled_product(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out)
{
    SHARED float left[TILE][TILE], right[TILE][TILE];
    int x = GLOBAL_ID(0), y = GLOBAL_ID(1), column = LOCAL_ID(0), row = LOCAL_ID(1);
    float sum = 0;
    for (int start = 0; start < N; start += TILE) {
        left[row][column] = a[y * N + start + column];
        right[row][column] = b[(start + row) * N + x];
        BARRIER();
        for (int k = 0; k < TILE; k++)
            sum += left[row][k] * right[k][column];
        BARRIER();
    }
    out[y * N + x] = sum;
}

GROUP_KERNEL void tree_sum(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out)
{
    SHARED float sums[TILE * TILE];
    int i = GLOBAL_ID(1) * N + GLOBAL_ID(0), own = LOCAL_ID(1) * TILE + LOCAL_ID(0);
    sums[own] = a[i] + b[i];
    for (int step = TILE * TILE / 2; step > 0; step /= 2) {
        BARRIER();
        if (own < step)
            sums[own] += sums[own + step];
    }
    if (own == 0)
        out[i] = sums[0];
}
