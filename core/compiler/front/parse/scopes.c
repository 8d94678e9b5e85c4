// Keywords, names and the scopes that give them meaning.
#include "compiler/front/parse/parser.h"

struct c_map_entry {
    const void *owner; // NULL in a free entry
    uint64_t key;
    void *value;
};

enum { FIRST_CAPACITY = 512 };

static struct c_map_entry *find_entry(const c_map *map, const void *owner, uint64_t key)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uintptr_t)owner * odd ^ key ^ key >> 32) * odd;
    for (size_t i = hash >> 32;; i++) {
        struct c_map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->owner || (entry->owner == owner && entry->key == key))
            return entry;
    }
}

static void grow_map(parser *p)
{
    c_map old = p->map;
    p->map.capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    p->map.entries = TW_NEW_ARRAY(p->scratch, struct c_map_entry, p->map.capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].owner)
            *find_entry(&p->map, old.entries[i].owner, old.entries[i].key) = old.entries[i];
}

void **tw_parse_map(parser *p, const void *owner, uint64_t key)
{
    if (2 * p->map.count >= p->map.capacity)
        grow_map(p);
    struct c_map_entry *entry = find_entry(&p->map, owner, key);
    if (!entry->owner) {
        *entry = (struct c_map_entry){owner, key, NULL};
        p->map.count++;
    }
    return &entry->value;
}

// Each keyword's spellings, with a blank on both sides of each.
static const char *const spellings[] = {
    [KEYWORD_OTHER] = (" break case continue default do else for goto if return sizeof switch while _Alignof _Generic"
                       " _Static_assert __alignof __alignof__ __extension__ "),
    [KEYWORD_VOID] = " void ",
    [KEYWORD_BOOL] = " _Bool ",
    [KEYWORD_CHAR] = " char ",
    [KEYWORD_SHORT] = " short ",
    [KEYWORD_INT] = " int ",
    [KEYWORD_LONG] = " long ",
    [KEYWORD_FLOAT] = " float ",
    [KEYWORD_DOUBLE] = " double ",
    [KEYWORD_SIGNED] = " signed __signed __signed__ ",
    [KEYWORD_UNSIGNED] = " unsigned ",
    [KEYWORD_STRUCT] = " struct ",
    [KEYWORD_UNION] = " union ",
    [KEYWORD_ENUM] = " enum ",
    [KEYWORD_TYPEOF] = " __typeof __typeof__ __twill_type ",
    [KEYWORD_CONST] = " const __const __const__ ",
    [KEYWORD_VOLATILE] = " volatile __volatile __volatile__ ",
    [KEYWORD_RESTRICT] = " restrict __restrict __restrict__ ",
    [KEYWORD_ATTRIBUTE] = " __attribute __attribute__ ",
    [KEYWORD_ALIGNAS] = " _Alignas ",
    [KEYWORD_TYPEDEF] = " typedef ",
    [KEYWORD_EXTERN] = " extern ",
    [KEYWORD_STATIC] = " static ",
    [KEYWORD_AUTO] = " auto register ",
    [KEYWORD_HINT] = " inline __inline __inline__ _Noreturn ",
    [KEYWORD_KERNEL] = " __twill_kernel ",
    [KEYWORD_GROUP] = " __twill_group ",
    [KEYWORD_SHARED] = " __twill_shared ",
    [KEYWORD_SPECIALIZED] = " __twill_specialized ",
    [KEYWORD_REFUSED] = " _Atomic _Complex _Imaginary _Thread_local _Float16 __int128 __thread __asm __asm__ ",
};

static c_keyword keyword_spelled(const char *name)
{
    size_t length = strlen(name);
    for (c_keyword keyword = KEYWORD_OTHER; keyword < TW_COUNT(spellings); keyword++)
        for (const char *hit = spellings[keyword]; (hit = strstr(hit, name)); hit++)
            if (hit[-1] == ' ' && hit[length] == ' ')
                return keyword;
    return KEYWORD_NONE;
}

c_symbol *tw_parse_symbol(parser *p, const char *name)
{
    void **slot = tw_parse_map(p, name, 0);
    if (!*slot) {
        c_symbol *symbol = *slot = TW_NEW(p->scratch, c_symbol);
        symbol->keyword = keyword_spelled(name);
    }
    return *slot;
}

c_keyword tw_parse_keyword(parser *p, const tw_token *token)
{
    return token->kind == TOKEN_NAME ? tw_parse_symbol(p, token->text)->keyword : KEYWORD_NONE;
}

bool tw_parse_is_identifier(parser *p, const tw_token *token)
{
    return token->kind == TOKEN_NAME && tw_parse_keyword(p, token) == KEYWORD_NONE;
}

void tw_parse_open_scope(parser *p)
{
    p->scope++;
}

void tw_parse_close_scope(parser *p)
{
    while (p->bindings.count && p->bindings.items[p->bindings.count - 1]->scope == p->scope) {
        const c_binding *binding = p->bindings.items[--p->bindings.count];
        *binding->home = binding->hidden;
    }
    p->scope--;
}

c_binding *tw_parse_in_scope(const parser *p, c_binding *const *home)
{
    return *home && (*home)->scope == p->scope ? *home : NULL;
}

void tw_parse_bind_at(parser *p, c_binding **home, c_binding binding)
{
    binding.scope = p->scope;
    binding.home = home;
    binding.hidden = *home;
    *home = tw_arena_copy(p->scratch, &binding, sizeof binding);
    TW_PUSH(p->scratch, p->bindings, *home);
}

void tw_parse_refuse_again(parser *p, const char *name, tw_location where, tw_location first)
{
    REFUSE(p, where, "'%s' is already declared, at %s:%u", name, first.source->name, first.line);
}

void tw_parse_bind(parser *p, const char *name, c_binding binding)
{
    c_binding **home = &tw_parse_symbol(p, name)->ordinary;
    const c_binding *earlier = tw_parse_in_scope(p, home);
    // Twill's headers reserve no names: the user's own meaning takes over from theirs.
    if (earlier && !earlier->where.source->built_in)
        tw_parse_refuse_again(p, name, binding.where, earlier->where);
    tw_parse_bind_at(p, home, binding);
}
