// The options that turn a file of device/ into a program for particular types and functions.
#pragma once

#include "call.h"

enum { TW_RECIPE_OPTIONS = 16, TW_MAX_FUNCTION_NAME = 200 };

typedef struct {
    const char *path;
    tw_program *user; // whose functions it names, or NULL
    const char *options[TW_RECIPE_OPTIONS + 1];
    size_t option_count, text_size;
    char text[TW_RECIPE_OPTIONS * (TW_MAX_FUNCTION_NAME + 64)];
} tw_recipe;

#define TW_DEVICE_FILE(name) "core/algorithms/device/" name

void tw_recipe_begin(tw_recipe *recipe, const char *path);
void tw_recipe_text(tw_recipe *recipe, const char *macro, const char *text);
void tw_recipe_number(tw_recipe *recipe, const char *macro, unsigned number);
// A struct becomes one of plain words, which a kernel can only move.
void tw_recipe_type(tw_recipe *recipe, const char *macro, tw_element element);
// The type of a function's parameter, counted from 1, or with 0 of its result.
void tw_recipe_type_in(tw_recipe *recipe, const char *macro, const tw_helper *function, int position);

// Also defines TW_ON_GPU. Borrowed; NULL if the call has failed.
tw_program *tw_call_program(tw_call *call, tw_recipe *recipe);
