// Fuzzes the preprocessor and the reading of literals.
#include "compiler/front/token.h"
#include "fuzz.h"

void fuzz_one(tw_context *context, fuzz_input input)
{
    tw_unit_input source = fuzz_source(context->arena, input);
    tw_tokens list = tw_preprocess(context, &source);
    fuzz_require(list.count && list.tokens[list.count - 1].kind == TOKEN_END, "the tokens have no end");
    for (const tw_token *token = list.tokens; token->kind != TOKEN_END; token++) {
        fuzz_require(token->length && !token->text[token->length], "a token's length is wrong");
        fuzz_require(token->where.source, "a token has no place");
        if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_CHARACTER)
            tw_literal_value(context, token);
        else if (token->kind == TOKEN_STRING)
            tw_literal_string(context, token, token[1].kind == TOKEN_STRING ? 2 : 1);
    }
}
