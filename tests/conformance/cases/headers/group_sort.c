// A group sorts any count of elements, more or fewer than its items: scalars with NaN last, and structs by a function.
// run: --grid 12,3 x=[3,nan,-1,inf,2,2,-inf] order=zeros:7 wrong=[0] --print x --print order --print wrong
// expect: -inf -1 2 2 3 inf nan  6 4 2 0 5 3 1  0
// run: --grid 12,3 x=[5] order=zeros:1 wrong=[0] --print x
// expect: 5
// run: --grid 12,3 x=random:64 order=zeros:64 wrong=[0] --print wrong
// expect: 0
// run: --grid 12,3 x=random:333 order=zeros:333 wrong=[0] --print wrong
// expect: 0
#include <stdbool.h>
#include <twill/kernel.h>
#include <twill/kernel_sort.h>

typedef struct {
    int16_t parity, place;
} entry;

static bool evens_first_falling(entry a, entry b)
{
    return a.parity != b.parity ? a.parity < b.parity : a.place > b.place;
}

TW_KERNEL TW_GROUP(12, 3) void sort(float *x, int *order, int *wrong)
{
    TW_SHARED entry entries[400];
    int n = (int)tw_len(x), item = (int)(tw_local_id(1) * 12 + tw_local_id(0));
    for (int i = item; i < n; i += 36)
        entries[i] = (entry){i % 2, i};
    tw_group_sort(x, n);
    tw_group_sort_by(entries, n, evens_first_falling);
    for (int i = item; i < n; i += 36) {
        order[i] = entries[i].place;
        if (i > 0 && (x[i] < x[i - 1] || !evens_first_falling(entries[i - 1], entries[i])))
            tw_atomic_add(wrong, 1);
    }
}
