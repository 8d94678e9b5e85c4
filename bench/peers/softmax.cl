#ifdef HAS_GROUPS
#define ADD(a, b) ((a) + (b))

// Leaves in `value` its combination over the 256 items: by shuffles on CUDA, and by a tree on OpenCL 1.2.
#ifdef __CUDACC__
#define COMBINE(value, operation, part) \
    for (int step = 16; step > 0; step /= 2) \
        value = operation(value, __shfl_xor_sync(~0u, value, step)); \
    if (item % 32 == 0) \
        part[item / 32] = value; \
    BARRIER(); \
    value = part[0]; \
    for (int warp = 1; warp < 8; warp++) \
    value = operation(value, part[warp])
#else
#define COMBINE(value, operation, part) \
    part[item] = value; \
    BARRIER(); \
    for (int step = 128; step > 0; step /= 2) { \
        if (item < step) \
            part[item] = operation(part[item], part[item + step]); \
        BARRIER(); \
    } \
    value = part[0]
#endif

KERNEL GROUP(256, 1) void softmax(int rows, int columns, IN(float) in, OUT(float) out, GRID)
{
    SHARED float maxima[256], sums[256];
    INDEX start = GROUP_ID(y) * columns, item = LOCAL_ID(x);
    float largest = -INFINITY, sum = 0;
    for (INDEX j = item; j < columns; j += 256)
        largest = fmaxf(largest, in[start + j]);
    COMBINE(largest, fmaxf, maxima);
    for (INDEX j = item; j < columns; j += 256)
        sum += expf(in[start + j] - largest);
    COMBINE(sum, ADD, sums);
    for (INDEX j = item; j < columns; j += 256)
        out[start + j] = expf(in[start + j] - largest) / sum;
}
#endif
