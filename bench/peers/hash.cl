KERNEL void hash(int rounds, IN(uint32_t) keys, OUT(uint32_t) out, GRID)
{
    ITEM(i, x);
    uint32_t h = keys[i];
    for (int round = 0; round < rounds; round++) {
        h = (h ^ h >> 16) * 0x85ebca6bu;
        h = (h << 13 | h >> 19) + round;
        h = (h ^ h >> 13) * 0xc2b2ae35u;
    }
    out[i] = h;
}

#ifdef OPENMP
OPENMP(hash, INT(0), BUFFER(1), BUFFER(2))
#endif
