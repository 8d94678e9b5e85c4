// The peers' forms of the functions in kernels.c.
#pragma once

#include <cstdint>
#include <thrust/detail/config.h>

struct greater_of {
    _CCCL_HOST_DEVICE uint32_t operator()(uint32_t a, uint32_t b) const
    {
        return b > a ? b : a;
    }
};

struct is_odd {
    _CCCL_HOST_DEVICE bool operator()(uint32_t x) const
    {
        return x % 2;
    }
};

struct is_less {
    _CCCL_HOST_DEVICE bool operator()(uint32_t a, uint32_t b) const
    {
        return a < b;
    }
};
