KERNEL void spmv(IN(int) row_start, IN(int) columns, IN(float) values, IN(float) x, OUT(float) y, GRID)
{
    ITEM(row, x);
    float sum = 0;
    for (int j = row_start[row]; j < row_start[row + 1]; j++)
        sum += values[j] * x[columns[j]];
    y[row] = sum;
}

#ifdef OPENMP
OPENMP(spmv, BUFFER(0), BUFFER(1), BUFFER(2), BUFFER(3), BUFFER(4))
#endif
