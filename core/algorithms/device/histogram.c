// Histograms of samples of type TW_IN, in counts of type TW_COUNT.
//
//   TW_BINNING   TW_BY_INTEGERS, TW_BY_REALS, or TW_BY_EDGES, for which samples are keys as in order.h
//
// Each group takes a stretch of samples, and counts in memory of its own before it adds to `counts`.
#include "bins.h"
#include "common.h"

#define TW_BY_INTEGERS 0
#define TW_BY_REALS 1
#define TW_BY_EDGES 2

typedef TW_IN tw_in;
typedef TW_COUNT tw_count;

// tw_bin gives `bins` or more for a sample that is in none. Where tw_is_narrow, tw_narrow_bin gives the same, or just
// `bins`, in steps that a C compiler can vectorise.
#if TW_BINNING == TW_BY_INTEGERS

#define TW_OPERANDS tw_integer_bins rule
#define TW_ARGUMENTS rule

static uint64_t tw_bin(tw_in sample, uint64_t bins, TW_OPERANDS)
{
    uint64_t distance = (uint64_t)sample - rule.first;
    if (distance > rule.span)
        return bins;
    distance += rule.lead;
    uint64_t bin = distance * rule.whole + tw_mul_high(distance, rule.fraction);
    if (rule.fine_fraction) {
        uint64_t rest = distance * rule.fraction;
        bin += rest + tw_mul_high(distance, rule.fine_fraction) < rest;
    }
    return bin;
}

static bool tw_is_narrow(uint64_t bins, TW_OPERANDS)
{
    return sizeof(tw_in) <= sizeof(uint32_t) && !rule.fine_fraction && rule.lead <= UINT32_MAX - rule.span;
}

static uint32_t tw_narrow_bin(tw_in sample, uint32_t bins, TW_OPERANDS)
{
    uint32_t distance = (uint32_t)sample - (uint32_t)rule.first;
    uint64_t far = distance + (uint32_t)rule.lead;
    uint64_t share = far * (uint32_t)(rule.fraction >> 32) + (far * (uint32_t)rule.fraction >> 32);
    uint32_t bin = (uint32_t)far * (uint32_t)rule.whole + (uint32_t)(share >> 32);
    return TW_EITHER(uint32_t, distance > (uint32_t)rule.span, bins, bin);
}

#elif TW_BINNING == TW_BY_REALS

#define TW_OPERANDS tw_in low, tw_in high
#define TW_ARGUMENTS low, high

// These work in halves, whose difference cannot overflow.
static tw_in tw_scale(uint64_t bins, TW_OPERANDS)
{
    return (tw_in)bins / (high * 0.5f - low * 0.5f);
}

static tw_in tw_position(tw_in sample, uint64_t bins, TW_OPERANDS)
{
    return (sample * 0.5f - low * 0.5f) * tw_scale(bins, TW_ARGUMENTS);
}

static uint32_t tw_bin_if_any(uint32_t bin, tw_in sample, uint32_t bins, TW_OPERANDS)
{
    return TW_EITHER(uint32_t, (sample >= low) & (sample < high), TW_LESSER(bin, bins - 1), bins);
}

static uint64_t tw_bin(tw_in sample, uint64_t bins, TW_OPERANDS)
{
    return tw_bin_if_any((uint32_t)(int32_t)tw_position(sample, bins, TW_ARGUMENTS), sample, (uint32_t)bins,
                         TW_ARGUMENTS);
}

static bool tw_is_narrow(uint64_t bins, TW_OPERANDS)
{
    return bins <= 1 << 22 && tw_scale(bins, TW_ARGUMENTS) < 0x1p127f;
}

// A conversion would branch to saturate. Adding the least number that has no fraction rounds into its low bits.
static uint32_t tw_narrow_bin(tw_in sample, uint32_t bins, TW_OPERANDS)
{
    const tw_in whole = sizeof(tw_in) == sizeof(float) ? 0x1p23f : 0x1p52f;
    tw_in position = tw_position(sample, bins, TW_ARGUMENTS);
    union {
        tw_in real;
        uint32_t low_bits;
    } nearest = {position + whole};
    uint32_t bin = nearest.low_bits % (1 << 23) - (nearest.real - whole > position);
    return tw_bin_if_any(bin, sample, bins, TW_ARGUMENTS);
}

