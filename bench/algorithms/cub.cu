// The algorithms as CUB has them. Their temporary storage is kept from call to call, outside the time.
#include "functors.h"
#include "peer.h"

#include <cub/cub.cuh>

namespace
{

template <class Call> bool with_storage(Call call)
{
    static void *storage;
    static size_t capacity;
    size_t size = 0;
    call(nullptr, size);
    if (size > capacity) {
        cudaFree(storage);
        capacity = cudaMalloc(&storage, size) == cudaSuccess ? size : 0;
    }
    return size <= capacity && call(storage, size) == cudaSuccess && cudaStreamSynchronize(nullptr) == cudaSuccess;
}

} // namespace

#define CALL(function, ...) \
    with_storage([&](void *storage, size_t &size) { return cub::function(storage, size, __VA_ARGS__); })

bool bench_peer_run(bench_algorithm algorithm, const bench_operands *o)
{
    const int n = static_cast<int>(o->n), segments = static_cast<int>(o->segments);
    const float *floats = reinterpret_cast<const float *>(o->a);
    float *out_floats = reinterpret_cast<float *>(o->out);
    const cuda::std::plus<> plus;
    switch (algorithm) {
    case BENCH_REDUCE: return CALL(DeviceReduce::Sum, floats, out_floats, n);
    case BENCH_SCAN: return CALL(DeviceScan::InclusiveSum, floats, out_floats, n);
    case BENCH_SORT: return CALL(DeviceRadixSort::SortKeys, o->a, o->out, n);
    case BENCH_SORT_PAIRS: return CALL(DeviceRadixSort::SortPairs, o->a, o->out, o->b, o->more, n);
    case BENCH_SORT_FLOATS: return CALL(DeviceRadixSort::SortKeys, floats, out_floats, n);
    case BENCH_SORT_64_BITS:
        return CALL(DeviceRadixSort::SortKeys, reinterpret_cast<const uint64_t *>(o->a),
                    reinterpret_cast<uint64_t *>(o->out), n / 2);
    case BENCH_SCAN_INTEGERS: return CALL(DeviceScan::InclusiveSum, o->a, o->out, n);
    case BENCH_REDUCE_OWN: return CALL(DeviceReduce::Reduce, o->a, o->out, n, greater_of(), 0u);
    case BENCH_SCAN_OWN: return CALL(DeviceScan::InclusiveScan, o->a, o->out, greater_of(), n);
    case BENCH_ARGMAX: return CALL(DeviceReduce::ArgMax, o->a, o->more, o->count, n);
    case BENCH_REDUCE_SEGMENTS:
        return CALL(DeviceSegmentedReduce::Sum, o->a, o->out, segments, o->offsets, o->offsets + 1);
    case BENCH_REDUCE_BY_KEY: return CALL(DeviceReduce::ReduceByKey, o->a, o->out, o->b, o->more, o->count, plus, n);
    case BENCH_REDUCE_FLOATS_BY_KEY:
        return CALL(DeviceReduce::ReduceByKey, o->a, o->out, floats, reinterpret_cast<float *>(o->more), o->count, plus,
                    n);
    case BENCH_SCAN_BY_KEY: return CALL(DeviceScan::InclusiveSumByKey, o->a, o->b, o->out, n);
    case BENCH_MERGE_SORT: return CALL(DeviceMergeSort::StableSortKeys, o->out, n, is_less());
    case BENCH_SORT_SEGMENTS:
        return CALL(DeviceSegmentedSort::StableSortKeys, o->a, o->out, n, segments, o->offsets, o->offsets + 1);
    case BENCH_MERGE: return CALL(DeviceMerge::MergeKeys, o->a, n / 2, o->a + n / 2, n / 2, o->out);
    case BENCH_SELECT: return CALL(DeviceSelect::If, o->a, o->out, o->count, n, is_odd());
    case BENCH_UNIQUE: return CALL(DeviceSelect::Unique, o->a, o->out, o->count, n);
    case BENCH_RUN_LENGTHS: return CALL(DeviceRunLengthEncode::Encode, o->a, o->out, o->more, o->count, n);
    case BENCH_HISTOGRAM: return CALL(DeviceHistogram::HistogramEven, floats, o->out, BENCH_BINS + 1, 0.0f, 1.0f, n);
    default: return false;
    }
}
