// Reductions with a built-in operator.
#include "operator.h"

typedef tw_operand tw_partial;

typedef struct {
    tw_operand identity;
    const tw_in *in;
} tw_job;

#define tw_nothing(job) (job)->identity
#define tw_load(job, i) tw_operand_of((job)->in[i])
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
