KERNEL void math_map(IN(float) in, OUT(float) out, GRID)
{
    ITEM(i, x);
    float x = in[i];
    out[i] = expf(-x) + logf(1.0f + x) * sinf(x);
}

#ifdef OPENMP
OPENMP(math_map, BUFFER(0), BUFFER(1))
#endif
