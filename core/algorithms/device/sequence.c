// Evenly spaced scalars of type TW_OUT. A step of type TW_STEP may be negative where they are unsigned.
#include "common.h"

TW_KERNEL void tw_sequence(TW_OUT *out, TW_OUT first, TW_STEP step)
{
    out[tw_global_id(0)] = (TW_OUT)(first + (TW_STEP)tw_global_id(0) * step);
}
