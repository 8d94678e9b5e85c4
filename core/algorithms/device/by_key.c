// The algorithms on runs of equal keys: a scan that counts the runs, and starts afresh at each.
//
//   TW_KEY               the type of the keys
//   TW_TASK              one of the tasks below
//   TW_INDEX, TW_COUNT   an unsigned type that holds twice any index, and the type of the count
#include "operator.h"

enum { TW_SCAN_INCLUSIVE, TW_SCAN_EXCLUSIVE, TW_REDUCE_RUNS, TW_MEASURE_RUNS };

typedef TW_KEY tw_key;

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

#define TW_OPERANDS tw_operand identity, tw_key *out_keys, tw_out *out, TW_COUNT *count, const tw_key *keys, const tw_in *in
#define TW_JOB {identity, out_keys, out, count, keys, in}
#define TW_LENGTH(job) tw_len((job)->keys)
#define TW_PADS TW_BUILT_IN

static tw_partial tw_nothing(const tw_job *job)
{
    return (tw_partial){job->identity, 0};
}

static tw_partial tw_join(tw_partial a, tw_partial b)
{
    return (tw_partial){b.runs ? b.value : tw_apply(a.value, b.value), a.runs + b.runs};
}

static bool tw_begins_run(const tw_job *job, int64_t i)
{
    return (i == 0) | (job->keys[i] != job->keys[TW_GREATER(i - 1, 0)]);
}

static tw_partial tw_load(const tw_job *job, int64_t i)
{
#if TW_BUILT_IN
    tw_operand value = TW_TASK == TW_MEASURE_RUNS ? 1 : tw_apply(job->identity, tw_operand_of(job->in[i]));
#else
    tw_operand value = tw_operand_of(job->in[i]);
#endif
    return (tw_partial){value, tw_begins_run(job, i)};
}

// For a reduction: the value before the element, and twice the runs begun before it, plus 1 if it begins one itself.
static tw_partial tw_outcome(const tw_job *job, tw_partial before, tw_partial through)
{
    if (TW_TASK == TW_SCAN_INCLUSIVE)
        return through;
    if (TW_TASK == TW_SCAN_EXCLUSIVE)
        return before.runs == through.runs ? before : tw_nothing(job);
    return (tw_partial){before.value, before.runs + through.runs};
}

// The element that begins a run ends the one before, and the last element ends its own.
static void tw_store_run(const tw_job *job, int64_t i, tw_partial outcome)
{
    TW_INDEX earlier_runs = outcome.runs / 2;
    if (outcome.runs % 2) {
        job->out_keys[earlier_runs] = job->keys[i];
        if (i > 0)
            job->out[earlier_runs - 1] = outcome.value;
    }
    if (i == TW_LENGTH(job) - 1) {
        tw_partial all = tw_join((tw_partial){outcome.value, earlier_runs}, tw_load(job, i));
        job->count[0] = (TW_COUNT)all.runs;
        job->out[all.runs - 1] = all.value;
    }
}

static void tw_store(const tw_job *job, int64_t i, tw_partial outcome)
{
    if (TW_TASK >= TW_REDUCE_RUNS)
        tw_store_run(job, i, outcome);
    else
        job->out[i] = outcome.value;
}

#include "tiles.h"
