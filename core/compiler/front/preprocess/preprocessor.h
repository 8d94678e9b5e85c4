// What the parts of the preprocessor share. Tokens are pulled through them in this order:
//
//   files.c -> lexer.c -> directives.c (define.c, condition.c) -> expand.c (substitute.c) -> preprocess.c
#pragma once

#include "compiler/front/token.h"

#include <string.h>

// The limits that the manual states.
enum {
    PP_MAX_SOURCE_MIB = 16, // of text, counting a file each time that it is read
    PP_MAX_PATHS = 16384,   // places where a file was looked for
    PP_MAX_INCLUDE_DEPTH = 200,
    PP_MAX_NESTING = 256, // of macro calls in arguments, and of operators in #if
    PP_MAX_MACRO_DEPTH = 4096,
    PP_MAX_PARAMETERS = 4096,
    PP_MAX_TOKENS = 1 << 22, // in the result
    PP_MAX_WORK = 1 << 24,   // tokens copied and bytes joined by macros
    PP_MAX_MEMORY_MIB = 192, // for macros and their expansions
};

typedef struct pp_macro pp_macro;
typedef struct pp_file pp_file;

// A spelling, kept once, with all that it names.
typedef struct pp_symbol {
    struct pp_symbol *next; // in its bucket
    pp_macro *macro;
    struct pp_pushed *pushed; // by #pragma push_macro, the latest first
    pp_file *file;
    uint32_t hash, length;
    uint16_t parameter; // while a #define is read: its index among the parameters, plus 1
    char text[];
} pp_symbol;

// Kinds of token beyond tw_token_kind, which never reach the parser.
enum {
    PP_HEADER_NAME = TOKEN_OTHER + 1,
    PP_PLACEMARKER, // an empty operand of ##
    PP_PARAMETER,   // in a macro's body
    PP_OPTIONAL,    // likewise: __VA_OPT__, followed by its contents without the parentheses
};

typedef struct {
    pp_symbol *symbol;
    tw_location where;
    uint32_t operand; // of PP_PARAMETER, its index; of PP_OPTIONAL, the length of its contents
    uint8_t kind;
    bool spaced : 1; // white space comes before it
    bool starts_line : 1;
    bool painted : 1;     // it named a macro inside that macro's own expansion, and is never expanded
    bool stringified : 1; // in a macro's body: # comes before it
    bool pasted : 1;      // likewise, ##
} pp_token;

typedef TW_LIST(pp_token) pp_tokens;

struct pp_macro {
    enum { MACRO_OBJECT, MACRO_FUNCTION, MACRO_FILE, MACRO_LINE, MACRO_COUNTER, MACRO_OPERATOR } kind;
    tw_location where;
    const pp_token *body;
    size_t length;
    size_t parameter_count; // the variable one too
    bool variadic;
    bool active; // its expansion is being read
};

struct pp_file {
    const char *path;
    tw_source source;    // `text` is NULL if there is no such file
    const char *spliced; // the text as the lexer wants it
    pp_symbol *identity; // shared by files with the same text; its `file` is set by #pragma once
    pp_symbol *guard;    // the macro whose #ifndef encloses all of the file
};

typedef struct {
    const tw_source *source;
    const char *cursor, *end; // in the spliced text
    bool starts_line;
    // The last place that was located, in the spliced text and in the source's own.
    const char *located, *original;
    uint32_t line, column;
} pp_lexer;

// A file that is being read.
typedef struct {
    pp_file *file;
    pp_lexer lexer;
    size_t outer_conditions;
    bool has_begun; // something other than a comment has been read
} pp_inclusion;

typedef struct {
    tw_location where;
    bool taken, has_else;
    pp_symbol *guard; // of an #ifndef that opens its file
} pp_condition;

// Tokens that are read before the rest of the file.
typedef struct {
    const pp_token *next, *end;
    pp_macro *macro;   // whose expansion they are; NULL for a list that is read alone
    pp_tokens storage; // borrowed
} pp_frame;

typedef struct {
    tw_context *context;
    const tw_unit_input *input;
    tw_arena *scratch; // freed when preprocessing ends

    pp_symbol **buckets;
    size_t bucket_count, symbol_count;

    TW_LIST(pp_inclusion) inclusions;
    TW_LIST(pp_condition) conditions;
    TW_LIST(tw_dependency) dependencies;

    TW_LIST(pp_frame) frames;
    TW_LIST(pp_tokens) spare_lists;
    pp_token lookahead; // from the file
    bool has_lookahead;
    bool space_pending; // a macro had white space before it, which its expansion inherits
    uint32_t counter;

    // What has been used of the limits.
    size_t source_bytes, path_count, nesting, work, bytes_at_start;
} preprocessor;

