KERNEL void saxpy(float a, IN(float) x, OUT(float) y, GRID)
{
    ITEM(i, x);
    y[i] += a * x[i];
}

#ifdef OPENMP
OPENMP(saxpy, FLOAT(0), BUFFER(1), BUFFER(2))
#endif
