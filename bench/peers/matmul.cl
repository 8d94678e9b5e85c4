KERNEL void matmul(int n, IN(float) a, IN(float) b, OUT(float) c, GRID)
{
    ITEM(column, x);
    ITEM(row, y);
    float sum = 0;
    for (INDEX k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

#ifdef OPENMP
LOOPS(simd_matmul, omp simd, matmul, INT(0), BUFFER(1), BUFFER(2), BUFFER(3))

// The same sums, with the two inner loops swapped as is usual on a CPU, since gcc does not swap them itself.
void plain_matmul(const bench_value *values, const int size[3])
{
    const INDEX n = size[0];
    const float *restrict a = BUFFER(1), *restrict b = BUFFER(2);
    float *restrict c = BUFFER(3);
#pragma omp parallel for schedule(runtime)
    for (INDEX row = 0; row < n; row++) {
        for (INDEX column = 0; column < n; column++)
            c[row * n + column] = 0;
        for (INDEX k = 0; k < n; k++)
#pragma omp simd
            for (INDEX column = 0; column < n; column++)
                c[row * n + column] += a[row * n + k] * b[k * n + column];
    }
}
#endif