#else

#include "order.h"

#define TW_OPERANDS uint64_t flip, const tw_key *edges
#define TW_ARGUMENTS flip, edges

static uint64_t tw_bin(tw_in sample, uint64_t bins, TW_OPERANDS)
{
    return (uint64_t)tw_search(edges, sample, true, flip) - 1;
}

#define tw_is_narrow(...) false
#define tw_narrow_bin(...) 0

#endif

// `own_counts` has a row for each group, with copies of the bins and of one more, for the samples in none.
TW_KERNEL TW_GROUP(1) void tw_count_alone(uint32_t stretch, tw_count *counts, uint32_t *own_counts,
                                          const tw_in *samples, TW_OPERANDS)
{
    enum { BLOCK = 256 };
    int64_t bins = tw_len(counts), first = tw_group_id(0) * stretch, end = TW_LESSER(first + stretch, tw_len(samples));
    int64_t row = tw_len(own_counts) / tw_group_count(0);
    uint32_t copies = TW_BIN_COPIES(bins), *own = own_counts + tw_group_id(0) * row;
    for (int64_t place = 0; place < TW_LESSER(row, tw_len(own)); place++)
        own[place] = 0;
    for (; first < end; first += BLOCK) {
        uint32_t places[BLOCK];
        int count = (int)TW_LESSER(end - first, BLOCK);
        if (tw_is_narrow((uint64_t)bins, TW_ARGUMENTS))
            for (int k = 0; k < count; k++)
                places[k] = tw_narrow_bin(samples[first + k], (uint32_t)bins, TW_ARGUMENTS);
        else
            for (int k = 0; k < count; k++)
                places[k] =
                    (uint32_t)TW_LESSER(tw_bin(samples[first + k], (uint64_t)bins, TW_ARGUMENTS), (uint64_t)bins);
        for (int k = 0; k < count; k++)
            places[k] = places[k] * copies + ((uint32_t)k & (copies - 1));
        for (int k = 0; k < count; k++)
            own[places[k]]++;
    }
    for (int64_t bin = 0; bin < bins; bin++) {
        uint32_t count = 0;
        for (uint32_t copy = 0; copy < copies; copy++)
            count += own[bin * copies + copy];
        if (count)
            tw_atomic_add(&counts[bin], (tw_count)count);
    }
}

// With more than TW_TEAM_BINS, a team has no memory of its own.
TW_KERNEL TW_GROUP(TW_TEAM_ITEMS) void tw_count_in_teams(uint32_t stretch, tw_count *counts,
                                                         TW_SPECIALIZED bool has_own, const tw_in *samples, TW_OPERANDS)
{
    TW_SHARED uint32_t own[TW_TEAM_BINS];
    int64_t bins = has_own ? TW_LESSER(tw_len(counts), TW_TEAM_BINS) : tw_len(counts), item = tw_local_id(0);
    int64_t first = tw_group_id(0) * stretch, end = TW_LESSER(first + stretch, tw_len(samples));
    for (int64_t bin = item; has_own && bin < bins; bin += TW_TEAM_ITEMS)
        own[bin] = 0;
    tw_barrier();
    for (first += item; first < end; first += TW_SAMPLES_AT_ONCE * TW_TEAM_ITEMS) {
        tw_in batch[TW_SAMPLES_AT_ONCE];
#pragma unroll
        for (int k = 0; k < TW_SAMPLES_AT_ONCE; k++)
            batch[k] = first + k * TW_TEAM_ITEMS < end ? samples[first + k * TW_TEAM_ITEMS] : 0;
#pragma unroll
        for (int k = 0; k < TW_SAMPLES_AT_ONCE; k++) {
            uint64_t bin = tw_bin(batch[k], (uint64_t)bins, TW_ARGUMENTS);
            if (first + k * TW_TEAM_ITEMS >= end || bin >= (uint64_t)bins)
                continue;
            if (has_own)
                tw_atomic_add(&own[bin], 1u);
            else
                tw_atomic_add(&counts[bin], (tw_count)1);
        }
    }
    tw_barrier();
    for (int64_t bin = item; has_own && bin < bins; bin += TW_TEAM_ITEMS)
        if (own[bin])
            tw_atomic_add(&counts[bin], (tw_count)own[bin]);
}
