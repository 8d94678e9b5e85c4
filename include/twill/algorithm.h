// Parallel algorithms on views: reductions, scans, sorts and their kin. docs/algorithms.md has examples.
//
// Each call checks its arguments and queues its work, as a launch does, and a graph can record it.
// A view of any rank and strides counts as the row of its elements in C order, and may be empty. Outputs come first,
// and may overlap inputs. A view called `count` or `index` has one element. Counts, indices and offsets are of any
// integer type that can hold them.
//
// An input "converts" to a type that is its own or wider: a larger integer, a larger floating type, or double.
#ifndef TW_ALGORITHM_H
#define TW_ALGORITHM_H

#include "twill.h"

#ifdef __cplusplus
#define TW_CONSTANT_HANDLE(type, number) (reinterpret_cast<type *>(number))
extern "C" {
#else
#define TW_CONSTANT_HANDLE(type, number) ((type *)(number))
#endif

// ---- Operators and functions ----

typedef struct tw_op tw_op;             // an associative operator, with its identity
typedef struct tw_function tw_function; // a map, a predicate or an order

// These compute in the type of the output. Integers wrap, and TW_MIN and TW_MAX ignore a NaN.
#define TW_SUM TW_CONSTANT_HANDLE(tw_op, 2)
#define TW_PRODUCT TW_CONSTANT_HANDLE(tw_op, 4)
#define TW_MIN TW_CONSTANT_HANDLE(tw_op, 6)
#define TW_MAX TW_CONSTANT_HANDLE(tw_op, 8)
#define TW_BIT_AND TW_CONSTANT_HANDLE(tw_op, 10)
#define TW_BIT_OR TW_CONSTANT_HANDLE(tw_op, 12)
#define TW_BIT_XOR TW_CONSTANT_HANDLE(tw_op, 14)

// The orders of scalars. In both, -0 equals 0 and NaN comes last.
#define TW_ASCENDING TW_CONSTANT_HANDLE(tw_function, 16)
#define TW_DESCENDING TW_CONSTANT_HANDLE(tw_function, 18)

// tw_op_new(program, "function", identity) makes an operator of a function `T function(T a, T b)` of the program, where
// T is a scalar or a struct. It must be associative, and need not commute: `a` always stands for the elements just
// before those of `b`. It is never given the identity, which is only the result of no elements.
TW_API tw_op *tw_op_new_arg(tw_program *program, const char *function, tw_arg identity);
#define tw_op_new(program, function, ...) tw_op_new_arg(program, function, TW_VALUE((__VA_ARGS__)))

// A function of the program: a map `U function(T x)`, a predicate `bool function(T x)`, or an order
// `bool function(T a, T b)` that is true if `a` must come before `b`. It may be called more than once for an element.
TW_API tw_function *tw_function_new(tw_program *program, const char *function);

// ---- Reductions ----
// A result has the same bits on every run and every device. No elements give the identity.

// out[0] = in[0] op in[1] op ...
TW_API TW_CHECKED tw_status tw_reduce(tw_stream *stream, tw_view out, tw_view in, const tw_op *op);
#define tw_reduce(stream, out, in, op) tw_reduce(stream, TW_VIEW(out), TW_VIEW(in), op)

// out[0] = map(in[0]) op map(in[1]) op ... An operator of your own must be of the same program as the map.
TW_API TW_CHECKED tw_status tw_reduce_map(tw_stream *stream, tw_view out, tw_view in, const tw_function *map,
                                          const tw_op *op);
#define tw_reduce_map(stream, out, in, map, op) tw_reduce_map(stream, TW_VIEW(out), TW_VIEW(in), map, op)

// The index of the first least scalar, which is a NaN only if all are. If there is none, -1, or all ones if unsigned.
TW_API TW_CHECKED tw_status tw_argmin(tw_stream *stream, tw_view index, tw_view in);
#define tw_argmin(stream, index, in) tw_argmin(stream, TW_VIEW(index), TW_VIEW(in))

// As tw_argmin, for the first greatest.
TW_API TW_CHECKED tw_status tw_argmax(tw_stream *stream, tw_view index, tw_view in);
#define tw_argmax(stream, index, in) tw_argmax(stream, TW_VIEW(index), TW_VIEW(in))

// out[s] is the reduction of `in` from offsets[s] up to offsets[s + 1]. Offsets that fall or leave `in` are a fault.
TW_API TW_CHECKED tw_status tw_reduce_segments(tw_stream *stream, tw_view out, tw_view in, tw_view offsets,
                                               const tw_op *op);
#define tw_reduce_segments(stream, out, in, offsets, op) \
    tw_reduce_segments(stream, TW_VIEW(out), TW_VIEW(in), TW_VIEW(offsets), op)

// For each run of scalar keys that are `==`, writes its first key and the reduction of its part of `in`. `count` gets
// the number of runs, and outputs that are too short for them are a fault.
TW_API TW_CHECKED tw_status tw_reduce_by_key(tw_stream *stream, tw_view out_keys, tw_view out, tw_view count,
                                             tw_view keys, tw_view in, const tw_op *op);
#define tw_reduce_by_key(stream, out_keys, out, count, keys, in, op) \
    tw_reduce_by_key(stream, TW_VIEW(out_keys), TW_VIEW(out), TW_VIEW(count), TW_VIEW(keys), TW_VIEW(in), op)

// ---- Scans ----
// Results have the same bits on every run and every device.

// out[i] = in[0] op ... op in[i]
TW_API TW_CHECKED tw_status tw_scan_inclusive(tw_stream *stream, tw_view out, tw_view in, const tw_op *op);
#define tw_scan_inclusive(stream, out, in, op) tw_scan_inclusive(stream, TW_VIEW(out), TW_VIEW(in), op)

// out[i] = in[0] op ... op in[i - 1], and out[0] is the identity.
TW_API TW_CHECKED tw_status tw_scan_exclusive(tw_stream *stream, tw_view out, tw_view in, const tw_op *op);
#define tw_scan_exclusive(stream, out, in, op) tw_scan_exclusive(stream, TW_VIEW(out), TW_VIEW(in), op)

// As tw_scan_inclusive, starting afresh at each run of scalar keys that are `==`.
TW_API TW_CHECKED tw_status tw_scan_inclusive_by_key(tw_stream *stream, tw_view out, tw_view keys, tw_view in,
                                                     const tw_op *op);
#define tw_scan_inclusive_by_key(stream, out, keys, in, op) \
    tw_scan_inclusive_by_key(stream, TW_VIEW(out), TW_VIEW(keys), TW_VIEW(in), op)

// As tw_scan_exclusive, likewise.
TW_API TW_CHECKED tw_status tw_scan_exclusive_by_key(tw_stream *stream, tw_view out, tw_view keys, tw_view in,
                                                     const tw_op *op);
#define tw_scan_exclusive_by_key(stream, out, keys, in, op) \
    tw_scan_exclusive_by_key(stream, TW_VIEW(out), TW_VIEW(keys), TW_VIEW(in), op)

// ---- Sorting and searching ----
// All are stable. An `order` is TW_ASCENDING, TW_DESCENDING or a function of your own. Values are of any type.

// Sorts scalars in ascending order.
TW_API TW_CHECKED tw_status tw_sort(tw_stream *stream, tw_view keys);
#define tw_sort(stream, keys) tw_sort(stream, TW_VIEW(keys))

// As tw_sort, and each value moves with its key.
TW_API TW_CHECKED tw_status tw_sort_pairs(tw_stream *stream, tw_view keys, tw_view values);
#define tw_sort_pairs(stream, keys, values) tw_sort_pairs(stream, TW_VIEW(keys), TW_VIEW(values))

// Sorts in any order: by radix, or for a function of your own, by merging. `values` may be TW_NONE.
TW_API TW_CHECKED tw_status tw_sort_by(tw_stream *stream, tw_view keys, tw_view values, const tw_function *order);
#define tw_sort_by(stream, keys, values, order) tw_sort_by(stream, TW_VIEW(keys), TW_VIEW(values), order)

// As tw_sort_by, for each segment from offsets[s] up to offsets[s + 1] by itself. Offsets are as for
// tw_reduce_segments.
TW_API TW_CHECKED tw_status tw_sort_segments(tw_stream *stream, tw_view keys, tw_view values, tw_view offsets,
                                             const tw_function *order);
#define tw_sort_segments(stream, keys, values, offsets, order) \
    tw_sort_segments(stream, TW_VIEW(keys), TW_VIEW(values), TW_VIEW(offsets), order)

// indices[i] is the index of the key that a sort would put at i.
TW_API TW_CHECKED tw_status tw_argsort(tw_stream *stream, tw_view indices, tw_view keys, const tw_function *order);
#define tw_argsort(stream, indices, keys, order) tw_argsort(stream, TW_VIEW(indices), TW_VIEW(keys), order)

// Fills `out` with the keys that a sort would put first, and `indices`, unless it is TW_NONE, with where they are.
TW_API TW_CHECKED tw_status tw_top_k(tw_stream *stream, tw_view out, tw_view indices, tw_view keys,
                                     const tw_function *order);
#define tw_top_k(stream, out, indices, keys, order) \
    tw_top_k(stream, TW_VIEW(out), TW_VIEW(indices), TW_VIEW(keys), order)

// Merges two sorted views. Of equal keys, those of `a` come first.
TW_API TW_CHECKED tw_status tw_merge(tw_stream *stream, tw_view out, tw_view a, tw_view b, const tw_function *order);
#define tw_merge(stream, out, a, b, order) tw_merge(stream, TW_VIEW(out), TW_VIEW(a), TW_VIEW(b), order)

// As tw_merge, and each value moves with its key.
TW_API TW_CHECKED tw_status tw_merge_pairs(tw_stream *stream, tw_view out, tw_view out_values, tw_view a,
                                           tw_view a_values, tw_view b, tw_view b_values, const tw_function *order);
#define tw_merge_pairs(stream, out, out_values, a, a_values, b, b_values, order) \
    tw_merge_pairs(stream, TW_VIEW(out), TW_VIEW(out_values), TW_VIEW(a), TW_VIEW(a_values), TW_VIEW(b), \
                   TW_VIEW(b_values), order)

// indices[i] is the number of sorted keys that come before queries[i].
TW_API TW_CHECKED tw_status tw_lower_bound(tw_stream *stream, tw_view indices, tw_view sorted, tw_view queries,
                                           const tw_function *order);
#define tw_lower_bound(stream, indices, sorted, queries, order) \
    tw_lower_bound(stream, TW_VIEW(indices), TW_VIEW(sorted), TW_VIEW(queries), order)

// indices[i] is the number of sorted keys that do not come after queries[i].
TW_API TW_CHECKED tw_status tw_upper_bound(tw_stream *stream, tw_view indices, tw_view sorted, tw_view queries,
                                           const tw_function *order);
#define tw_upper_bound(stream, indices, sorted, queries, order) \
    tw_upper_bound(stream, TW_VIEW(indices), TW_VIEW(sorted), TW_VIEW(queries), order)

// ---- Selecting ----
// All keep the order of `in`, and write to `count` how many they chose. The rest of an output stays as it was, and an
// output that is too short is a fault.

// Copies the elements of which the predicate is true.
TW_API TW_CHECKED tw_status tw_select(tw_stream *stream, tw_view out, tw_view count, tw_view in,
                                      const tw_function *predicate);
#define tw_select(stream, out, count, in, predicate) \
    tw_select(stream, TW_VIEW(out), TW_VIEW(count), TW_VIEW(in), predicate)

// Copies the elements whose flag, a scalar, is not 0.
TW_API TW_CHECKED tw_status tw_select_flagged(tw_stream *stream, tw_view out, tw_view count, tw_view in, tw_view flags);
#define tw_select_flagged(stream, out, count, in, flags) \
    tw_select_flagged(stream, TW_VIEW(out), TW_VIEW(count), TW_VIEW(in), TW_VIEW(flags))

// As tw_select, and the other elements follow. `out` is as long as `in`.
TW_API TW_CHECKED tw_status tw_partition(tw_stream *stream, tw_view out, tw_view count, tw_view in,
                                         const tw_function *predicate);
#define tw_partition(stream, out, count, in, predicate) \
    tw_partition(stream, TW_VIEW(out), TW_VIEW(count), TW_VIEW(in), predicate)

// As tw_select_flagged, likewise.
TW_API TW_CHECKED tw_status tw_partition_flagged(tw_stream *stream, tw_view out, tw_view count, tw_view in,
                                                 tw_view flags);
#define tw_partition_flagged(stream, out, count, in, flags) \
    tw_partition_flagged(stream, TW_VIEW(out), TW_VIEW(count), TW_VIEW(in), TW_VIEW(flags))

// Copies the first of each run of scalars that are `==`.
TW_API TW_CHECKED tw_status tw_unique(tw_stream *stream, tw_view out, tw_view count, tw_view in);
#define tw_unique(stream, out, count, in) tw_unique(stream, TW_VIEW(out), TW_VIEW(count), TW_VIEW(in))

// As tw_unique, and writes the length of each run too.
TW_API TW_CHECKED tw_status tw_run_lengths(tw_stream *stream, tw_view out, tw_view lengths, tw_view count, tw_view in);
#define tw_run_lengths(stream, out, lengths, count, in) \
    tw_run_lengths(stream, TW_VIEW(out), TW_VIEW(lengths), TW_VIEW(count), TW_VIEW(in))

// ---- Histograms ----
// Both set `counts`, whose integers have 32 or 64 bits, and leave out the samples that are in no bin.

// Counts scalars in bins of equal width, from `low` up to but not including `high`. For integers both are whole.
TW_API TW_CHECKED tw_status tw_histogram(tw_stream *stream, tw_view counts, tw_view samples, double low, double high);
#define tw_histogram(stream, counts, samples, low, high) \
    tw_histogram(stream, TW_VIEW(counts), TW_VIEW(samples), TW_TO(double, low), TW_TO(double, high))

// Bin b holds the scalars from edges[b] up to but not including edges[b + 1]. The edges rise.
TW_API TW_CHECKED tw_status tw_histogram_edges(tw_stream *stream, tw_view counts, tw_view samples, tw_view edges);
#define tw_histogram_edges(stream, counts, samples, edges) \
    tw_histogram_edges(stream, TW_VIEW(counts), TW_VIEW(samples), TW_VIEW(edges))

// ---- Moving ----

// out[i] = in[indices[i]]. An index out of bounds is a fault.
TW_API TW_CHECKED tw_status tw_gather(tw_stream *stream, tw_view out, tw_view in, tw_view indices);
#define tw_gather(stream, out, in, indices) tw_gather(stream, TW_VIEW(out), TW_VIEW(in), TW_VIEW(indices))

// out[indices[i]] = in[i]. An index out of bounds is a fault, and stores to the same index race.
TW_API TW_CHECKED tw_status tw_scatter(tw_stream *stream, tw_view out, tw_view in, tw_view indices);
#define tw_scatter(stream, out, in, indices) tw_scatter(stream, TW_VIEW(out), TW_VIEW(in), TW_VIEW(indices))

// tw_sequence(stream, out, first, step) sets out[i] = first + i * step, in the scalar type of `out`.
TW_API TW_CHECKED tw_status tw_sequence_args(tw_stream *stream, tw_view out, tw_arg first, tw_arg step);
#define tw_sequence(stream, out, first, step) tw_sequence_args(stream, TW_VIEW(out), TW_ARG(first), TW_ARG(step))

#ifdef __cplusplus
}
#endif

#endif
