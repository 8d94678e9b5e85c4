// The trial that a device must pass before Twill chooses it over another.
#include <twill/kernel.h>

TW_KERNEL void probe(int32_t question, int32_t *answer)
{
    answer[tw_global_id(0)] = question + 1;
}
