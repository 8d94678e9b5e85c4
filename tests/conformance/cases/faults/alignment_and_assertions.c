// A misaligned access through a cast and a failed assertion are faults. Forming the pointer, or memcpy, is not.
// run: --grid 3 which=0 bytes=iota:32 at=[0,4,28] --print at
// expect: 50462976 117835012 522067228
// run: --grid 3 which=0 bytes=iota:32 at=[0,6,1]
// fault: misaligned | @word | item (1,0,0)
// run: --grid 1 which=0 bytes=iota:32 at=[0] --shift bytes=2
// fault: misaligned | @word
// run: --grid 1 which=0 bytes=iota:32 at=[2] --shift bytes=2 --print at
// expect: 84148994
// run: --grid 2 which=1 bytes=iota:32 at=[8,12]
// fault: misaligned | @store | item (1,0,0)
// run: --grid 2 which=2 bytes=iota:32 at=[2,3]
// fault: misaligned | @private | item (1,0,0)
// run: --grid 2 which=3 bytes=iota:32 at=[1,3] --print at
// expect: 67305985 100992003
// run: --grid 3 which=4 bytes=iota:32 at=[1,2,3] --print at
// expect: 1 2 3
// run: --grid 200 which=4 bytes=iota:32 at=iota:200
// fault: assertion | @assert | at[i] < 77 | item (77,0,0)
#include <assert.h>
#include <twill/kernel.h>

TW_KERNEL void probe(int which, uint8_t *bytes, int *at)
{
    int64_t i = tw_global_id(0);
    uint32_t own[2] = {1, 2}, *word = (uint32_t *)(bytes + at[i]);
    switch (which) {
    case 0: at[i] = *word; break; // @word
    case 1: *(double *)word = 1; break; // @store
    case 2: at[i] = *(uint16_t *)((char *)own + at[i]); break; // @private
    case 3: memcpy(&at[i], bytes + at[i], sizeof *at); break;
    case 4: assert(at[i] < 77); // @assert
    }
}
