// Cuts text into preprocessing tokens. Scanning runs over a copy without line splices, which ends in a zero byte;
// `locate` walks the original beside it to find lines and columns.
#include "compiler/front/preprocess/preprocessor.h"

#include "compiler/front/preprocess/characters.h"
#include "support/utf8.h"

// ---- Lines ----

static size_t line_ending_size(const char *text)
{
    return text[0] == '\r' ? 1 + (text[1] == '\n') : text[0] == '\n';
}

// Like gcc and clang, allows blanks between the backslash and the end of the line.
static size_t splice_size(const char *text)
{
    if (text[0] != '\\')
        return 0;
    size_t size = 1 + strspn(text + 1, " \t");
    size_t ending = line_ending_size(text + size);
    return ending ? size + ending : 0;
}

const char *tw_pp_splice(preprocessor *pp, const tw_source *source)
{
    const char *text = source->text + tw_utf8_mark_size(source->text, source->size);
    char *spliced = tw_arena_alloc(pp->scratch, source->size + 1, 1);
    for (char *next = spliced; *text;) {
        size_t plain = strcspn(text, "\\\r");
        next = mempcpy(next, text, plain);
        text += plain;
        size_t splice = splice_size(text);
        if (splice) {
            text += splice;
        } else if (*text == '\r') {
            *next++ = '\n';
            text += line_ending_size(text);
        } else if (*text) {
            *next++ = *text++;
        }
    }
    return spliced;
}

pp_lexer tw_pp_lexer(const tw_source *source, const char *spliced)
{
    return (pp_lexer){
        .source = source,
        .cursor = spliced,
        .end = spliced + strlen(spliced),
        .starts_line = true,
        .located = spliced,
        .original = source->text + tw_utf8_mark_size(source->text, source->size),
        .line = 1,
        .column = 1,
    };
}

// The place of the cursor.
static tw_location locate(pp_lexer *lexer)
{
    const char *original = lexer->original;
    uint32_t line = lexer->line, column = lexer->column;
    if (!original)
        return (tw_location){lexer->source, line, column};
    for (ptrdiff_t left = lexer->cursor - lexer->located;;) {
        size_t splice = splice_size(original);
        if (!splice && left <= 0)
            break;
        size_t ending = splice ? splice : line_ending_size(original);
        if (ending) {
            original += ending;
            left -= !splice;
            line++;
            column = 1;
            continue;
        }
        const char *start = original;
        if ((unsigned char)*original < 0x80)
            original++;
        else
            tw_utf8_decode(&original, original + left);
        left -= original - start;
        column++;
    }
    lexer->located = lexer->cursor;
    lexer->original = original;
    lexer->line = line;
    lexer->column = column;
    return (tw_location){lexer->source, line + (uint32_t)lexer->source->line_shift, column};
}

// Passes over white space and comments, and over line endings if asked. Returns whether there was any.
static bool skip_space(preprocessor *pp, pp_lexer *lexer, bool across_lines)
{
    for (const char *start = lexer->cursor;;) {
        const char *text = lexer->cursor;
        if (*text == ' ' || *text == '\t' || *text == '\f' || *text == '\v') {
            lexer->cursor++;
        } else if (*text == '\n' && across_lines) {
            lexer->cursor++;
            lexer->starts_line = true;
        } else if (text[0] == '/' && text[1] == '/') {
            lexer->cursor = strchrnul(text, '\n');
        } else if (text[0] == '/' && text[1] == '*') {
            const char *close = memmem(text + 2, (size_t)(lexer->end - text - 2), "*/", 2);
            if (!close)
                tw_raise_at(pp->context, locate(lexer), "unterminated comment");
            lexer->cursor = close + 2;
        } else {
            return text != start;
        }
    }
}

// ---- Scanning: each function returns the end of what it finds at `text` ----

