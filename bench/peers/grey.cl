KERNEL void grey(IN(uint8_t) rgb, OUT(uint8_t) out, GRID)
{
    ITEM(i, x);
    out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

#ifdef OPENMP
OPENMP(grey, BUFFER(0), BUFFER(1))
#endif
