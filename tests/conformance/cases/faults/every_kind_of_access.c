// Each kind of object is checked against its own bounds, and the access that faults does not happen.
// run: --grid 1 which=0 at=2 grid=iota:2x3 line=[1,2,3,4] --print line
// expect: 2 2 3 4
// run: --grid 1 which=0 at=3 grid=iota:2x3 line=[1,2,3,4] --print line
// fault: out of bounds | @column | 'grid' | index 3 | length 3 | kernel 'access' | item (0,0,0)
// expect: 1 2 3 4
// run: --grid 1 which=1 at=-1 grid=iota:2x3 line=[1,2,3,4] --print grid
// fault: out of bounds | @row | index -1 | length 2
// expect: 0 1 2 3 4 5
// run: --grid 1 which=2 at=2 grid=iota:2x3 line=[1,2,3,4] --print grid
// fault: out of bounds | @from_row | index 3 | length 3
// expect: 0 1 2 3 4 5
// run: --grid 1 which=3 at=-2 grid=iota:2x3 line=[1,2,3,4] --print line
// expect: 9 2 3 4
// run: --grid 1 which=3 at=-3 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @from_view | index -1 | length 4
// run: --grid 1 which=3 at=4294967296 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @from_view | index 4294967298 | length 4
// run: --grid 1 which=3 at=4611686018427387904 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @from_view | length 4
// run: --grid 1 which=4 at=5 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @private | 'own' | index 5 | length 5
// run: --grid 1 which=5 at=2 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @member | index 2 | length 2
// run: --grid 1 which=6 at=3 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @table | 'primes' | index 3 | length 3
// run: --grid 1 which=7 at=4 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @string | index 4 | length 4
// run: --grid 1 which=8 at=1 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @scalar | index 1 | length 1
// run: --grid 1 which=9 at=0 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @null
// run: --grid 1 which=3 at=-2 grid=iota:2x3 line=none
// fault: out of bounds | @from_view | length 0
// run: --grid 1 which=10 at=4 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @unused | index 4 | length 4
// run: --grid 1 which=11 at=1000000 grid=iota:2x3 line=[1,2,3,4] --print line
// expect: 4 2 3 4
// run: --grid 1 which=12 at=17 grid=iota:2x3 line=[1,2,3,4]
// fault: out of bounds | @fill
// run: --grid 1 which=13 at=21 grid=iota:2x3 line=[1,2,3,4,5,6,7,8]
// fault: out of bounds | @copy
// run: --grid 1 which=14 at=1 grid=iota:2x3 line=[1,2,3]
// fault: out of bounds | @wider
#include <stddef.h>
#include <twill/kernel.h>

static const int primes[] = {2, 3, 5};

TW_KERNEL void access(int which, int64_t at, int grid[2][3], int *line)
{
    int own[5] = {0}, single = 1, *in_row = &grid[0][1], *middle = line + 2, *maybe = at ? line : NULL;
    struct {
        int pair[2], after;
    } record = {{1, 2}, 3};
    switch (which) {
    case 0: *line = grid[0][at]; break; // @column
    case 1: grid[at][0] = 9; break; // @row
    case 2: in_row[at] = 9; break; // @from_row
    case 3: middle[at] = 9; break; // @from_view
    case 4: own[at] = 9; break; // @private
    case 5: *line = record.pair[at]; break; // @member
    case 6: *line = primes[at]; break; // @table
    case 7: *line = "abc"[at]; break; // @string
    case 8: *line = (&single)[at]; break; // @scalar
    case 9: *maybe = 9; break; // @null
    case 10: single = line[at]; break; // @unused
    case 11: *line = *(&line[at] - at + 3); break;
    case 12: memset(line, 0, at); break; // @fill
    case 13: memcpy(own, line, at); break; // @copy
    case 14: *line = ((int64_t *)line)[at]; break; // @wider
    }
}
