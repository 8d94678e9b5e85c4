// Writes faults and prints into a stream's status block, as abi.h lays them out.
#include "backends/reference/machine.h"

enum { PAYLOAD_BITS = 16 };

static tw_abi_status *status_of(const ref_launch *launch)
{
    return (tw_abi_status *)(uintptr_t)launch->dispatch->status->address;
}

static uint64_t ticket_of(const ref_launch *launch)
{
    return ((const tw_abi_header *)launch->dispatch->args)->ticket;
}

static void record_field(uint64_t *words, size_t count, uint64_t item, uint64_t payload)
{
    for (size_t i = 0; i < count; i++, payload >>= PAYLOAD_BITS) {
        _Atomic uint64_t *word = (_Atomic uint64_t *)&words[i];
        uint64_t own = item << PAYLOAD_BITS | (uint16_t)payload, least = atomic_load(word);
        while (own < least && !atomic_compare_exchange_weak(word, &least, own))
            ;
    }
}

void tw_ref_fault(const ref_machine *m, const ref_step *check, size_t lane)
{
    tw_abi_status *status = status_of(m->launch);
    uint64_t holder = 0, ticket = ticket_of(m->launch);
    if (!atomic_compare_exchange_strong((_Atomic uint64_t *)&status->ticket, &holder, ticket) && holder != ticket)
        return;
    uint64_t item = tw_ref_item_number(m, lane);
    record_field(status->fault + TW_ABI_FAULT_SITE, 2, item, check->inst->imm);
    record_field(status->fault + TW_ABI_FAULT_INDEX, 4, item, ref_value(ref_operand(m, check, 1), lane));
    record_field(status->fault + TW_ABI_FAULT_LENGTH, 4, item, ref_value(ref_operand(m, check, 2), lane));
    record_field(status->fault + TW_ABI_FAULT_OBJECT, 2, item, ref_value(ref_operand(m, check, 3), lane));
}

bool tw_ref_faulted_below(const ref_launch *launch, uint64_t number)
{
    tw_abi_status *status = status_of(launch);
    return atomic_load((_Atomic uint64_t *)&status->ticket) == ticket_of(launch) &&
           atomic_load((_Atomic uint64_t *)status->fault) >> PAYLOAD_BITS < number;
}

void tw_ref_print(const ref_machine *m, const ref_step *step)
{
    tw_abi_status *status = status_of(m->launch);
    _Atomic uint32_t *printed = (_Atomic uint32_t *)&status->printed;
    uint32_t count = step->inst->arg_count, size = TW_ABI_PRINT_HEADER_WORDS + count;
    REF_EACH_LANE(lane, m) {
        if (atomic_load(printed) > TW_ABI_PRINT_WORDS)
            return;
        uint32_t start = atomic_fetch_add(printed, size);
        if (start + size > TW_ABI_PRINT_WORDS) {
            if (start < TW_ABI_PRINT_WORDS)
                status->prints[start] = 0;
            return;
        }
        uint64_t *record = &status->prints[start];
        record[0] = ticket_of(m->launch);
        record[1] = tw_ref_item_number(m, lane);
        record[2] = step->inst->imm << 32 | count;
        for (uint32_t i = 0; i < count; i++)
            record[TW_ABI_PRINT_HEADER_WORDS + i] = ref_value(ref_operand(m, step, i), lane);
    }
}
