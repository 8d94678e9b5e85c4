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

#define TW_OPERANDS \
    tw_operand identity, tw_key *out_keys, tw_out *out, TW_COUNT *count, const tw_key *keys, const tw_in *in
#define TW_JOB \
    { \
        identity, out_keys, out, count, keys, in \
    }
#define TW_LENGTH tw_length
#define TW_PADS TW_BUILT_IN

static int64_t tw_length(const tw_job *job)
{
    int64_t length = TW_TASK == TW_MEASURE_RUNS ? tw_len(job->keys) : TW_LESSER(tw_len(job->keys), tw_len(job->in));
    return TW_TASK >= TW_REDUCE_RUNS ? length : TW_LESSER(length, tw_len(job->out));
}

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
    return i == 0 || job->keys[i] != job->keys[i - 1];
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

// The element that begins a run ends the one before. As in select.c, what does not fit is a fault only at the end.
static void tw_store(const tw_job *job, int64_t i, tw_partial outcome)
{
    if (TW_TASK < TW_REDUCE_RUNS) {
        job->out[i] = outcome.value;
        return;
    }
    TW_INDEX run = outcome.runs / 2, ended = run - 1;
    if (outcome.runs % 2 && run < (uint64_t)tw_len(job->out_keys))
        job->out_keys[run] = job->keys[i];
    if (outcome.runs % 2 && run > 0 && ended < (uint64_t)tw_len(job->out))
        job->out[ended] = outcome.value;
}

static void tw_conclude(const tw_job *job, tw_partial total)
{
    if (TW_TASK < TW_REDUCE_RUNS)
        return;
    job->count[0] = (TW_COUNT)total.runs;
    bool outputs_have_room = total.runs <= (uint64_t)TW_LESSER(tw_len(job->out_keys), tw_len(job->out));
    assert(outputs_have_room);
    job->out[total.runs - 1] = total.value;
}

#include "tiles.h"
