#include "rows.h"

const bench_row bench_rows[] = {
    {"reduce", BENCH_REDUCE, BENCH_FEW_ONES, .is_main = true},
    {"scan", BENCH_SCAN, BENCH_FEW_ONES, .is_main = true},
    {"sort", BENCH_SORT, BENCH_RANDOM, .is_main = true, .starts_as_input = true},
    {"sort_16_bits", BENCH_SORT, BENCH_SHORT, .is_main = true, .starts_as_input = true},
    {"sort_sorted", BENCH_SORT, BENCH_SORTED, .starts_as_input = true},
    {"sort_few_keys", BENCH_SORT, BENCH_FEW_KEYS, .starts_as_input = true},
    {"sort_skewed", BENCH_SORT, BENCH_SKEWED, .starts_as_input = true},
    {"sort_floats", BENCH_SORT_FLOATS, BENCH_BELL, .starts_as_input = true},
    {"sort_64_bits", BENCH_SORT_64_BITS, BENCH_RANDOM, .starts_as_input = true},
    {"sort_pairs", BENCH_SORT_PAIRS, BENCH_RANDOM, .starts_as_input = true},
    {"reduce_own_operator", BENCH_REDUCE_OWN, BENCH_RANDOM, .is_main = false},
    {"scan_integers", BENCH_SCAN_INTEGERS, BENCH_RANDOM, .is_main = false},
    {"scan_own_operator", BENCH_SCAN_OWN, BENCH_RANDOM, .is_main = false},
    {"argmax", BENCH_ARGMAX, BENCH_RANDOM, .ignores_more = true},
    {"reduce_segments", BENCH_REDUCE_SEGMENTS, BENCH_RANDOM, .is_main = false},
    {"reduce_segments_tiny", BENCH_REDUCE_SEGMENTS, BENCH_RANDOM, .segments = BENCH_TINY},
    {"reduce_segments_uneven", BENCH_REDUCE_SEGMENTS, BENCH_RANDOM, .segments = BENCH_UNEVEN},
    {"reduce_by_key", BENCH_REDUCE_BY_KEY, BENCH_RUNS, .is_main = false},
    {"reduce_by_key_long_runs", BENCH_REDUCE_BY_KEY, BENCH_LONG_RUNS, .is_main = false},
    {"reduce_by_key_floats", BENCH_REDUCE_FLOATS_BY_KEY, BENCH_FEW_ONES, .is_main = false},
    {"scan_by_key", BENCH_SCAN_BY_KEY, BENCH_RUNS, .is_main = false},
    {"merge_sort", BENCH_MERGE_SORT, BENCH_RANDOM, .starts_as_input = true},
    {"merge_sort_sorted", BENCH_MERGE_SORT, BENCH_SORTED, .starts_as_input = true},
    {"sort_segments", BENCH_SORT_SEGMENTS, BENCH_RANDOM, .starts_as_input = true},
    {"sort_segments_tiny", BENCH_SORT_SEGMENTS, BENCH_RANDOM, .starts_as_input = true, .segments = BENCH_TINY},
    {"sort_segments_uneven", BENCH_SORT_SEGMENTS, BENCH_RANDOM, .starts_as_input = true, .segments = BENCH_UNEVEN},
    {"top_k", BENCH_TOP_K, BENCH_RANDOM, .starts_as_input = true, .out_count = BENCH_TOP},
    {"top_k_sorted", BENCH_TOP_K, BENCH_SORTED, .starts_as_input = true, .out_count = BENCH_TOP},
    {"merge", BENCH_MERGE, BENCH_SORTED_HALVES, .is_main = false},
    {"lower_bound", BENCH_LOWER_BOUND, BENCH_SORTED, .is_main = false},
    {"select", BENCH_SELECT, BENCH_RANDOM, .is_main = false},
    {"partition", BENCH_PARTITION, BENCH_RANDOM, .starts_as_input = true},
    {"unique", BENCH_UNIQUE, BENCH_RUNS, .is_main = false},
    {"run_lengths", BENCH_RUN_LENGTHS, BENCH_RUNS, .is_main = false},
    {"histogram", BENCH_HISTOGRAM, BENCH_FRACTIONS, .is_main = false},
    {"gather", BENCH_GATHER, BENCH_PERMUTATION, .is_main = false},
    {"scatter", BENCH_SCATTER, BENCH_PERMUTATION, .is_main = false},
    {"sequence", BENCH_SEQUENCE, BENCH_RANDOM, .is_main = false},
    {0},
};

