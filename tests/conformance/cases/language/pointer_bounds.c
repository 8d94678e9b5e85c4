// No pointer reaches outside its object or writes to read-only memory, however it was made. `which` picks the attempt.
// run: --grid 1 which=0 n=2 m=iota:2x3 items=zeros:3 out=[0] --print out
// expect: 5
// run: --grid 1 which=0 n=3 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @row | index 3 | length 3
// run: --grid 1 which=1 n=1 m=iota:2x3 items=zeros:3 out=[0] --print out
// expect: 3
// run: --grid 1 which=1 n=2 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @bad_row | index 2 | length 2
// run: --grid 1 which=2 n=5 m=iota:2x3 items=zeros:3 out=[0] --print out
// expect: 6
// run: --grid 1 which=2 n=6 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @whole | 'local' | index 6 | length 6
// run: --grid 1 which=3 n=8 m=iota:2x3 items=zeros:3 out=[1] --print out
// expect: 0
// run: --grid 1 which=3 n=9 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @member | 'items' | index 9 | length 9
// run: --grid 1 which=3 n=-1 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @member | index -1 | length 9
// run: --grid 1 which=3 n=4611686018427387904 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @member | index 4611686018427387904
// run: --grid 1 which=3 n=2 m=iota:2x3 items=zeros:6 --step items=2 out=[1] --print out
// expect: 0
// run: --grid 1 which=3 n=3 m=iota:2x3 items=zeros:6 --step items=2 out=[0]
// fault: out of bounds | @member | index 3 | length 3
// run: --grid 1 which=4 n=2 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @own_dimension | 'pair' | index 2 | length 2
// run: --grid 1 which=5 n=0 m=iota:2x3 items=zeros:3 out=[0] --print out
// expect: 9
// run: --grid 1 which=5 n=1 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @table | 'table'
// run: --grid 1 which=6 n=0 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @literal
// run: --grid 1 which=7 n=0 m=iota:2x3 items=zeros:3 out=[0] --print out
// expect: 1
// run: --grid 1 which=7 n=1 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @forged
// run: --grid 1 which=8 n=0 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @widened
// run: --grid 1 which=9 n=24 m=iota:2x3 items=zeros:3 out=[1] --print out
// expect: 0
// run: --grid 1 which=9 n=25 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @fill | index 6 | length 6
// run: --grid 1 which=9 n=-1 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @fill
// run: --grid 1 which=10 n=2 m=iota:2x3 items=zeros:3 out=[0] --print out
// expect: 3
// run: --grid 1 which=10 n=4611686018427387904 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @reshaped
// run: --grid 1 which=10 n=-2 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @reshaped
// run: --grid 1 which=11 n=16 m=iota:2x3 items=zeros:3 out=[0] --print out
// expect: 5
// run: --grid 1 which=11 n=4 m=iota:2x3 items=zeros:3 out=[0]
// fault: misaligned | @cast
// run: --grid 1 which=11 n=17 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @cast
// run: --grid 1 which=12 n=2 m=iota:2x3 items=zeros:3 out=[0] --print out
// expect: 3
// run: --grid 1 which=12 n=3 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @atomic_row | index 3 | length 3
// run: --grid 1 which=13 n=3 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @atomic_member | 'items' | index 3 | length 3
// run: --grid 1 which=14 n=3 m=iota:2x3 items=zeros:3 out=[0] --print out
// expect: 2
// run: --grid 1 which=14 n=0 m=iota:2x3 items=zeros:3 out=[0]
// fault: misaligned | @atomic_packed
// run: --grid 1 which=15 n=0 m=iota:2x3 items=zeros:3 out=[0] --print out
// expect: 1
// run: --grid 1 which=15 n=1 m=iota:2x3 items=zeros:3 out=[0]
// fault: out of bounds | @unqualified | 'table'
#include <twill/kernel.h>

typedef struct {
    int first, pair[2];
} item;

typedef struct __attribute__((packed)) {
    char tag;
    int count;
} squeezed;

static const int table[2] = {1, 2};

TW_KERNEL void stray(int which, int64_t n, const int m[2][3], const item *items, int *out)
{
    int local[2][3] = {{1, 2, 3}, {4, 5, 6}};
    int *held[1] = {local[0]};
    char *text = "text";
    switch (which) {
    case 0: *out = (&m[1][0])[n]; break; // @row
    case 1: *out = *m[n]; break; // @bad_row
    case 2: *out = (&local[0][0])[n]; break; // @whole
    case 3: *out = (&items->first)[n]; break; // @member
    case 4: *out = items->pair[n]; break; // @own_dimension
    case 5: *(int *)(n ? table : out) = 9; break; // @table
    case 6: text[n] = 'T'; break; // @literal
    case 7:
        memset(held, 1, (size_t)n);
        *out = *held[0]; // @forged
        break;
    case 8: *out = (int)(*(int64_t **)held)[5]; break; // @widened
    case 9:
        memset(local, 0, (size_t)n); // @fill
        *out = local[1][2];
        break;
    case 10: *out = ((int(*)[n])local)[1][0]; break; // @reshaped
    case 11: *out = (int)*(int64_t *)((char *)local + n); break; // @cast
    case 12: *out = tw_atomic_add(&local[0][n], 1); break; // @atomic_row
    case 13: *out = tw_atomic_load(&items[n].first); break; // @atomic_member
    case 14: *out = tw_atomic_add(&((squeezed *)((char *)local + n))->count, 1); break; // @atomic_packed
    case 15: {
        int *loose = n ? table : out;
        *loose = loose == (char *)out; // @unqualified
        break;
    }
    }
}
