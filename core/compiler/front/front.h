// The front end, as the rest of the compiler sees it: C in, IR out.
#pragma once

#include "compiler/front/token.h"
#include "compiler/ir/ir.h"

// A parsed and typed file. Lowering only reads it, so several threads may lower at once.
typedef struct tw_syntax tw_syntax;

// Raises on everything that the language refuses and that no specialised value could change.
const tw_syntax *tw_parse(tw_context *context, const tw_tokens *tokens);

size_t tw_syntax_kernel_count(const tw_syntax *syntax);
const tw_signature *tw_syntax_kernel(const tw_syntax *syntax, size_t index);
const tw_helper *tw_syntax_helper(const tw_syntax *syntax, const char *name);

// The kernel, with every call inlined and the specialised parameters taken from the argument block `args`.
// With `for_debugger`, an IR_SHOW follows each assignment to a number.
ir_function *tw_lower(tw_context *context, const tw_syntax *syntax, const tw_signature *kernel, const void *args,
                      bool for_debugger);
