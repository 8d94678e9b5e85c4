// The disk cache of compiled code. Any number of threads and processes may share it. It never fails: whatever goes
// wrong is a miss, which TWILL_LOG explains.
#pragma once

#include "hash.h"
#include "private.h"

// For the code with that hash, and the compiler with that identity.
tw_hash tw_cache_key(tw_hash code, const char *compiler);

// False on a miss. The caller frees the entry's data.
bool tw_cache_load(tw_hash key, tw_blob *entry);
void tw_cache_store(tw_hash key, const tw_blob *entry);
