KERNEL void blend(int weight, IN(uint8_t) a, IN(uint8_t) b, OUT(uint8_t) out, GRID)
{
    ITEM(i, x);
    int value = ((a[i] * weight + b[i] * (256 - weight)) >> 8) + 20;
    out[i] = value > 255 ? 255 : value;
}

#ifdef OPENMP
OPENMP(blend, INT(0), BUFFER(1), BUFFER(2), BUFFER(3))
#endif
