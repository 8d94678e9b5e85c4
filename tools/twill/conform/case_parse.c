// Reads the runs and outcomes in the comments of a case.
#include "case.h"

#include <string.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static const char *const outcome_names[TW_OUTCOME_COUNT] = {
    [TW_OUTCOME_EXPECT] = "expect", [TW_OUTCOME_NEAR] = "near",     [TW_OUTCOME_DIGEST] = "digest",
    [TW_OUTCOME_ULP] = "ulp",       [TW_OUTCOME_LIKE] = "like",     [TW_OUTCOME_OUTPUT] = "output",
    [TW_OUTCOME_FAULT] = "fault",   [TW_OUTCOME_REFUSE] = "refuse",
};

typedef struct {
    tw_arena *arena;
    tw_case *result;
    const char *file; // its name without the folder
    tw_strings lines;
    size_t next; // the lines that have been read
} parser;

static tw_strings split_lines(tw_arena *arena, const char *source)
{
    tw_strings lines = {0};
    for (const char *line = source;; line += strncmp(line, "\r\n", 2) == 0 ? 2 : 1) {
        size_t length = strcspn(line, "\r\n");
        TW_PUSH(arena, lines, tw_arena_copy(arena, line, length));
        line += length;
        if (!*line)
            return lines;
    }
}

// What follows "// KEYWORD: ", or NULL if the line is not of that form.
static const char *after_keyword(const char *line, const char *keyword)
{
    size_t length = strlen(keyword);
    if (strncmp(line, "// ", 3) != 0 || strncmp(line + 3, keyword, length) != 0 || line[3 + length] != ':')
        return NULL;
    const char *rest = line + 4 + length;
    return rest + (*rest == ' ');
}

static size_t marked_line(const parser *p, const char *name, size_t length)
{
    const char *mark = tw_arena_format(p->arena, "// @%.*s", (int)length, name);
    for (size_t i = 0; i < p->lines.count; i++) {
        const char *found = strstr(p->lines.items[i], mark);
        const char *rest = found ? found + strlen(mark) : NULL;
        if (rest && rest[strspn(rest, " \t")] == '\0')
            return i + 1;
    }
    TW_REFUSE(p->arena, "no line ends in '%s'", mark);
}

static const char *replace_marks(const parser *p, const char *text)
{
    tw_text replaced = {.arena = p->arena};
    for (const char *at; (at = strchr(text, '@'));) {
        size_t length = strspn(at + 1, NAME_CHARACTERS);
        tw_text_append(&replaced, text, (size_t)(at - text));
        tw_text_format(&replaced, "%s:%zu:", p->file, marked_line(p, at + 1, length));
        text = at + 1 + length;
    }
    tw_text_put(&replaced, text);
    return replaced.data;
}

// Splits at spaces, other than those between single quotes.
static void add_words(tw_arena *arena, tw_strings *words, const char *text)
{
    while (*(text += strspn(text, " "))) {
        tw_text word = {.arena = arena};
        tw_text_put(&word, "");
        for (bool quoted = false; *text && (quoted || *text != ' '); text++)
            if (*text == '\'')
                quoted = !quoted;
            else
                tw_text_append(&word, text, 1);
        TW_PUSH(arena, *words, word.data);
    }
}

static void add_run(parser *p, const char *text)
{
    tw_case_run run = {.line = (int)p->next};
    for (const char *more; p->next < p->lines.count && (more = after_keyword(p->lines.items[p->next], "and"));
         p->next++)
        text = tw_arena_format(p->arena, "%s%s%s", text, *text && text[strlen(text) - 1] == ',' ? "" : " ", more);
    tw_strings words = {0};
    TW_PUSH(p->arena, words, "run");
    TW_PUSH(p->arena, words, p->result->path);
    add_words(p->arena, &words, text);
    uint64_t takes = TW_TAKES_LAUNCH | (TW_TAKES_SOURCE & ~TW_TAKES(LEVEL)) | TW_TAKES(PRINT);
    run.request = tw_request_parse(p->arena, takes, (int)words.count, (char **)words.items);
    TW_PUSH(p->arena, p->result->runs, run);
}

static void add_outcome(parser *p, tw_outcome outcome, const char *text)
{
    if (!p->result->runs.count)
        TW_REFUSE(p->arena, "an outcome needs a '// run:' line before it");
    if (outcome == TW_OUTCOME_FAULT || outcome == TW_OUTCOME_REFUSE)
        text = replace_marks(p, text);
    const char **all = &p->result->runs.items[p->result->runs.count - 1].outcomes[outcome];
    *all = *all ? tw_arena_format(p->arena, "%s\n%s", *all, text) : text;
}

static void require_outcome(parser *p)
{
    if (!p->result->runs.count)
        return;
    const tw_case_run *run = &p->result->runs.items[p->result->runs.count - 1];
    for (tw_outcome o = 0; o < TW_OUTCOME_COUNT; o++)
        if (run->outcomes[o])
            return;
    p->next = (size_t)run->line;
    TW_REFUSE(p->arena, "this run has no outcome");
}

static void parse_lines(tw_context *context, void *data)
{
    (void)context;
    parser *p = data;
    while (p->next < p->lines.count) {
        const char *line = p->lines.items[p->next++], *text = after_keyword(line, "run");
        if (text) {
            require_outcome(p);
            add_run(p, text);
        }
        for (tw_outcome o = 0; o < TW_OUTCOME_COUNT; o++)
            if ((text = after_keyword(line, outcome_names[o])))
                add_outcome(p, o, text);
    }
    require_outcome(p);
    if (!p->result->runs.count)
        TW_REFUSE(p->arena, "a case needs a '// run:' line");
}

tw_case tw_case_parse(tw_arena *arena, const char *path, const char *source)
{
    tw_strings parts = tw_strings_split(arena, path, "/");
    const char *file = parts.count ? parts.items[parts.count - 1] : path, *dot = strrchr(file, '.');
    tw_case result = {
        .topic = parts.count > 1 ? parts.items[parts.count - 2] : ".",
        .name = dot ? tw_arena_copy(arena, file, (size_t)(dot - file)) : file,
        .path = path,
        .source = source,
    };
    parser p = {arena, &result, file, split_lines(arena, source), 0};
    tw_problem problem;
    if (!tw_context_try(tw_arena_context(arena), parse_lines, &p, &problem))
        TW_REFUSE(arena, "%s:%zu: %s", path, p.next, problem.message);
    return result;
}