static tw_view first(tw_buffer *buffer, int64_t count)
{
    return tw_view_slice(buffer, 0, 0, count);
}

tw_status bench_twill_run(bench_algorithm algorithm, const bench_stage *s)
{
    tw_stream *q = s->q;
    int64_t half = s->n / 2;
    switch (algorithm) {
    case BENCH_REDUCE: return tw_reduce(q, tw_view_cast(first(s->out, 1), float), tw_view_cast(s->a, float), TW_SUM);
    case BENCH_SCAN: return tw_scan_inclusive(q, tw_view_cast(s->out, float), tw_view_cast(s->a, float), TW_SUM);
    case BENCH_SORT: return tw_sort(q, s->out);
    case BENCH_SORT_PAIRS: return tw_sort_pairs(q, s->out, s->more);
    case BENCH_SORT_FLOATS: return tw_sort(q, tw_view_cast(s->out, float));
    case BENCH_SORT_64_BITS: return tw_sort(q, tw_view_cast(s->out, uint64_t));
    case BENCH_SCAN_INTEGERS: return tw_scan_inclusive(q, s->out, s->a, TW_SUM);
    case BENCH_REDUCE_OWN: return tw_reduce(q, first(s->out, 1), s->a, s->greater_of);
    case BENCH_SCAN_OWN: return tw_scan_inclusive(q, s->out, s->a, s->greater_of);
    case BENCH_ARGMAX: return tw_argmax(q, s->count, s->a);
    case BENCH_REDUCE_SEGMENTS: return tw_reduce_segments(q, first(s->out, s->segments), s->a, s->offsets, TW_SUM);
    case BENCH_REDUCE_BY_KEY: return tw_reduce_by_key(q, s->out, s->more, s->count, s->a, s->b, TW_SUM);
    case BENCH_REDUCE_FLOATS_BY_KEY:
        return tw_reduce_by_key(q, s->out, tw_view_cast(s->more, float), s->count, s->a, tw_view_cast(s->a, float),
                                TW_SUM);
    case BENCH_SCAN_BY_KEY: return tw_scan_inclusive_by_key(q, s->out, s->a, s->b, TW_SUM);
    case BENCH_MERGE_SORT: return tw_sort_by(q, s->out, TW_NONE, s->is_less);
    case BENCH_SORT_SEGMENTS: return tw_sort_segments(q, s->out, TW_NONE, s->offsets, TW_ASCENDING);
    case BENCH_TOP_K: return tw_top_k(q, first(s->out, BENCH_TOP), TW_NONE, s->a, TW_DESCENDING);
    case BENCH_MERGE: return tw_merge(q, s->out, first(s->a, half), tw_view_slice(s->a, 0, half, half), TW_ASCENDING);
    case BENCH_LOWER_BOUND: return tw_lower_bound(q, s->out, s->a, s->b, TW_ASCENDING);
    case BENCH_SELECT: return tw_select(q, s->out, s->count, s->a, s->is_odd);
    case BENCH_PARTITION: return tw_partition(q, s->out, s->count, s->a, s->is_odd);
    case BENCH_UNIQUE: return tw_unique(q, s->out, s->count, s->a);
    case BENCH_RUN_LENGTHS: return tw_run_lengths(q, s->out, s->more, s->count, s->a);
    case BENCH_HISTOGRAM: return tw_histogram(q, first(s->out, BENCH_BINS), tw_view_cast(s->a, float), 0, 1);
    case BENCH_GATHER: return tw_gather(q, s->out, s->b, s->a);
    case BENCH_SCATTER: return tw_scatter(q, s->out, s->b, s->a);
    default: return tw_sequence(q, s->out, 5, 3);
    }
}
