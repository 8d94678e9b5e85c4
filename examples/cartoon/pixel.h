// The host and the kernels share this header.
#pragma once

#include <stdint.h>

struct pixel {
    uint8_t r, g, b, a;
};