// What C11 allows in a name, from its Annex D.
static bool is_name_code(uint32_t code)
{
    static const tw_code_range allowed[] = {
        {0xA8, 0xA8},     {0xAA, 0xAA},     {0xAD, 0xAD},     {0xAF, 0xAF},     {0xB2, 0xB5},      {0xB7, 0xBA},
        {0xBC, 0xBE},     {0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x167F},   {0x1681, 0x180D},  {0x180F, 0x1FFF},
        {0x200B, 0x200D}, {0x202A, 0x202E}, {0x203F, 0x2040}, {0x2054, 0x2054}, {0x2060, 0x218F},  {0x2460, 0x24FF},
        {0x2776, 0x2793}, {0x2C00, 0x2DFF}, {0x2E80, 0x2FFF}, {0x3004, 0x3007}, {0x3021, 0x302F},  {0x3031, 0xD7FF},
        {0xF900, 0xFD3D}, {0xFD40, 0xFDCF}, {0xFDF0, 0xFE44}, {0xFE47, 0xFFFD}, {0x10000, 0xEFFFD}};
    return tw_code_in_ranges(code, allowed, TW_COUNT(allowed));
}

static const char *scan_name_character(const char *text, const char *end)
{
    if (is_letter(*text) || is_digit(*text) || *text == '_' || *text == '$')
        return text + 1;
    if (*text != '\\' && (unsigned char)*text < 0x80)
        return text;
    const char *next = text;
    uint32_t code = *text == '\\' ? take_universal_name(&next) : tw_utf8_decode(&next, end);
    return is_name_code(code) ? next : text;
}

static const char *scan_name(const char *text, const char *end)
{
    for (const char *next; (next = scan_name_character(text, end)) != text;)
        text = next;
    return text;
}

static const char *scan_number(const char *text, const char *end)
{
    for (;;) {
        text = scan_name(text, end);
        bool is_sign = *text == '+' || *text == '-';
        if (*text != '.' && !(is_sign && strchr("eEpP", text[-1])))
            return text;
        text++;
    }
}

// Returns the end of the line if `close` is not on it.
static const char *scan_to_close(const char *text, char close, bool has_escapes)
{
    for (; *text && *text != '\n' && *text != close; text++)
        text += has_escapes && text[0] == '\\' && text[1] && text[1] != '\n';
    return text;
}

static const char *scan_quote_prefix(const char *text)
{
    if (text[0] == 'u' && text[1] == '8' && text[2] == '"')
        return text + 2;
    bool has_prefix = (*text == 'L' || *text == 'u' || *text == 'U') && (text[1] == '"' || text[1] == '\'');
    return text + has_prefix;
}

static size_t punctuator_size(const char *text)
{
    char first = text[0], second = text[1];
    switch (first) {
    case '<':
    case '>':
        if (second == first)
            return text[2] == '=' ? 3 : 2;
        return second == '=' || (first == '<' && (second == ':' || second == '%')) ? 2 : 1;
    case '%':
        if (second == ':')
            return text[2] == '%' && text[3] == ':' ? 4 : 2;
        return second == '=' || second == '>' ? 2 : 1;
    case '-': return second == '-' || second == '=' || second == '>' ? 2 : 1;
    case '+':
    case '&':
    case '|': return second == first || second == '=' ? 2 : 1;
    case '*':
    case '/':
    case '^':
    case '!':
    case '=': return second == '=' ? 2 : 1;
    case '#': return second == '#' ? 2 : 1;
    case ':': return second == '>' ? 2 : 1;
    case '.': return second == '.' && text[2] == '.' ? 3 : 1;
    default: return strchr("()[]{},;?~", first) ? 1 : 0;
    }
}

// Moves the cursor over one token, and returns its kind. A quote that is never closed takes the rest of its line.
static uint8_t scan_token(pp_lexer *lexer, bool wants_header)
{
    const char *text = lexer->cursor, *quote = scan_quote_prefix(text);
    if (!*text || *text == '\n')
        return TOKEN_END;
    lexer->starts_line = false;
    bool is_header = wants_header && (*text == '<' || *text == '"');
    if (is_header || *quote == '"' || *quote == '\'') {
        char close = (char)(*quote == '<' ? '>' : *quote);
        lexer->cursor = scan_to_close(quote + 1, close, !is_header);
        if (*lexer->cursor != close)
            return TOKEN_OTHER;
        lexer->cursor++;
        return is_header ? PP_HEADER_NAME : close == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    }
    if (is_digit(text[*text == '.'])) {
        lexer->cursor = scan_number(text + 1, lexer->end);
        return TOKEN_NUMBER;
    }
    lexer->cursor = scan_name(text, lexer->end);
    if (lexer->cursor != text)
        return TOKEN_NAME;
    lexer->cursor += punctuator_size(text);
    if (lexer->cursor != text)
        return TOKEN_PUNCT;
    tw_utf8_decode(&lexer->cursor, lexer->end);
    return TOKEN_OTHER;
}

