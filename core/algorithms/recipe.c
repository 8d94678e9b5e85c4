#include "recipe.h"

#include <stdio.h>
#include <string.h>

void tw_recipe_begin(tw_recipe *recipe, const char *path)
{
    recipe->path = path;
    recipe->user = NULL;
    recipe->options[0] = NULL;
    recipe->option_count = recipe->text_size = 0;
}

void tw_recipe_text(tw_recipe *recipe, const char *macro, const char *text)
{
    char *option = recipe->text + recipe->text_size;
    char *end = stpcpy(stpcpy(stpcpy(stpcpy(option, "-D"), macro), "="), text);
    recipe->text_size = (size_t)(end + 1 - recipe->text);
    recipe->options[recipe->option_count++] = option;
    recipe->options[recipe->option_count] = NULL;
}

void tw_recipe_number(tw_recipe *recipe, const char *macro, unsigned number)
{
    char text[16], *first = text + sizeof text - 1; // snprintf would take a tenth of a small call's time
    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    tw_recipe_text(recipe, macro, first);
}

void tw_recipe_type(tw_recipe *recipe, const char *macro, tw_element element)
{
    static const char *const integers[][4] = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                                              {"int8_t", "int16_t", "int32_t", "int64_t"}};
    if (tw_is_scalar(element)) {
        bool is_signed = element.kind == TW_ELEMENT_INT;
        bool is_integer = (is_signed || element.kind == TW_ELEMENT_UINT) && element.size > 0;
        tw_recipe_text(recipe, macro,
                       is_integer ? integers[is_signed][__builtin_ctzll(element.size)]
                                  : tw_element_phrase(element).text);
        return;
    }
    char text[96];
    size_t word = element.align < sizeof(uint64_t) ? element.align : sizeof(uint64_t);
    snprintf(text, sizeof text, "struct { _Alignas(%u) uint%zu_t words[%zu]; }", element.align, 8 * word,
             element.size / word);
    tw_recipe_text(recipe, macro, text);
}

void tw_recipe_type_in(tw_recipe *recipe, const char *macro, const tw_helper *function, int position)
{
    char text[TW_MAX_FUNCTION_NAME + 32];
    snprintf(text, sizeof text, "__twill_type(%s, %d)", function->name, position);
    tw_recipe_text(recipe, macro, text);
}

tw_program *tw_call_program(tw_call *call, tw_recipe *recipe)
{
    if (!tw_call_ok(call))
        return NULL;
    tw_recipe_text(recipe, "TW_ON_GPU", call->in_teams ? "1" : "0");
    tw_program *program = recipe->user ? tw_program_sequel(recipe->user, recipe->path, recipe->options)
                                       : tw_accel_program(call->stream->accel, recipe->path, recipe->options);
    call->status = program ? TW_OK : tw_failed();
    return program;
}
