// Floats stored in 16 bits, for kernels and the host. Convert them to float to compute.
//
// Each is a struct, so it cannot be taken for an integer. A conversion from float rounds to nearest, ties to even, and
// gives infinity where it overflows. Subnormals are kept, a NaN stays one, and every backend gives the same bits.
#ifndef TW_KERNEL_HALF_H
#define TW_KERNEL_HALF_H

#include <stdint.h>
#include <string.h>

// IEEE 754's binary16: 5 bits of exponent and 10 of fraction.
typedef struct tw_half {
    uint16_t bits;
} tw_half;

// The upper half of a float: 8 bits of exponent and 7 of fraction.
typedef struct tw_bfloat16 {
    uint16_t bits;
} tw_bfloat16;

// The bits of a float.
static inline uint32_t tw_float_to_bits(float tw_value)
{
    uint32_t tw_bits;
    memcpy(&tw_bits, &tw_value, sizeof tw_bits);
    return tw_bits;
}

// The float with those bits.
static inline float tw_float_from_bits(uint32_t tw_bits)
{
    float tw_value;
    memcpy(&tw_value, &tw_bits, sizeof tw_value);
    return tw_value;
}

// `bits` / 2^`shift`, rounded to nearest, ties to even. The shift is from 1 to 31.
static inline uint32_t tw_shift_rounding(uint32_t tw_bits, uint32_t tw_shift)
{
    return (tw_bits + (1u << (tw_shift - 1)) - 1 + (tw_bits >> tw_shift & 1)) >> tw_shift;
}

// Exact.
static inline float tw_half_to_float(tw_half tw_value)
{
    uint32_t tw_sign = (uint32_t)(tw_value.bits & 0x8000) << 16, tw_rest = tw_value.bits & 0x7fffu;
    uint32_t tw_normal = (tw_rest << 13) + ((tw_rest >= 0x7c00 ? 255u - 31 : 127u - 15) << 23);
    uint32_t tw_subnormal = tw_float_to_bits((float)(int32_t)tw_rest * (1.0f / 16777216));
    return tw_float_from_bits(tw_sign | (tw_rest < 0x400 ? tw_subnormal : tw_normal));
}

// Rounds.
static inline tw_half tw_half_from_float(float tw_value)
{
    uint32_t tw_bits = tw_float_to_bits(tw_value), tw_rest = tw_bits & 0x7fffffff, tw_exponent = tw_rest >> 23;
    uint32_t tw_normal = tw_shift_rounding(tw_rest - ((127u - 15) << 23), 13);
    uint32_t tw_lost = 126 - tw_exponent; // the places that a subnormal has no room for
    uint32_t tw_subnormal = tw_shift_rounding((tw_rest & 0x7fffff) | 0x800000, tw_lost - 1 < 31 ? tw_lost : 31);
    uint32_t tw_size = tw_exponent <= 127 - 15 ? tw_subnormal : tw_normal < 0x7c00 ? tw_normal : 0x7c00;
    tw_half tw_result = {(uint16_t)((tw_bits >> 16 & 0x8000) | (tw_rest > 0x7f800000 ? 0x7e00 : tw_size))};
    return tw_result;
}

// Exact.
static inline float tw_bfloat16_to_float(tw_bfloat16 tw_value)
{
    return tw_float_from_bits((uint32_t)tw_value.bits << 16);
}

// Rounds.
static inline tw_bfloat16 tw_bfloat16_from_float(float tw_value)
{
    uint32_t tw_bits = tw_float_to_bits(tw_value), tw_nan = (tw_bits >> 16 & 0x8000) | 0x7fc0;
    tw_bfloat16 tw_result = {(uint16_t)((tw_bits & 0x7fffffff) > 0x7f800000 ? tw_nan : tw_shift_rounding(tw_bits, 16))};
    return tw_result;
}

#endif
