// 128-bit hashes, which name cache entries and the parts of bundles.
#pragma once

#include "compiler/compiler.h"

typedef struct {
    uint64_t words[2];
} tw_hash;

static inline bool tw_same_hash(tw_hash a, tw_hash b)
{
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

// The hash of a list whose earlier parts have the hash `earlier`.
tw_hash tw_hash_bytes(tw_hash earlier, const void *data, size_t size);
tw_hash tw_hash_string(tw_hash earlier, const char *string);

// Stands for everything but the compiler that decides what a backend makes of `code`.
tw_hash tw_hash_code(const tw_code *code, const char *backend, const char *target);
