// Runs a launch as one job of the pool, whose steps are the launch's units, x first.
#include "backends/cpu/cpu.h"
#include "backends/host/host.h"

// Whether the launch has faulted at an item below all those of a unit, and so of every later unit in its row.
static bool is_past_fault(const tw_dispatch *dispatch, const uint64_t unit[3])
{
    const tw_abi_header *header = dispatch->args;
    const tw_abi_status *status = (const tw_abi_status *)(uintptr_t)header->status;
    if (__atomic_load_n(&status->ticket, __ATOMIC_RELAXED) != header->ticket)
        return false;
    uint64_t item = 0;
    for (int d = 2; d >= 0; d--) {
        uint64_t group = dispatch->code->plan->group[d];
        uint64_t extent = ((uint64_t)header->size[d] + group - 1) / group * group;
        item = item * extent + unit[d] * dispatch->code->tile[d];
    }
    return item > __atomic_load_n(&status->fault[0], __ATOMIC_RELAXED) >> (64 - TW_ABI_ITEM_BITS);
}

static void run_units(const void *data, void *scratch, uint64_t begin, uint64_t end)
{
    const tw_dispatch *dispatch = data;
    tw_abi_cpu_entry *entry = ((const tw_cpu_module *)dispatch->module)->entry;
    uint64_t width = (uint64_t)dispatch->units[0], height = (uint64_t)dispatch->units[1];
    uint64_t unit[3] = {begin, 0, 0};
    if (begin >= width) {
        uint64_t row = begin / width;
        unit[0] = begin % width;
        unit[1] = row % height;
        unit[2] = row / height;
    }
    while (begin < end) {
        uint64_t count = end - begin < width - unit[0] ? end - begin : width - unit[0];
        if (!dispatch->code->reports || !is_past_fault(dispatch, unit))
            entry(dispatch->args, scratch, (int64_t)unit[0], (int64_t)(unit[0] + count), (int64_t)unit[1],
                  (int64_t)unit[2]);
        begin += count;
        unit[0] = 0;
        if (++unit[1] == height) {
            unit[1] = 0;
            unit[2]++;
        }
    }
}

tw_status tw_cpu_launch(tw_queue *queue, const tw_dispatch *dispatch)
{
    tw_job job = {
        .run = run_units,
        .data = dispatch,
        .count = (uint64_t)(dispatch->units[0] * dispatch->units[1] * dispatch->units[2]),
        .step_cost = dispatch->code->unit_cost,
        .scratch_size = dispatch->code->scratch_size,
    };
    return tw_host_run(queue, &job);
}
