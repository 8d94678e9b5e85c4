// Types that the tests and their kernels share.
#pragma once

#include <stdint.h>

struct body {
    float x, y;
    int32_t id;
};

struct padded {
    char tag;
    double weight;
};

enum shade { LIGHT, DARK = 7 };