// Whether a token is this name or punctuator.
static inline bool pp_is(const pp_token *token, const char *text)
{
    return token->symbol->text[0] == text[0] && strcmp(token->symbol->text, text) == 0;
}

static inline tw_token pp_export(const pp_token *token)
{
    return (tw_token){(tw_token_kind)token->kind, token->symbol->length, token->symbol->text, token->where};
}

// ---- storage.c ----

pp_symbol *tw_pp_intern(preprocessor *pp, const char *text, size_t length);
pp_token tw_pp_token(preprocessor *pp, uint8_t kind, const char *text, tw_location where);
// Lists are lent, empty, and given back, so that memory follows the depth of expansion and not its length.
pp_tokens tw_pp_borrow(preprocessor *pp);
void tw_pp_give_back(preprocessor *pp, pp_tokens list);
void tw_pp_push(preprocessor *pp, pp_tokens *list, const pp_token *token);
// Counts work against the limits.
void tw_pp_spend(preprocessor *pp, size_t work, tw_location where);
// Brackets each step of a recursion.
void tw_pp_descend(preprocessor *pp, tw_location where);
void tw_pp_ascend(preprocessor *pp);

// ---- lexer.c ----

// The text without its byte order mark and line splices, and with '\n' for each line ending.
const char *tw_pp_splice(preprocessor *pp, const tw_source *source);
pp_lexer tw_pp_lexer(const tw_source *source, const char *spliced);
pp_token tw_pp_lex(preprocessor *pp, pp_lexer *lexer);
// Appends the tokens up to the end of the line, then a TOKEN_END.
void tw_pp_lex_line(preprocessor *pp, pp_lexer *lexer, pp_tokens *line);
// Appends the tokens of text that is in no file, all placed at `where`.
void tw_pp_lex_text(preprocessor *pp, const char *text, tw_location where, pp_tokens *list);
// Passes over tokens until the next is a # that starts a line. False at the end of the file.
bool tw_pp_skip_to_directive(preprocessor *pp, pp_lexer *lexer);
bool tw_pp_at_end(preprocessor *pp, pp_lexer *lexer);

// ---- files.c ----

typedef struct {
    const char *name;
    bool angled;
    tw_location where;
} pp_header;

void tw_pp_enter_main_file(preprocessor *pp);
void tw_pp_enter_predefined(preprocessor *pp);
void tw_pp_include(preprocessor *pp, pp_header header);
bool tw_pp_has_include(preprocessor *pp, pp_header header);

static inline pp_inclusion *pp_current(preprocessor *pp)
{
    return &pp->inclusions.items[pp->inclusions.count - 1];
}

// ---- directives.c ----

// The next token of the files, with directives obeyed.
pp_token tw_pp_read_file(preprocessor *pp);
// Reads "name" or <name> from the expanded tokens.
pp_header tw_pp_read_header(preprocessor *pp);
// Obeys the pragma whose tokens end with a TOKEN_END. Returns true, with `result` set, if the parser is to see it.
bool tw_pp_pragma(preprocessor *pp, const pp_tokens *line, pp_token *result);

// ---- define.c ----

// `line` is what follows #define or #undef.
void tw_pp_define(preprocessor *pp, const pp_token *line);
void tw_pp_undefine(preprocessor *pp, const pp_token *line);
// `line` is what follows #pragma, from push_macro or pop_macro on.
void tw_pp_push_or_pop(preprocessor *pp, const pp_token *line);
void tw_pp_define_option(preprocessor *pp, const char *option);
void tw_pp_define_dynamic_macros(preprocessor *pp);

// ---- condition.c ----

// Evaluates the expanded tokens as the condition of an #if.
bool tw_pp_condition(preprocessor *pp);

// ---- expand.c ----

pp_token tw_pp_read_unexpanded(preprocessor *pp);
pp_token tw_pp_read(preprocessor *pp);
// Between these two, reading yields only the given tokens, the last of which is a TOKEN_END that is never passed.
void tw_pp_begin_list(preprocessor *pp, const pp_token *tokens, size_t count);
void tw_pp_end_list(preprocessor *pp);
void tw_pp_expand_list(preprocessor *pp, const pp_token *tokens, size_t count, pp_tokens *result);

// ---- substitute.c ----

// The macro's body with its parameters replaced, as a borrowed list. Each of the arguments ends with a TOKEN_END.
// `omits_variable` says that the call has no variable argument, not even an empty one.
pp_tokens tw_pp_substitute(preprocessor *pp, const pp_token *name, const pp_macro *macro, const pp_tokens *arguments,
                           bool omits_variable);
// Appends `text` with a backslash before each backslash and quote.
void tw_pp_put_escaped(tw_text *result, const char *text);
