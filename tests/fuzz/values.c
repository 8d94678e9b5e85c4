// Fuzzes the reading of the command line's values.
#include "elements.h"

// A few characters can ask for a vast array, so here memory runs out early.
enum { LARGEST_ALLOCATION = 64 << 10 };
static bool parsing;

void *__real_calloc(size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    return parsing && count * size > LARGEST_ALLOCATION ? NULL : __real_calloc(count, size);
}

void fuzz_one(tw_context *context, fuzz_input input)
{
    const tw_layout *layout = fuzz_take_layout(context, &input);
    parsing = true;
    tw_value value = tw_value_parse(context->arena, layout, tw_arena_copy(context->arena, input.data, input.size));
    fuzz_round_trips(context, &value);
}
