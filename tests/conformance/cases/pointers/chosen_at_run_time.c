// One pointer may name a buffer, a private array, a table, a string or a struct argument, and keeps its own bounds.
// run: --grid 5 pick=[0,1,2,3,4] at=1 first=[10,11] second=[20,21,22] given={[50,51]} out=zeros:5 --print out
// expect: 211 321 432 541 251
// run: --grid 5 pick=[4,3,2,1,0] at=0 first=[10,11] second=[20,21,22] given={[50,51]} out=zeros:5 --print out
// and: --step first=-3 --step second=2
// expect: 250 540 430 320 210
// run: --grid 3 pick=[1,2,0] at=2 first=[10,11] second=[20,21,22] given={[50,51]} out=zeros:3
// fault: out of bounds | @read | index 2 | length 2 | item (2,0,0)
// run: --grid 3 pick=[3,2,1] at=4 first=[10,11] second=[20,21,22] given={[50,51]} out=zeros:3
// fault: out of bounds | @read | index 4 | length 4 | item (1,0,0)
// run: --grid 2 pick=[0,5] at=0 first=[10,11] second=[20,21,22] given={[50,51]} out=zeros:2
// fault: out of bounds | item (1,0,0)
#include <stddef.h>
#include <twill/kernel.h>

static const int table[] = {40, 41, 42, 43, 44};

struct given {
    int values[2];
};

static int read_at(const int *p, int at)
{
    return p[at] + 100 * tw_len(p); // @read
}

TW_KERNEL void choose(const int *pick, int at, const int *first, const int *second, struct given given, int *out)
{
    int i = tw_global_id(0), own[4] = {30, 30 + i, 0, 0};
    const int *sources[] = {first, second, own, table, given.values, NULL};
    out[i] = read_at(sources[pick[i]], at);
}
