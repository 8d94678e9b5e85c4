// Runs the preprocessor for a test. Each test is a process of its own, so nothing is freed before it ends.
#pragma once

#include "compiler/front/token.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    tw_unit_input input;
    tw_context *context;
    tw_tokens tokens;
    const char *text; // the tokens joined by spaces, or the error
    tw_problem problem;
} preprocessed;

static inline void preprocess_job(tw_context *context, void *data)
{
    preprocessed *result = data;
    result->tokens = tw_preprocess(context, &result->input);
    tw_text text = {.arena = context->arena};
    tw_text_put(&text, "");
    for (size_t i = 0; i + 1 < result->tokens.count; i++) {
        const tw_token *token = &result->tokens.tokens[i];
        tw_text_format(&text, token->kind == TOKEN_PRAGMA ? "%s{%s}" : "%s%s", i ? " " : "", token->text);
    }
    result->text = text.data;
}

// The result lasts until the next call.
static inline preprocessed *preprocess_input(tw_unit_input input)
{
    static preprocessed result;
    tw_context_free(result.context);
    result = (preprocessed){.input = input};
    result.context = tw_context_new(&result.problem);
    cr_assert_not_null(result.context);
    if (!tw_context_try(result.context, preprocess_job, &result, &result.problem))
        result.text = result.problem.message;
    return &result;
}

static inline tw_unit_input text_input(const char *source)
{
    return (tw_unit_input){.name = "k.c", .source = source, .source_size = strlen(source)};
}

static inline preprocessed *preprocess(const char *source)
{
    return preprocess_input(text_input(source));
}

static inline void expect_tokens(const char *source, const char *expected)
{
    const char *text = preprocess(source)->text;
    cr_expect_str_eq(text, expected, "%.300s\ngave: %s\nnot:  %s", source, text, expected);
}

static inline void expect_problem(const preprocessed *result, const char *expected)
{
    cr_expect(result->problem.kind == TW_PROBLEM_SOURCE && strstr(result->text, expected), "got: %.600s\nnot: %s",
              result->text, expected);
}

static inline void expect_refusal(const char *source, const char *expected)
{
    expect_problem(preprocess(source), expected);
}
