// The disk cache of compiled code. Any number of threads and processes may share it. It never fails: whatever goes
// wrong is a miss, which TWILL_LOG explains.
#pragma once

#include "private.h"

typedef struct {
    uint64_t words[2];
} tw_hash;

// Stands for everything that decides what a compiler makes of `code`.
tw_hash tw_code_hash(const tw_code *code, const char *backend, const char *target, const char *compiler);

// False on a miss. The caller frees the entry's data.
bool tw_cache_load(tw_hash key, tw_blob *entry);
void tw_cache_store(tw_hash key, const tw_blob *entry);
