// The preprocessor's symbols and token lists, and the limits on what they may cost.
#include "compiler/front/preprocess/preprocessor.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_BUCKET_COUNT = 1024 };

static void add_to_bucket(preprocessor *pp, pp_symbol *symbol)
{
    pp_symbol **bucket = &pp->buckets[symbol->hash & (pp->bucket_count - 1)];
    symbol->next = *bucket;
    *bucket = symbol;
}

static void grow_buckets(preprocessor *pp)
{
    pp_symbol **old = pp->buckets;
    size_t old_count = pp->bucket_count;
    pp->bucket_count = old_count ? 4 * old_count : FIRST_BUCKET_COUNT;
    pp->buckets = TW_NEW_ARRAY(pp->scratch, pp_symbol *, pp->bucket_count);
    for (size_t i = 0; i < old_count; i++) {
        for (pp_symbol *symbol = old[i], *next; symbol; symbol = next) {
            next = symbol->next;
            add_to_bucket(pp, symbol);
        }
    }
}

pp_symbol *tw_pp_intern(preprocessor *pp, const char *text, size_t length)
{
    if (pp->symbol_count == pp->bucket_count)
        grow_buckets(pp);
    uint32_t hash = XXH32(text, length, 0);
    for (pp_symbol *symbol = pp->buckets[hash & (pp->bucket_count - 1)]; symbol; symbol = symbol->next)
        if (symbol->hash == hash && symbol->length == length && memcmp(symbol->text, text, length) == 0)
            return symbol;
    pp_symbol *symbol = tw_arena_alloc(pp->context->arena, 1, offsetof(pp_symbol, text) + length + 1);
    symbol->hash = hash;
    symbol->length = (uint32_t)length;
    memcpy(symbol->text, text, length);
    add_to_bucket(pp, symbol);
    pp->symbol_count++;
    return symbol;
}

pp_token tw_pp_token(preprocessor *pp, uint8_t kind, const char *text, tw_location where)
{
    return (pp_token){.kind = kind, .symbol = tw_pp_intern(pp, text, strlen(text)), .where = where};
}

pp_tokens tw_pp_borrow(preprocessor *pp)
{
    return pp->spare_lists.count ? pp->spare_lists.items[--pp->spare_lists.count] : (pp_tokens){0};
}

void tw_pp_give_back(preprocessor *pp, pp_tokens list)
{
    list.count = 0;
    if (list.capacity)
        TW_PUSH(pp->scratch, pp->spare_lists, list);
}

void tw_pp_push(preprocessor *pp, pp_tokens *list, const pp_token *token)
{
    tw_pp_spend(pp, 1, token->where);
    if (list->count == list->capacity)
        list->items = tw_list_reserve(pp->scratch, list->items, list->count, &list->capacity, sizeof *token);
    list->items[list->count++] = *token;
}

void tw_pp_spend(preprocessor *pp, size_t work, tw_location where)
{
    pp->work += work;
    if (pp->work > PP_MAX_WORK)
        tw_raise_at(pp->context, where, "macro expansion is too large: the limit is %d steps", PP_MAX_WORK);
    if (pp->context->bytes > pp->bytes_at_start + ((size_t)PP_MAX_MEMORY_MIB << 20))
        tw_raise_at(pp->context, where, "macro expansion is too large: the limit is %d MiB", PP_MAX_MEMORY_MIB);
}

void tw_pp_descend(preprocessor *pp, tw_location where)
{
    if (++pp->nesting > PP_MAX_NESTING)
        tw_raise_at(pp->context, where, "macro calls or operators are nested too deeply: the limit is %d",
                    PP_MAX_NESTING);
}

void tw_pp_ascend(preprocessor *pp)
{
    pp->nesting--;
}
