// Stands in for <twill/kernel.h> when the host's C compiler builds a case, whose items then run one after another.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOST_COMPILER 1
#define TW_KERNEL static
#define TW_SPECIALIZED

static int64_t tw_host_id[3], tw_host_size[3];

#define tw_global_id(d) (+tw_host_id[d])
#define tw_global_size(d) (+tw_host_size[d])

// Stores `result`, an expression of `tw_old` and `tw_operand`, and gives the old value.
#define TW_UPDATE(p, v, result) \
    ({ \
        __auto_type tw_cell = (p); \
        __typeof__(*tw_cell) tw_operand = (v), tw_old = *tw_cell; \
        *tw_cell = (result); \
        tw_old; \
    })
#define tw_atomic_add(p, v) TW_UPDATE(p, v, tw_old + tw_operand)
#define tw_atomic_min(p, v) TW_UPDATE(p, v, tw_operand < tw_old ? tw_operand : tw_old)
#define tw_atomic_max(p, v) TW_UPDATE(p, v, tw_operand > tw_old ? tw_operand : tw_old)
#define tw_atomic_and(p, v) TW_UPDATE(p, v, (tw_old & tw_operand))
#define tw_atomic_or(p, v) TW_UPDATE(p, v, tw_old | tw_operand)
#define tw_atomic_xor(p, v) TW_UPDATE(p, v, tw_old ^ tw_operand)
#define tw_atomic_exchange(p, v) TW_UPDATE(p, v, tw_operand)
#define tw_atomic_cas(p, expected, v) TW_UPDATE(p, v, tw_old == (expected) ? tw_operand : tw_old)
#define tw_atomic_load(p) (*(p))
#define tw_atomic_store(p, v) ((void)(*(p) = (v)))
