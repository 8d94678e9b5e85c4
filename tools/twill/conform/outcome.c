#include "outcome.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const double near_tolerance = 1e-4;

// A text that ends in a digit must not be the start of a longer number.
static bool mentions(const char *message, const char *text)
{
    size_t length = strlen(text);
    for (const char *at = message; length && (at = strstr(at, text)); at++)
        if (!isdigit((unsigned char)text[length - 1]) || !isdigit((unsigned char)at[length]))
            return true;
    return !length;
}

static const char *trim(tw_arena *arena, const char *text)
{
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    return tw_arena_copy(arena, text, length);
}

const char *tw_judge_status(tw_arena *arena, const tw_case_run *run, tw_status status, const char *message)
{
    const char *fault = run->outcomes[TW_OUTCOME_FAULT], *refusal = run->outcomes[TW_OUTCOME_REFUSE];
    if (!fault && !refusal)
        return status ? message : NULL;
    bool refused = status == TW_ERR_ARGUMENT || status == TW_ERR_COMPILE;
    if (fault ? status != TW_ERR_FAULT : !refused)
        return tw_arena_format(arena, "expected a %s, got %s", fault ? "fault" : "refusal", status ? message : "none");
    tw_strings texts = tw_strings_split(arena, fault ? fault : refusal, "|\n");
    for (size_t i = 0; i < texts.count; i++) {
        const char *text = trim(arena, texts.items[i]);
        if (!mentions(message, text))
            return tw_arena_format(arena, "the message lacks \"%s\": %s", text, message);
    }
    return NULL;
}

static const tw_argument *printed(tw_arena *arena, const tw_case_run *run, tw_arguments *arguments, size_t index)
{
    return tw_arguments_find(arena, arguments, run->request.options[TW_OPTION_PRINT].items[index]);
}

// ---- Listed values ----

typedef struct {
    tw_arena *arena;
    tw_strings wanted;
    double tolerance;
    size_t seen;
    const tw_argument *argument;
    size_t element;
    const char *complaint;
} comparison;

// Writes out each VALUE*COUNT.
static tw_strings listed_values(tw_arena *arena, const char *text)
{
    tw_strings words = tw_strings_split(arena, text, " \n,{}[]"), values = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *star = strchr(words.items[i], '*');
        const char *value = tw_arena_copy(arena, words.items[i], strcspn(words.items[i], "*"));
        for (long count = star ? strtol(star + 1, NULL, 10) : 1; count > 0; count--)
            TW_PUSH(arena, values, value);
    }
    return values;
}

static void compare_scalar(tw_scalar scalar, void *data)
{
    comparison *c = data;
    if (c->seen++ >= c->wanted.count || c->complaint)
        return;
    const char *wanted = c->wanted.items[c->seen - 1];
    uint64_t got = tw_scalar_load(scalar), word;
    if (!tw_word_parse(scalar, wanted, &word) && tw_words_agree(scalar.layout, got, word, c->tolerance))
        return;
    char text[TW_SCALAR_TEXT_SIZE];
    c->complaint = tw_arena_format(c->arena, "%s%s %s %s, not %s", c->argument->param->name,
                                   tw_value_subscripts(c->arena, &c->argument->value, c->element),
                                   scalar.layout == c->argument->value.layout ? "is" : "holds",
                                   tw_word_format(scalar.layout, got, text), wanted);
}

static const char *judge_list(tw_arena *arena, const tw_case_run *run, tw_arguments *arguments, const char *list,
                              double tolerance)
{
    comparison c = {.arena = arena, .wanted = listed_values(arena, list), .tolerance = tolerance};
    for (size_t i = 0; i < run->request.options[TW_OPTION_PRINT].count; i++) {
        c.argument = printed(arena, run, arguments, i);
        for (c.element = 0; c.element < c.argument->value.count; c.element++)
            tw_scalar_each(tw_value_element(&c.argument->value, c.element), compare_scalar, &c);
    }
    if (c.seen != c.wanted.count)
        return tw_arena_format(arena, "it prints %zu values, and the case lists %zu", c.seen, c.wanted.count);
    return c.complaint;
}

// ---- Digests ----

static void digest_scalar(tw_scalar scalar, void *data)
{
    uint64_t word = tw_scalar_canonical(scalar);
    tw_text_append(data, (const char *)&word, sizeof word);
}

static const char *judge_digest(tw_arena *arena, const tw_case_run *run, tw_arguments *arguments)
{
    tw_text words = {.arena = arena};
    for (size_t i = 0; i < run->request.options[TW_OPTION_PRINT].count; i++)
        tw_value_each(&printed(arena, run, arguments, i)->value, digest_scalar, &words);
    const char *digest =
        tw_arena_format(arena, "%016" PRIx64, (uint64_t)XXH64(words.data ? words.data : "", words.length, 0));
    const char *wanted = run->outcomes[TW_OUTCOME_DIGEST];
    return strcmp(digest, wanted) == 0 ? NULL : tw_arena_format(arena, "the digest is %s, not %s", digest, wanted);
}

static const char *judge_accuracy(tw_arena *arena, const tw_case_run *run, tw_arguments *arguments)
{
    if (run->request.options[TW_OPTION_PRINT].count != 3)
        return "'ulp' needs three --print options: two operands and the results";
    return tw_judge_ulps(arena, run->outcomes[TW_OUTCOME_ULP], &printed(arena, run, arguments, 0)->value,
                         &printed(arena, run, arguments, 1)->value, &printed(arena, run, arguments, 2)->value);
}

const char *tw_judge_values(tw_arena *arena, const tw_case_run *run, tw_arguments *arguments)
{
    const char *complaint = NULL;
    if (run->outcomes[TW_OUTCOME_EXPECT])
        complaint = judge_list(arena, run, arguments, run->outcomes[TW_OUTCOME_EXPECT], 0);
    if (!complaint && run->outcomes[TW_OUTCOME_NEAR])
        complaint = judge_list(arena, run, arguments, run->outcomes[TW_OUTCOME_NEAR], near_tolerance);
    if (!complaint && run->outcomes[TW_OUTCOME_DIGEST])
        complaint = judge_digest(arena, run, arguments);
    if (!complaint && run->outcomes[TW_OUTCOME_ULP])
        complaint = judge_accuracy(arena, run, arguments);
    return complaint;
}

// ---- Output ----

const char *tw_judge_output(tw_arena *arena, const tw_case_run *run, const char *output)
{
    const char *lines = run->outcomes[TW_OUTCOME_OUTPUT], *wanted = lines ? tw_arena_format(arena, "%s\n", lines) : "";
    for (int line = 1; *output || *wanted; line++) {
        size_t length = strcspn(output, "\n"), wanted_length = strcspn(wanted, "\n");
        if (length != wanted_length || strncmp(output, wanted, length + 1) != 0)
            return tw_arena_format(arena, "line %d of the output is \"%.*s\"%s, not \"%.*s\"", line, (int)length,
                                   output, output[length] ? "" : " and its end", (int)wanted_length, wanted);
        output += length + 1;
        wanted += length + 1;
    }
    return NULL;
}
