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

struct aligned {
    _Alignas(64) int32_t value;
};

struct __attribute__((packed)) tight {
    char tag;
    int32_t value;
};

enum shade { LIGHT, DARK = 7 };
