// 100 / 0 is a fault that names its line and the lowest item, in every integer width, and never a silent -1.
// run: --grid 4 which=0 d=[-100,3,-7,101] --print d
// expect: -1 33 -14 0
// run: --grid 4 which=0 d=[5,0,3,0]
// fault: division by zero | @quotient | 'divide' | item (1,0,0)
// run: --grid 3 which=1 d=[5,3,0]
// fault: division by zero | @remainder | item (2,0,0)
// run: --grid 2 which=2 d=[1,4294967296]
// fault: division by zero | @narrow | item (1,0,0)
// run: --grid 2 which=3 d=[7,256]
// fault: division by zero | @byte | item (1,0,0)
// run: --grid 1 which=4 d=[0]
// fault: division by zero | @unused | item (0,0,0)
// run: --grid 1 which=5 d=[1]
// fault: division by zero | @constant | item (0,0,0)
// run: --grid 200 which=6 d=iota:200
// fault: division by zero | @late | item (131,0,0)
// run: --grid 3 which=7 d=[0,4,0] --print d
// expect: 9223372036854775807 25 9223372036854775807
// run: --grid 1 which=8 d=[0]
// fault: division by zero | @uniform | item (0,0,0)
#include <twill/kernel.h>

TW_KERNEL void divide(int which, int64_t *d)
{
    int64_t i = tw_global_id(0);
    uint8_t byte = 100;
    const int zero = 0;
    switch (which) {
    case 0: d[i] = 100 / d[i]; break; // @quotient
    case 1: d[i] = 100u % (uint64_t)d[i]; break; // @remainder
    case 2: d[i] = 100 / (int32_t)d[i]; break; // @narrow
    case 3: d[i] = byte %= (uint8_t)d[i]; break; // @byte
    case 4: (void)(100 / d[i]); break; // @unused
    case 5: d[i] = d[i] / zero; break; // @constant
    case 6: d[i] = 100u / (uint32_t)((d[i] - 131) * (d[i] - 170)); break; // @late
    case 7: d[i] = (int64_t)(100.0f / (float)d[i]); break;
    default: d[i] = 100 / (which - 8); // @uniform
    }
}
