// The algorithms on runs of equal keys: a scan that counts the runs, and starts afresh at each.
//
//   TW_KEY               the type of the keys
//   TW_TASK              one of the tasks below
//   TW_INDEX, TW_COUNT   an unsigned type that holds twice any index, and the type of the count
#include "operator.h"

enum { TW_SCAN_INCLUSIVE, TW_SCAN_EXCLUSIVE, TW_REDUCE_RUNS, TW_MEASURE_RUNS };

typedef TW_KEY tw_key, tw_cargo;
typedef tw_operand tw_value;
typedef TW_INDEX tw_count;

typedef struct {
    tw_operand value; // since the last run began
    TW_INDEX runs;    // that begin in the stretch
} tw_partial;

typedef struct {
    tw_operand identity;
    tw_key *out_keys;
    tw_out *out;
    TW_COUNT *count;
    const tw_key *keys;
    const tw_in *in;
} tw_job;

#define TW_OPERANDS \
    tw_operand identity, tw_key *out_keys, tw_out *out, TW_COUNT *count, const tw_key *keys, const tw_in *in
#define TW_JOB \
    { \
        identity, out_keys, out, count, keys, in \
    }
#define TW_LENGTH tw_length
#define TW_PADS TW_BUILT_IN
#define TW_HAS_VALUE 1
#define TW_HAS_COUNT 1
#define tw_value_in(partial) (partial).value
#define tw_count_in(partial) (partial).runs
#define tw_partial_of(value, count) ((tw_partial){value, count})
#define TW_SPARSE (TW_TASK >= TW_REDUCE_RUNS)
#define TW_STORES 1
#define tw_is_stored tw_begins_run
#define tw_cargo_at(job, i) (job)->keys[i]

static int64_t tw_length(const tw_job *job)
{
    int64_t length = TW_TASK == TW_MEASURE_RUNS ? tw_len(job->keys) : TW_LESSER(tw_len(job->keys), tw_len(job->in));
    return TW_TASK >= TW_REDUCE_RUNS ? length : TW_LESSER(length, tw_len(job->out));
}

// Whether a run's result is the difference of two sums that never start afresh, and so wait for less.
#if TW_BUILT_IN && TW_EXACT && !TW_ON_GPU
#define TW_SUBTRACTS ((tw_operand)TW_OPERATOR(1, 1) == 2)
#define tw_less(a, b) (tw_operand)((a) - (TW_SUBTRACTS ? (b) : 0))
#else
#define TW_SUBTRACTS 0
#define tw_less(a, b) (a)
#endif

static tw_partial tw_nothing(const tw_job *job)
{
    return (tw_partial){job->identity, 0};
}

static tw_partial tw_join(tw_partial a, tw_partial b)
{
#if TW_BUILT_IN && TW_EXACT && !TW_ON_GPU
    return (tw_partial){TW_EITHER(tw_operand, b.runs == 0, tw_apply(a.value, b.value), b.value), a.runs + b.runs};
#else
    return (tw_partial){b.runs ? b.value : tw_apply(a.value, b.value), a.runs + b.runs};
#endif
}

static bool tw_begins_run(const tw_job *job, int64_t i)
{
    return i == 0 || job->keys[i] != job->keys[i - 1];
}

static tw_operand tw_value_at(const tw_job *job, int64_t i)
{
#if TW_BUILT_IN && (TW_ON_GPU || !TW_EXACT)
    return TW_TASK == TW_MEASURE_RUNS ? 1 : tw_apply(job->identity, tw_operand_of(job->in[i]));
#elif TW_BUILT_IN
    return TW_TASK == TW_MEASURE_RUNS ? 1 : tw_operand_of(job->in[i]);
#else
    return tw_operand_of(job->in[i]);
#endif
}

static tw_partial tw_load(const tw_job *job, int64_t i)
{
    return (tw_partial){tw_value_at(job, i), tw_begins_run(job, i)};
}

// For a reduction: the value before the element, and twice the runs begun before it, plus 1 if it begins one itself.
static tw_partial tw_outcome(const tw_job *job, tw_partial before, tw_partial through)
{
    if (TW_TASK == TW_SCAN_INCLUSIVE)
        return through;
#if TW_EXACT && !TW_ON_GPU
    if (TW_TASK == TW_SCAN_EXCLUSIVE)
        return (tw_partial){TW_EITHER(tw_operand, before.runs == through.runs, before.value, job->identity)};
#endif
    if (TW_TASK == TW_SCAN_EXCLUSIVE)
        return before.runs == through.runs ? before : tw_nothing(job);
    return (tw_partial){before.value, before.runs + through.runs};
}

// The element that begins a run ends the one before. As in select.c, what does not fit is left out.
static void tw_deliver(const tw_job *job, int64_t i, tw_value value, tw_count run, bool begins, tw_key key)
{
    if (TW_TASK < TW_REDUCE_RUNS) {
        job->out[i] = value;
        return;
    }
    tw_count ended = run - 1;
    if (begins && run < (uint64_t)tw_len(job->out_keys))
        job->out_keys[run] = key;
    if (begins && run > 0 && ended < (uint64_t)tw_len(job->out))
        job->out[ended] = value;
}

static void tw_conclude(const tw_job *job, tw_partial total)
{
    if (TW_TASK < TW_REDUCE_RUNS)
        return;
    tw_count last = total.runs - 1;
    if (tw_len(job->count) > 0)
        job->count[0] = (TW_COUNT)total.runs;
    if (last < (uint64_t)tw_len(job->out))
        job->out[last] = total.value;
}

