// A launch whose arguments do not suit the kernel is refused, in the name of the parameter.
// run: --grid 1 n=2 gain=-128 mask=4294967295 table=zeros:2x4 line=[0] --print line
// expect: 4294967167
// run: --grid 1 gain=1 mask=1 table=zeros:3x6 line=[0] --print n
// expect: 3
// run: --grid 1 n=2 gain=128 mask=0 table=zeros:2x4 line=[0]
// refuse: 'gain'
// run: --grid 1 n=2 gain=0.5 mask=0 table=zeros:2x4 line=[0]
// refuse: 'gain'
// run: --grid 1 n=2 gain=0 mask=-1 table=zeros:2x4 line=[0]
// refuse: 'mask'
// run: --grid 1 n=2 gain=0 table=zeros:2x4 line=[0]
// refuse: 'mask'
// run: --grid 1 n=2 gain=0 mask=0 table=zeros:2x5 line=[0]
// refuse: 'table'
// run: --grid 1 n=3 gain=0 mask=0 table=zeros:2x6 line=[0]
// refuse: 'table'
// run: --grid 1 n=-1 gain=0 mask=0 table=zeros:0x0 line=[0]
// refuse: 'table'
// run: --grid 1 n=2 gain=0 mask=0 table=zeros:8 line=[0]
// refuse: 'table'
// run: --grid 1 n=2 gain=0 mask=0 table=zeros:2x4 line=zeros:2x3 --transpose line
// refuse: 'line'
// run: --grid 1 n=2 gain=0 mask=0 table=zeros:2x4 line=table
// refuse: 'line' | int64_t | float
// run: --grid 16777216,16777216 n=2 gain=0 mask=0 table=zeros:2x4 line=[0]
// refuse: grid
#include <twill/kernel.h>

TW_KERNEL void accept(int n, int8_t gain, uint32_t mask, const float table[n][2 * n], int64_t *line)
{
    *line = (int64_t)mask + gain;
}
