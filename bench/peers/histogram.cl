#ifdef HAS_GROUPS
KERNEL GROUP(256, 1) void histogram(int n, IN(uint8_t) data, OUT(uint32_t) counts, GRID)
{
    SHARED uint32_t bins[256];
    INDEX item = LOCAL_ID(x);
    bins[item] = 0;
    BARRIER();
    for (INDEX i = GLOBAL_ID(x); i < n; i += size_x)
        ATOMIC_ADD(&bins[data[i]], 1u);
    BARRIER();
    ATOMIC_ADD(&counts[item], bins[item]);
}
#endif
