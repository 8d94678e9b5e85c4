// Hashes, by xxHash.
#include "hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

tw_hash tw_hash_bytes(tw_hash earlier, const void *data, size_t size)
{
    XXH128_hash_t own = XXH3_128bits(data, size);
    uint64_t both[] = {earlier.words[0], earlier.words[1], own.low64, own.high64};
    XXH128_hash_t joined = XXH3_128bits(both, sizeof both);
    return (tw_hash){{joined.low64, joined.high64}};
}

tw_hash tw_hash_string(tw_hash earlier, const char *string)
{
    return tw_hash_bytes(earlier, string, strlen(string));
}

tw_hash tw_hash_code(const tw_code *code, const char *backend, const char *target)
{
    tw_hash flags = {{(uint64_t)code->level, code->fast_math}};
    return tw_hash_bytes(tw_hash_string(tw_hash_string(flags, backend), target), code->text, code->text_size);
}
