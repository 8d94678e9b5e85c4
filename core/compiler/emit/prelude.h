// Picks from a dialect's prelude the definitions that a kernel needs; dialect.h gives the rules.
#pragma once

#include "support/context.h"

typedef struct tw_prelude tw_prelude;

// `texts` must outlive it.
tw_prelude *tw_prelude_new(tw_arena *arena, const char *const *texts, size_t count);
bool tw_prelude_has(const tw_prelude *prelude, const char *name);
// Appends the definitions that `code` needs, but for those that an earlier call has appended.
void tw_prelude_print(tw_prelude *prelude, tw_text *out, const char *code);