#include "tiles.h"

// ---- A tile that one item takes ----

static tw_operand tw_extend_run(const tw_tile *tile, tw_operand value, int64_t first, int64_t end)
{
#if TW_BUILT_IN
    if (TW_TASK == TW_MEASURE_RUNS)
        return value + (tw_operand)(TW_LESSER(end, tile->length) - first);
#endif
    for (int64_t i = TW_GREATER(first, 0); i < TW_LESSER(end, tile->length); i++)
        value = tw_apply(value, tw_value_at(tile->job, i));
    return value;
}

// Only the values since the last run began count.
static tw_partial tw_total_alone(const tw_tile *tile)
{
    const tw_job *job = tile->job;
    int runs = tw_begins_run(job, tile->first), last = 0, at = 1;
    for (int64_t i = tile->first + 1; i < tw_tile_end(tile); i++, at++) {
        int begins = tw_begins_run(job, i);
        runs += begins;
        last = TW_GREATER(last, at & -begins);
    }
    if (!TW_EXACT)
        return (tw_partial){tw_sweep_tree(tile, last, tw_empty(job), false).value.value, (TW_INDEX)runs};
    int64_t first = tile->first + TW_GREATER(last, 0);
    return (tw_partial){tw_extend_run(tile, tw_value_at(job, first), first + 1, tw_tile_end(tile)), (TW_INDEX)runs};
}

static void tw_reduce_long_runs(const tw_tile *tile, int64_t first, uint64_t marks, tw_partial *before)
{
    int64_t next = first;
    for (; marks; marks &= marks - 1) {
        int64_t i = first + __builtin_ctzll(marks);
        before->value = tw_extend_run(tile, before->value, next, i);
        tw_deliver(tile->job, i, before->value, before->runs++, true, tile->job->keys[i]);
        before->value = tw_value_at(tile->job, i);
        next = i + 1;
    }
    before->value = tw_extend_run(tile, before->value, next, TW_LESSER(first + TW_BLOCK, tile->first + TW_TILE));
}

static int64_t tw_room(const tw_job *job)
{
    return TW_LESSER(tw_len(job->out_keys), tw_len(job->out));
}

// For a whole block whose runs all fit. It first scans the block, since a loop for each run would often end where the
// processor does not expect it.
static void tw_reduce_short_runs(const tw_tile *tile, int64_t first, uint64_t marks, tw_partial *before)
{
    const tw_job *job = tile->job;
    tw_operand earlier[TW_BLOCK], value = before->value, ended = job->identity;
    for (int at = 0; at < TW_BLOCK; at++) {
        earlier[at] = value;
        tw_partial next = tw_load(job, first + at);
        value = tw_join((tw_partial){value}, (tw_partial){next.value, TW_SUBTRACTS ? 0 : next.runs}).value;
    }
    int64_t run = TW_GREATER((int64_t)before->runs - 1, 0), end = run + __builtin_popcountll(marks);
    for (; run < TW_LESSER(end, tw_room(job) - 1); run++, marks &= marks - 1) {
        unsigned at = (unsigned)__builtin_ctzll(marks) % TW_BLOCK;
        job->out_keys[run + 1] = job->keys[first + at];
        job->out[run] = tw_less(earlier[at], ended);
        ended = earlier[at];
    }
    *before = (tw_partial){tw_less(value, ended), (tw_count)end + 1};
}

// `before` includes the tile's first element.
static tw_partial tw_scan_sums(const tw_tile *tile, tw_partial before)
{
    const tw_job *job = tile->job;
    tw_operand sum = before.value, ended = job->identity;
    for (int64_t i = TW_GREATER(tile->first, 0) + 1; i < tw_tile_end(tile); i++) {
        tw_operand earlier = sum;
        ended = tw_begins_run(job, i) ? sum : ended;
        sum = tw_apply(sum, tw_value_at(job, i));
        job->out[i] = tw_less(TW_TASK == TW_SCAN_INCLUSIVE ? sum : earlier, ended);
    }
    return (tw_partial){tw_less(sum, ended)};
}

static tw_partial tw_scan_alone(const tw_tile *tile, tw_stretch outside)
{
    enum { FEW_RUNS = 3 };
    if (!TW_EXACT)
        return tw_scan_tree(tile, outside);
    if (!TW_SPARSE && !TW_SUBTRACTS)
        return tw_scan_in_line(tile, outside);
    tw_partial before = tw_take_first(tile, outside);
    if (!TW_SPARSE)
        return tw_scan_sums(tile, before);
    for (int at = 1; at < TW_TILE && tw_tile_has(tile, at); at += TW_BLOCK) {
        uint64_t marks = tw_mark_block(tile, tile->first + at);
        if (TW_TASK == TW_REDUCE_RUNS && __builtin_popcountll(marks) > FEW_RUNS && at + TW_BLOCK <= TW_TILE &&
            tw_tile_has(tile, at + TW_BLOCK - 1) &&
            (int64_t)before.runs + __builtin_popcountll(marks) <= tw_room(tile->job))
            tw_reduce_short_runs(tile, tile->first + at, marks, &before);
        else
            tw_reduce_long_runs(tile, tile->first + at, marks, &before);
    }
    return before;
}
