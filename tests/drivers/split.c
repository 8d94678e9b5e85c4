// Cutting grids into the pieces that a driver takes.
#include "backends/common/split.h"

#include <criterion/criterion.h>

// Pieces come in order and do not overlap, so they cover the grid if they lie within it and their sizes add up.
static void assert_covered(const int64_t units[3], int64_t max_x)
{
    int64_t covered = 0, previous = -1;
    for (tw_split piece = tw_split_first(units, max_x); !piece.done; tw_split_next(&piece)) {
        int64_t size = piece.count[0] * piece.count[1] * piece.count[2];
        int64_t first = (piece.origin[2] * units[1] + piece.origin[1]) * units[0] + piece.origin[0];
        cr_assert(piece.count[0] <= max_x && piece.count[1] <= 65535 && piece.count[2] <= 65535 && size <= INT32_MAX);
        for (int d = 0; d < 3; d++)
            cr_assert(piece.count[d] > 0 && piece.origin[d] + piece.count[d] <= units[d]);
        cr_assert_gt(first, previous);
        previous = first;
        covered += size;
    }
    cr_assert_eq(covered, units[0] * units[1] * units[2]);
}

Test(split, pieces_cover_the_grid_within_the_limits)
{
    assert_covered((int64_t[]){1, 1, 1}, INT32_MAX);
    assert_covered((int64_t[]){(1ll << 32) + 5, 1, 1}, INT32_MAX);
    assert_covered((int64_t[]){3, 65535, 65536}, INT32_MAX);
    assert_covered((int64_t[]){1, 200000, 70000}, INT32_MAX);
    assert_covered((int64_t[]){1 << 24, 300, 2}, INT32_MAX / 256);
}
