// The build makes a bundle of this file, with -DBIAS=1000 and factor=2,-3.
#include "types.h"

#include <twill/kernel.h>

TW_KERNEL void scale(TW_SPECIALIZED int factor, int32_t *values)
{
    values[tw_global_id(0)] = values[tw_global_id(0)] * factor + BIAS + DARK;
}
