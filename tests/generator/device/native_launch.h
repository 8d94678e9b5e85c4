// Follows a module that native.h precedes. Each of `p` points to a parameter's value, or to its view's elements.
void launch(const int64_t size[3], void *const *p, const int64_t lengths[2])
{
    memcpy(grid, size, sizeof grid);
    a_length = lengths[0];
    b_length = lengths[1];
#define AT(T, index) (*(T *)p[index])
    for (item[2] = 0; item[2] < size[2]; item[2]++)
        for (item[1] = 0; item[1] < size[1]; item[1]++)
            for (item[0] = 0; item[0] < size[0]; item[0]++)
                generated(AT(int, 0), AT(int, 1), AT(int, 2), AT(int64_t, 3), AT(unsigned, 4), AT(int, 5), AT(float, 6),
                          AT(struct record, 7), p[8], p[9], p[10], p[11], p[12], AT(int, 13), AT(int, 14), p[15], p[16],
                          p[17], p[18], p[19], p[20], AT(int, 21), AT(int, 22), p[23], p[24]);
}