// ---- Tokens ----

static pp_symbol *intern_name(preprocessor *pp, const char *text, size_t length)
{
    if (!memchr(text, '\\', length))
        return tw_pp_intern(pp, text, length);
    char *decoded = tw_arena_alloc(pp->scratch, length, 1), *next = decoded;
    for (const char *end = text + length; text < end;) {
        if (*text == '\\')
            next += tw_utf8_encode(next, take_universal_name(&text));
        else
            *next++ = *text++;
    }
    return tw_pp_intern(pp, decoded, (size_t)(next - decoded));
}

static pp_symbol *intern_punctuator(preprocessor *pp, const char *text, size_t length)
{
    static const char *const digraphs[][2] = {{"<:", "["}, {":>", "]"}, {"<%", "{"},
                                              {"%>", "}"}, {"%:", "#"}, {"%:%:", "##"}};
    pp_symbol *symbol = tw_pp_intern(pp, text, length);
    for (size_t i = 0; length > 1 && i < TW_COUNT(digraphs); i++)
        if (text[0] == digraphs[i][0][0] && strcmp(symbol->text, digraphs[i][0]) == 0)
            return tw_pp_intern(pp, digraphs[i][1], strlen(digraphs[i][1]));
    return symbol;
}

static pp_token lex(preprocessor *pp, pp_lexer *lexer, bool across_lines, bool wants_header)
{
    pp_token token = {.spaced = skip_space(pp, lexer, across_lines)};
    token.starts_line = lexer->starts_line;
    token.where = locate(lexer);
    const char *text = lexer->cursor;
    token.kind = scan_token(lexer, wants_header);
    size_t length = (size_t)(lexer->cursor - text);
    switch (token.kind) {
    case TOKEN_NAME: token.symbol = intern_name(pp, text, length); break;
    case TOKEN_PUNCT: token.symbol = intern_punctuator(pp, text, length); break;
    default: token.symbol = tw_pp_intern(pp, text, length);
    }
    return token;
}

pp_token tw_pp_lex(preprocessor *pp, pp_lexer *lexer)
{
    return lex(pp, lexer, true, false);
}

static bool header_comes_next(const pp_tokens *line)
{
    if (line->count < 2)
        return line->count == 1 && pp_is(line->items, "include");
    const pp_token *last = &line->items[line->count - 1];
    return pp_is(last, "(") && pp_is(last - 1, "__has_include");
}

void tw_pp_lex_line(preprocessor *pp, pp_lexer *lexer, pp_tokens *line)
{
    pp_token token;
    do {
        token = lex(pp, lexer, false, header_comes_next(line));
        tw_pp_push(pp, line, &token);
    } while (token.kind != TOKEN_END);
}

void tw_pp_lex_text(preprocessor *pp, const char *text, tw_location where, pp_tokens *list)
{
    // With no original to walk, the lexer stays at `where`.
    pp_lexer lexer = {.source = where.source, .cursor = text, .end = text + strlen(text)};
    lexer.line = where.line;
    lexer.column = where.column;
    for (pp_token token; (token = tw_pp_lex(pp, &lexer)).kind != TOKEN_END;)
        tw_pp_push(pp, list, &token);
}

bool tw_pp_at_end(preprocessor *pp, pp_lexer *lexer)
{
    skip_space(pp, lexer, true);
    return !*lexer->cursor;
}

bool tw_pp_skip_to_directive(preprocessor *pp, pp_lexer *lexer)
{
    while (!tw_pp_at_end(pp, lexer)) {
        const char *text = lexer->cursor;
        if (lexer->starts_line && (text[0] == '#' || (text[0] == '%' && text[1] == ':')))
            return true;
        scan_token(lexer, false);
    }
    return false;
}
