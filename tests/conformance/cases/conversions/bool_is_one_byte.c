// A bool is one byte in a buffer, is stored as 0 or 1, and is true when read from any byte but zero.
// run: --grid 5 flags=[true,false,true,false,false] bytes=[0,1,2,64,255] --print flags --print bytes
// expect: 1 1 0 0 0  8 7 7 7 7
// run: --grid 200000 flags=random:200000 bytes=random:200000:1 --print flags --print bytes
// digest: 244eea0ce9eac36d
#include <stdbool.h>
#include <twill/kernel.h>

TW_KERNEL void flip(bool *flags, uint8_t *bytes)
{
    int64_t i = tw_global_id(0);
#ifdef HOST_COMPILER
    bool read = bytes[i] != 0;
#else
    bool read = ((const bool *)bytes)[i];
#endif
    flags[i] = bytes[i] < 2 ? 256 * (flags[i] != read) : !flags[i] && bytes[i] % 64 == 1;
    bytes[i] = read + 2 * (read == true) + 4 * (read & 1) + 8 * !read;
}
