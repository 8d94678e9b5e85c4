// The body runs exactly once for each point of a grid of any size, with its own ids, and for no other point.
// run: --grid 1 visits=zeros:2 --print visits
// expect: 1*1 0
// run: --grid 2 visits=zeros:3 --print visits
// expect: 1*2 0
// run: --grid 63 visits=zeros:64 --print visits
// expect: 1*63 0
// run: --grid 64 visits=zeros:65 --print visits
// expect: 1*64 0
// run: --grid 65 visits=zeros:66 --print visits
// expect: 1*65 0
// run: --grid 255 visits=zeros:256 --print visits
// expect: 1*255 0
// run: --grid 257 visits=zeros:258 --print visits
// expect: 1*257 0
// run: --grid 1025 visits=zeros:1026 --print visits
// expect: 1*1025 0
// run: --grid 70001 visits=zeros:70002 --print visits
// expect: 1*70001 0
// run: --grid 1,7 visits=zeros:8 --print visits
// expect: 1*7 0
// run: --grid 3,8 visits=zeros:25 --print visits
// expect: 1*24 0
// run: --grid 64,9 visits=zeros:577 --print visits
// expect: 1*576 0
// run: --grid 65,17 visits=zeros:1106 --print visits
// expect: 1*1105 0
// run: --grid 1,70001 visits=zeros:70002 --print visits
// expect: 1*70001 0
// run: --grid 1,1,70001 visits=zeros:70002 --print visits
// expect: 1*70001 0
// run: --grid 2,3,5 visits=zeros:31 --print visits
// expect: 1*30 0
// run: --grid 67,9,3 visits=zeros:1810 --print visits
// expect: 1*1809 0
// run: --grid 0 visits=[7] --print visits
// expect: 7
// run: --grid 5,0 visits=[7] --print visits
// expect: 7
// run: --grid 5,5,0 visits=[7] --print visits
// expect: 7
// run: --grid 0 visits=zeros:0 --print visits
// expect:
// run: --grid 1 visits=zeros:0
// fault: out of bounds | @visit | index 0 | length 0
#include <twill/kernel.h>

TW_KERNEL void visit(uint8_t *visits)
{
    int64_t number = 0, inside = 1;
    for (int d = 2; d >= 0; d--) {
        number = number * tw_global_size(d) + tw_global_id(d);
        inside &= tw_global_id(d) < tw_global_size(d);
    }
    visits[number] += 2 - inside; // @visit
}
