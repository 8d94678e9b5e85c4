// A sort by all the items of a group together.
//
// Every item of the group must reach it, with the same arguments, which are evaluated many times. It begins and ends
// with a barrier. The array is usually in group memory, and may be of any length and element type.
// It is a bitonic network, so it is not stable: to keep equal keys in order, sort structs that hold their places too.
#ifndef TW_KERNEL_SORT_H
#define TW_KERNEL_SORT_H

#include <twill/kernel.h>

// Sorts the first `count` scalars of an array in ascending order, with NaN last.
#define tw_group_sort(array, count) tw_group_sort_by(array, count, TW_IS_LESS)
#define TW_IS_LESS(a, b) (((a) < (b)) | (((a) == (a)) & ((b) != (b))))

// Sorts by `precedes(a, b)`, a function or a macro that is true if `a` must come before `b`.
// Every exchange puts the earlier element at the lower place, so those with a place past the end can be left out.
#define tw_group_sort_by(array, count, precedes) \
    do { \
        const int tw_items = (int)(tw_local_size(0) * tw_local_size(1) * tw_local_size(2)), tw_count = (int)(count); \
        const int tw_item = \
            (int)((tw_local_id(2) * tw_local_size(1) + tw_local_id(1)) * tw_local_size(0) + tw_local_id(0)); \
        tw_barrier(); \
        for (int tw_run = 1; tw_run < tw_count; tw_run *= 2) { \
            for (int tw_gap = tw_run; tw_gap > 0; tw_gap /= 2) { \
                for (int tw_pair = tw_item; tw_pair + (tw_pair & -tw_gap) < tw_count; tw_pair += tw_items) { \
                    int tw_low = tw_pair + (tw_pair & -tw_gap); \
                    int tw_high = tw_low ^ (tw_gap == tw_run ? 2 * tw_run - 1 : tw_gap); \
                    if (tw_high < tw_count && precedes((array)[tw_high], (array)[tw_low])) { \
                        __typeof__((array)[0]) tw_moved = (array)[tw_low]; \
                        (array)[tw_low] = (array)[tw_high]; \
                        (array)[tw_high] = tw_moved; \
                    } \
                } \
                tw_barrier(); \
            } \
        } \
    } while (0)

#endif
