// The algorithms as Thrust has them, on the device system that this file is compiled for: CUDA, OpenMP or TBB.
#include "functors.h"
#include "peer.h"

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_ptr.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/gather.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

namespace
{

// Thrust returns single results to the host, so they go back only when the benchmark asks for them, in no timed call.
template <class T, class Value> void keep(const bench_operands *o, T *place, Value value)
{
    if (o->is_checked)
        *thrust::device_pointer_cast(place) = static_cast<T>(value);
}

// Those that CUB has too are left out on CUDA, but for the first three.
bool run_on_cpu(bench_algorithm algorithm, const bench_operands *o)
{
#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
    return false;
#else
    const auto &on = thrust::device;
    const uint32_t *a = o->a, *end = a + o->n, *middle = a + o->n / 2;
    uint32_t *out = o->out;
    switch (algorithm) {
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
#endif
}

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
    case BENCH_TOP_K: thrust::stable_sort(on, out, out + n, thrust::greater<uint32_t>()); break;
    case BENCH_LOWER_BOUND: thrust::lower_bound(on, o->a, o->a + n, o->b, o->b + n, out); break;
    case BENCH_PARTITION: keep(o, o->count, thrust::stable_partition(on, out, out + n, is_odd()) - out); break;
    case BENCH_GATHER: thrust::gather(on, o->a, o->a + n, o->b, out); break;
    case BENCH_SCATTER: thrust::scatter(on, o->b, o->b + n, o->a, out); break;
    case BENCH_SEQUENCE: thrust::sequence(on, out, out + n, 5u, 3u); break;
    default: return run_on_cpu(algorithm, o);
    }
    return true;
}
