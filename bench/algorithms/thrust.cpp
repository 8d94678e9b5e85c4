// The algorithms as Thrust has them, on the device system that this file is compiled for: CUDA, OpenMP or TBB.
#include "functors.h"
#include "peer.h"

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_ptr.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/gather.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <algorithm>
#include <thread>
#include <vector>

namespace
{

// Thrust returns single results to the host, so they go back only when the benchmark asks for them, in no timed call.
template <class T, class Value> void keep(const bench_operands *o, T *place, Value value)
{
    if (o->is_checked)
        *thrust::device_pointer_cast(place) = static_cast<T>(value);
}

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA

// Those that CUB has too are left out on CUDA, but for the first three.
bool run_on_system(bench_algorithm algorithm, const bench_operands *o)
{
    if (algorithm == BENCH_TOP_K)
        thrust::stable_sort(thrust::device, o->out, o->out + o->n, thrust::greater<uint32_t>());
    return algorithm == BENCH_TOP_K;
}

#else

// ---- What Thrust lacks, as its users would write it: serial code for each segment or part, under for_each ----

template <class Body> void for_each_part(int64_t count, Body body)
{
    thrust::for_each_n(thrust::device, thrust::counting_iterator<int64_t>(0), count, body);
}

int64_t count_parts(const bench_operands *o)
{
    return std::clamp<int64_t>(o->n >> 15, 1, std::thread::hardware_concurrency());
}

void reduce_segments(const bench_operands *o)
{
    for_each_part(o->segments, [o](int64_t s) {
        o->out[s] = thrust::reduce(thrust::seq, o->a + o->offsets[s], o->a + o->offsets[s + 1]);
    });
}

// Thrust's serial sort is by radix, which pays only for long segments.
void sort_segments(const bench_operands *o)
{
    for_each_part(o->segments, [o](int64_t s) {
        uint32_t *first = o->out + o->offsets[s], *end = o->out + o->offsets[s + 1];
        if (end - first < 64)
            std::sort(first, end);
        else
            thrust::stable_sort(thrust::host, first, end);
    });
}

void top_k(const bench_operands *o)
{
    const int64_t parts = count_parts(o);
    std::vector<uint32_t> best(parts * BENCH_TOP);
    for_each_part(parts, [o, parts, all = best.data()](int64_t p) {
        std::partial_sort_copy(o->a + o->n * p / parts, o->a + o->n * (p + 1) / parts, all + p * BENCH_TOP,
                               all + (p + 1) * BENCH_TOP, std::greater<uint32_t>());
    });
    std::partial_sort_copy(best.begin(), best.end(), o->out, o->out + BENCH_TOP, std::greater<uint32_t>());
}

void histogram(const bench_operands *o)
{
    const int64_t parts = count_parts(o);
    const float *samples = reinterpret_cast<const float *>(o->a);
    std::fill_n(o->out, BENCH_BINS, 0);
    for_each_part(parts, [o, parts, samples](int64_t p) {
        uint32_t own[BENCH_BINS] = {};
        for (int64_t i = o->n * p / parts, end = o->n * (p + 1) / parts; i < end; i++)
            if (samples[i] >= 0 && samples[i] < 1)
                own[static_cast<int>(samples[i] * BENCH_BINS)]++;
        for (int bin = 0; bin < BENCH_BINS; bin++)
            __atomic_fetch_add(&o->out[bin], own[bin], __ATOMIC_RELAXED);
    });
}

bool run_on_system(bench_algorithm algorithm, const bench_operands *o)
{
    const auto &on = thrust::device;
    const uint32_t *a = o->a, *end = a + o->n, *middle = a + o->n / 2;
    uint32_t *out = o->out;
    float *out_floats = reinterpret_cast<float *>(out), *more_floats = reinterpret_cast<float *>(o->more);
    uint64_t *out_longs = reinterpret_cast<uint64_t *>(out);
    switch (algorithm) {
    case BENCH_REDUCE_SEGMENTS: reduce_segments(o); break;
    case BENCH_SORT_SEGMENTS: sort_segments(o); break;
    case BENCH_TOP_K: top_k(o); break;
    case BENCH_HISTOGRAM: histogram(o); break;
    case BENCH_SORT_FLOATS: thrust::stable_sort(on, out_floats, out_floats + o->n); break;
    case BENCH_SORT_64_BITS: thrust::stable_sort(on, out_longs, out_longs + o->n / 2); break;
    case BENCH_SCAN_INTEGERS: thrust::inclusive_scan(on, a, end, out); break;
    case BENCH_REDUCE_FLOATS_BY_KEY:
        keep(o, o->count,
             thrust::reduce_by_key(on, a, end, reinterpret_cast<const float *>(a), out, more_floats).first - out);
        break;
    case BENCH_SORT_PAIRS: thrust::stable_sort_by_key(on, out, out + o->n, o->more); break;
    case BENCH_REDUCE_OWN: keep(o, out, thrust::reduce(on, a, end, 0u, greater_of())); break;
    case BENCH_SCAN_OWN: thrust::inclusive_scan(on, a, end, out, greater_of()); break;
    case BENCH_ARGMAX: keep(o, o->count, thrust::max_element(on, a, end) - a); break;
    case BENCH_REDUCE_BY_KEY:
        keep(o, o->count, thrust::reduce_by_key(on, a, end, o->b, out, o->more).first - out);
        break;
    case BENCH_SCAN_BY_KEY: thrust::inclusive_scan_by_key(on, a, end, o->b, out); break;
    case BENCH_MERGE_SORT: thrust::stable_sort(on, out, out + o->n, is_less()); break;
    case BENCH_MERGE: thrust::merge(on, a, middle, middle, end, out); break;
    case BENCH_SELECT: keep(o, o->count, thrust::copy_if(on, a, end, out, is_odd()) - out); break;
    case BENCH_UNIQUE: keep(o, o->count, thrust::unique_copy(on, a, end, out) - out); break;
    case BENCH_RUN_LENGTHS:
        keep(o, o->count,
             thrust::reduce_by_key(on, a, end, thrust::make_constant_iterator(1u), out, o->more).first - out);
        break;
    default: return false;
    }
    return true;
}

#endif

} // namespace

bool bench_peer_run(bench_algorithm algorithm, const bench_operands *o)
{
    const auto &on = thrust::device;
    const float *floats = reinterpret_cast<const float *>(o->a);
    float *out_floats = reinterpret_cast<float *>(o->out);
    const int64_t n = o->n;
    uint32_t *out = o->out;
    switch (algorithm) {
    case BENCH_REDUCE: keep(o, out_floats, thrust::reduce(on, floats, floats + n)); break;
    case BENCH_SCAN: thrust::inclusive_scan(on, floats, floats + n, out_floats); break;
    case BENCH_SORT: thrust::stable_sort(on, out, out + n); break;
    case BENCH_LOWER_BOUND: thrust::lower_bound(on, o->a, o->a + n, o->b, o->b + n, out); break;
    case BENCH_PARTITION: keep(o, o->count, thrust::stable_partition(on, out, out + n, is_odd()) - out); break;
    case BENCH_GATHER: thrust::gather(on, o->a, o->a + n, o->b, out); break;
    case BENCH_SCATTER: thrust::scatter(on, o->b, o->b + n, o->a, out); break;
    case BENCH_SEQUENCE: thrust::sequence(on, out, out + n, 5u, 3u); break;
    default: return run_on_system(algorithm, o);
    }
    return true;
}
