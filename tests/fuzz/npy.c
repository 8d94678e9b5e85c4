// Fuzzes the reading of .npy files.
#include "npy.h"
#include "elements.h"

#include <string.h>

// A header's length is hard to keep right by chance, so an input of the form "{...}\nDATA" is given its preamble.
static tw_text with_preamble(tw_arena *arena, fuzz_input input)
{
    tw_text file = {.arena = arena};
    const uint8_t *newline = memchr(input.data, '\n', input.size);
    if (newline && input.data[0] == '{') {
        uint16_t length = (uint16_t)(newline + 1 - input.data);
        tw_text_append(&file, TW_NPY_MAGIC "\1\0", strlen(TW_NPY_MAGIC) + 2);
        tw_text_append(&file, (const char *)&length, sizeof length);
    }
    tw_text_append(&file, (const char *)input.data, input.size);
    return file;
}

void fuzz_one(tw_context *context, fuzz_input input)
{
    const tw_layout *layout = fuzz_take_layout(context, &input);
    tw_text file = with_preamble(context->arena, input);
    // Of the exact size, so that a read past the end is seen.
    unsigned char *bytes = memcpy(tw_arena_alloc(context->arena, file.length, 1), file.data, file.length);
    tw_value value = tw_npy_decode(context->arena, layout, bytes, file.length);
    fuzz_round_trips(context, &value);
}
