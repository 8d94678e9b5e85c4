// Runs the preprocessor over a unit, and gathers the tokens for the parser.
#include "compiler/front/preprocess/preprocessor.h"

enum { FIRST_CAPACITY = 2048, MAX_SPELLED_MIB = 4 * PP_MAX_SOURCE_MIB };

typedef struct {
    tw_arena *arena; // holds only `tokens`, so that growing can free the old ones
    tw_token *tokens;
    size_t count, capacity, spelled_bytes;
} output;

static void grow(preprocessor *pp, output *out)
{
    size_t bytes_before = pp->context->bytes;
    tw_arena *arena = tw_arena_new(pp->context);
    out->capacity = out->capacity ? 2 * out->capacity : FIRST_CAPACITY;
    tw_token *tokens = TW_NEW_ARRAY(arena, tw_token, out->capacity);
    if (out->arena) {
        memcpy(tokens, out->tokens, out->count * sizeof *tokens);
        tw_arena_free(out->arena);
    }
    out->arena = arena;
    out->tokens = tokens;
    pp->bytes_at_start += pp->context->bytes - bytes_before; // the result has a limit of its own
}

static void put(preprocessor *pp, output *out, const pp_token *token)
{
    const char *quote = token->kind == TOKEN_OTHER ? strpbrk(token->symbol->text, "\"'") : NULL;
    if (quote)
        tw_raise_at(pp->context, token->where, "missing terminating %c character", *quote);
    out->spelled_bytes += token->symbol->length;
    if (out->count == PP_MAX_TOKENS || out->spelled_bytes > (size_t)MAX_SPELLED_MIB << 20)
        tw_raise_at(pp->context, token->where, "the expanded source is too large: the limit is %d tokens or %d MiB",
                    PP_MAX_TOKENS, MAX_SPELLED_MIB);
    if (out->count == out->capacity)
        grow(pp, out);
    out->tokens[out->count++] = pp_export(token);
}

// The text between a string's quotes, with \" and \\ undone.
static const char *unquote(preprocessor *pp, const pp_token *string)
{
    tw_pp_spend(pp, string->symbol->length, string->where);
    char *text = tw_arena_alloc(pp->scratch, string->symbol->length, 1), *next = text;
    for (const char *c = strchr(string->symbol->text, '"') + 1; *c != '"'; c++) {
        c += c[0] == '\\' && (c[1] == '\\' || c[1] == '"');
        *next++ = *c;
    }
    return text;
}

// pragma-operator: "_Pragma" "(" string ")"
static void put_pragma_operator(preprocessor *pp, output *out, tw_location where)
{
    pp_token open = tw_pp_read(pp), string = tw_pp_read(pp), close = tw_pp_read(pp);
    if (!pp_is(&open, "(") || string.kind != TOKEN_STRING || !pp_is(&close, ")"))
        tw_raise_at(pp->context, where, "_Pragma needs one string in parentheses");
    pp_tokens line = tw_pp_borrow(pp);
    tw_pp_lex_text(pp, unquote(pp, &string), where, &line);
    pp_token end = tw_pp_token(pp, TOKEN_END, "", where), pragma;
    tw_pp_push(pp, &line, &end);
    if (tw_pp_pragma(pp, &line, &pragma))
        put(pp, out, &pragma);
    tw_pp_give_back(pp, line);
}

static void define_initial_macros(preprocessor *pp)
{
    tw_pp_define_dynamic_macros(pp);
    tw_pp_enter_predefined(pp);
    tw_pp_read_file(pp);
    pp->inclusions.count = 0;
    if (pp->input->fast_math)
        tw_pp_define_option(pp, "__FAST_MATH__");
}

static void read_input(preprocessor *pp, output *out)
{
    for (size_t i = 0; i < pp->input->define_count; i++)
        tw_pp_define_option(pp, pp->input->defines[i]);
    tw_pp_enter_main_file(pp);
    pp_token token;
    do {
        token = tw_pp_read(pp);
        if (pp_is(&token, "_Pragma"))
            put_pragma_operator(pp, out, token.where);
        else
            put(pp, out, &token);
    } while (token.kind != TOKEN_END);
    pp->inclusions.count = 0;
}

static void forget_users_macros(preprocessor *pp)
{
    for (size_t i = 0; i < pp->bucket_count; i++)
        for (pp_symbol *symbol = pp->buckets[i]; symbol; symbol = symbol->next)
            if (symbol->macro && symbol->macro->where.source && !symbol->macro->where.source->built_in)
                symbol->macro = NULL;
}

tw_tokens tw_preprocess(tw_context *context, const tw_unit_input *input)
{
    preprocessor pp = {.context = context, .input = input, .bytes_at_start = context->bytes};
    pp.scratch = tw_arena_new(context);
    define_initial_macros(&pp);
    output out = {0};
    read_input(&pp, &out);
    if (input->sequel) {
        out.count--; // the end of the first file
        forget_users_macros(&pp);
        pp.input = input->sequel;
        read_input(&pp, &out);
    }
    tw_arena_free(pp.scratch);
    return (tw_tokens){out.tokens, out.count, pp.dependencies.items, pp.dependencies.count};
}
