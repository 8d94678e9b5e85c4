#ifdef HAS_GROUPS
KERNEL GROUP(256, 1) void reduce(int n, IN(float) in, OUT(float) sums, GRID)
{
    SHARED float part[256];
    INDEX item = LOCAL_ID(x), i = GLOBAL_ID(x);
    part[item] = i < n ? in[i] : 0;
    BARRIER();
    for (int step = 128; step > 0; step /= 2) {
        if (item < step)
            part[item] += part[item + step];
        BARRIER();
    }
    if (item == 0)
        sums[GROUP_ID(x)] = part[0];
}
#endif
