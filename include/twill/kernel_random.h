// Random numbers for kernels and the host: Philox4x32-10, of Salmon, Moraes, Dror and Shaw.
//
// It keeps no state in memory. A seed and a stream's number name a sequence, so an item that takes its own id as the
// stream draws the same bits on every device, however the launch is cut up.
#ifndef TW_KERNEL_RANDOM_H
#define TW_KERNEL_RANDOM_H

#include <math.h>
#include <stdint.h>

// A counter, or the random bits that it gives.
typedef struct tw_philox_block {
    uint32_t words[4];
} tw_philox_block;

// The generator itself. The key's low half is its first word.
static inline tw_philox_block tw_philox(tw_philox_block tw_counter, uint64_t tw_key)
{
    uint32_t tw_low = (uint32_t)tw_key, tw_high = (uint32_t)(tw_key >> 32);
#ifdef __TWILL__
#pragma unroll
#endif
    for (int tw_round = 0; tw_round < 10; tw_round++, tw_low += 0x9e3779b9u, tw_high += 0xbb67ae85u) {
        uint64_t tw_a = (uint64_t)0xd2511f53u * tw_counter.words[0], tw_b = (uint64_t)0xcd9e8d57u * tw_counter.words[2];
        tw_counter.words[0] = (uint32_t)(tw_b >> 32) ^ tw_counter.words[1] ^ tw_low;
        tw_counter.words[1] = (uint32_t)tw_b;
        tw_counter.words[2] = (uint32_t)(tw_a >> 32) ^ tw_counter.words[3] ^ tw_high;
        tw_counter.words[3] = (uint32_t)tw_a;
    }
    return tw_counter;
}

// A place in a sequence. Block n of it is Philox of the counter (n, stream), low halves first, under the seed.
typedef struct tw_random {
    uint64_t seed, stream, drawn;
    tw_philox_block unused; // of the current block, the next first
} tw_random;

// The start of a sequence.
static inline tw_random tw_random_start(uint64_t tw_seed, uint64_t tw_stream_number)
{
    tw_random tw_state = {tw_seed, tw_stream_number, 0, {{0, 0, 0, 0}}};
    return tw_state;
}

// The next 32 bits.
static inline uint32_t tw_random_bits(tw_random *tw_state)
{
    uint32_t *tw_words = tw_state->unused.words;
    if (tw_state->drawn % 4 == 0) {
        uint64_t tw_block = tw_state->drawn / 4, tw_number = tw_state->stream;
        tw_philox_block tw_counter = {
            {(uint32_t)tw_block, (uint32_t)(tw_block >> 32), (uint32_t)tw_number, (uint32_t)(tw_number >> 32)}};
        tw_state->unused = tw_philox(tw_counter, tw_state->seed);
    }
    uint32_t tw_bits = tw_words[0];
    tw_words[0] = tw_words[1];
    tw_words[1] = tw_words[2];
    tw_words[2] = tw_words[3];
    tw_state->drawn++;
    return tw_bits;
}

// A multiple of 2^-24 from 0 up to but not including 1. It takes one draw.
static inline float tw_random_uniform(tw_random *tw_state)
{
    return (float)(int32_t)(tw_random_bits(tw_state) >> 8) * (1.0f / 16777216);
}

// Likewise, a multiple of 2^-53. It takes two draws.
static inline double tw_random_uniform_double(tw_random *tw_state)
{
    uint32_t tw_high = tw_random_bits(tw_state) >> 5, tw_low = tw_random_bits(tw_state) >> 6;
    return ((double)(int32_t)tw_high * 67108864 + (double)(int32_t)tw_low) * (1.0 / 9007199254740992.0);
}

// Normal, with mean 0 and variance 1, by Box and Muller's method. It takes two draws. It calls logf and cosf, so its
// last bits may differ between backends.
static inline float tw_random_normal(tw_random *tw_state)
{
    float tw_radius = sqrtf(-2 * logf(1 - tw_random_uniform(tw_state)));
    return tw_radius * cosf(6.28318531f * tw_random_uniform(tw_state));
}

// Likewise. It takes four draws.
static inline double tw_random_normal_double(tw_random *tw_state)
{
    double tw_radius = sqrt(-2 * log(1 - tw_random_uniform_double(tw_state)));
    return tw_radius * cos(6.283185307179586 * tw_random_uniform_double(tw_state));
}

#endif
