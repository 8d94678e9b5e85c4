// Reductions with a built-in operator, and of segments with any. TW_OFFSET is the type of the segments' offsets.
#include "operator.h"

typedef tw_operand tw_partial;

typedef struct {
    tw_operand identity;
    const tw_in *in;
} tw_job;

static tw_partial tw_nothing(const tw_job *job)
{
    return job->identity;
}

static tw_partial tw_load(const tw_job *job, int64_t i)
{
    return tw_operand_of(job->in[i]);
}

#define tw_join tw_apply
#include "rows.h"

// Each group writes the result of its share.
TW_KERNEL TW_GROUP(TW_LANES, TW_TEAM_ROWS) void tw_reduce(tw_operand identity, uint32_t batches, tw_out *out,
                                                          const tw_in *in)
{
    tw_partial result = tw_reduce_share(&(tw_job){identity, in}, batches, tw_len(in));
    if (tw_is_first_item() && tw_group_id(0) < tw_len(out))
        out[tw_group_id(0)] = result;
}

#ifdef TW_OFFSET
#include "segments.h"

static tw_operand tw_reduce_serially(const tw_job *job, int64_t first, int64_t end)
{
    tw_operand result = !TW_BUILT_IN && first < end ? tw_load(job, first++) : job->identity;
    for (; first < end; first++)
        result = tw_apply(result, tw_load(job, first));
    return result;
}

// An item for each segment.
TW_KERNEL void tw_reduce_short_segments(tw_operand identity, tw_out *out, const tw_in *in, const tw_offset *offsets)
{
    tw_range segment = tw_segment_at(offsets, tw_global_id(0), tw_len(in));
    out[tw_global_id(0)] = tw_reduce_serially(&(tw_job){identity, in}, segment.first, segment.end);
}

// With loops that a C compiler can vectorise. A short end would make one stop where the processor does not expect it,
// so that is padded with the identity.
static tw_operand tw_reduce_exactly(const tw_job *job, tw_range segment)
{
    enum { PADDED = 16 };
    int64_t first = TW_GREATER(segment.first, 0), count = segment.end - first;
    if (!TW_BUILT_IN || count > PADDED || first > tw_len(job->in) - PADDED)
        return tw_reduce_serially(job, first, TW_LESSER(segment.end, tw_len(job->in)));
    tw_operand result = job->identity;
#if TW_BUILT_IN && TW_EXACT
#pragma unroll 1
    for (int k = 0; k < PADDED; k++) {
        tw_operand element = tw_load(job, first + k), mask = (tw_operand) - (k < (int)count);
        result = tw_apply(result, (element & mask) | (job->identity & ~mask));
    }
#endif
    return result;
}

// For integers on a CPU: a group for each `stretch` of segments.
TW_KERNEL TW_GROUP(1) void tw_reduce_segments_alone(int64_t stretch, tw_operand identity, tw_out *out, const tw_in *in,
                                                    const tw_offset *offsets)
{
    for (int64_t s = tw_group_id(0) * stretch; s < TW_LESSER((tw_group_id(0) + 1) * stretch, tw_len(out)); s++)
        out[s] = tw_reduce_exactly(&(tw_job){identity, in}, tw_segment_at(offsets, s, tw_len(in)));
}

// Each item takes a stretch of its own, for an operator that does not commute. Only item (0, 0) gets the result.
static tw_operand tw_reduce_in_order(const tw_job *job, tw_range segment)
{
    int64_t stretch = (segment.end - segment.first) / (TW_LANES * tw_local_size(1)) + 1;
    int64_t first = segment.first + (tw_local_id(1) * TW_LANES + tw_local_id(0)) * stretch;
    tw_operand result = tw_reduce_serially(job, first, TW_LESSER(first + stretch, segment.end));
    TW_SHARED tw_operand results[TW_TEAM_ROWS][TW_LANES];
    results[tw_local_id(1)][tw_local_id(0)] = result;
    tw_barrier();
    if (tw_is_first_item())
        for (int item = 1; first + item * stretch < segment.end; item++)
            result = tw_apply(result, results[item / TW_LANES][item % TW_LANES]);
    return result;
}

// A group for each segment.
TW_KERNEL TW_GROUP(TW_LANES, rows) void tw_reduce_segments(TW_SPECIALIZED int rows, tw_operand identity, tw_out *out,
                                                           const tw_in *in, const tw_offset *offsets)
{
    tw_job job = {identity, in};
    tw_range segment = tw_segment_at(offsets, tw_group_id(0), tw_len(in));
#if TW_BUILT_IN
    int64_t stretch = ((segment.end - segment.first) / (rows * TW_BATCH) + 1) * TW_BATCH;
    int64_t first = segment.first + tw_local_id(1) * stretch;
    tw_operand result = tw_reduce_rows(&job, first, TW_LESSER(first + stretch, segment.end), false);
#else
    tw_operand result = tw_reduce_in_order(&job, segment);
#endif
    if (tw_is_first_item())
        out[tw_group_id(0)] = result;
}
#endif
