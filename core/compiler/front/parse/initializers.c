// Initialisers, flattened to values at offsets.
#include "compiler/front/parse/parser.h"

// An aggregate, and which of its parts is next.
typedef struct {
    const c_type *type;
    int64_t offset, index;
} level;

typedef struct {
    parser *p;
    c_variable *variable;
    c_initializer *result;
    TW_LIST(level) levels;
    int64_t reach;   // the end of the furthest entry
    int64_t covered; // the entries so far fill the bytes before this
} builder;

// ---- Entries ----

static bool is_string(const c_expr *e)
{
    return e->kind == EXPR_VARIABLE && e->variable->is_string;
}

static bool takes_string(const c_type *type)
{
    return type->kind == TYPE_ARRAY && is_integer(type->base);
}

static void add_entry(builder *b, c_entry entry)
{
    int64_t end = entry.offset + tw_type_size(entry.type);
    if (end > SYNTAX_MAX_SIZE)
        REFUSE(b->p, b->p->previous->where, "this array is too large: the limit is %d bytes", SYNTAX_MAX_SIZE);
    if (entry.offset == b->covered && !entry.bit_field && is_scalar(entry.type))
        b->covered = end;
    b->reach = end > b->reach ? end : b->reach;
    TW_PUSH(b->p->arena, b->result->entries, entry);
}

// Clears a part that an earlier entry may have set.
static void clear_part(builder *b, c_entry part)
{
    if (part.offset < b->reach && !is_scalar(part.type))
        add_entry(b, (c_entry){.offset = part.offset, .type = part.type});
}

static void add_string(builder *b, c_entry part, const c_expr *string)
{
    parser *p = b->p;
    if (tw_type_size(part.type->base) != tw_type_size(string->type->base))
        REFUSE(p, string->where, "this string cannot initialise '%s'", TYPE_NAME(p, part.type));
    if (part.type->count == UNKNOWN_COUNT)
        part.type = tw_parse_array_of(p, part.type->base, string->type->count, string->where);
    if (string->type->count - 1 > part.type->count)
        REFUSE(p, string->where, "this string is too long for '%s'", TYPE_NAME(p, part.type));
    clear_part(b, part);
    part.value = string;
    add_entry(b, part);
}

// Takes over the entries of a constant struct or compound literal, so that tables can be built from those.
static bool splice_record(builder *b, c_entry part, const c_expr *value)
{
    const c_expr *source = value->kind == EXPR_LOAD ? value->operands[0] : value;
    if (b->variable->storage != STORAGE_STATIC || (source->kind != EXPR_VARIABLE && source->kind != EXPR_LITERAL) ||
        !source->variable->initializer || (source->kind == EXPR_VARIABLE && !is_const(source->type)))
        return false;
    clear_part(b, part);
    const c_initializer *from = source->variable->initializer;
    if (b->p->context->bytes + 4 * from->entries.count * sizeof(c_entry) > (size_t)SYNTAX_MAX_MEMORY_MIB << 20)
        REFUSE(b->p, value->where, "this file is too large: the limit is %d MiB once parsed", SYNTAX_MAX_MEMORY_MIB);
    for (size_t i = 0; i < from->entries.count; i++) {
        c_entry entry = from->entries.items[i];
        entry.offset += part.offset;
        add_entry(b, entry);
    }
    return true;
}

static void add_value(builder *b, c_entry part, c_expr *value)
{
    if (part.type->kind == TYPE_ARRAY) {
        if (!takes_string(part.type) || !is_string(value))
            REFUSE(b->p, value->where, "an array's initialiser must be in braces");
        add_string(b, part, value);
        return;
    }
    part.value = tw_expr_coerce(b->p, value, part.type, "the initialiser");
    if (part.type->kind != TYPE_RECORD || !splice_record(b, part, part.value))
        add_entry(b, part);
}

// ---- The current part ----

static level *top(builder *b)
{
    return &b->levels.items[b->levels.count - 1];
}

// Passes unnamed bit-fields, and returns whether a part is left.
static bool has_part(level *l)
{
    if (l->type->kind == TYPE_ARRAY)
        return l->type->count == UNKNOWN_COUNT || l->index < l->type->count;
    if (l->type->kind != TYPE_RECORD)
        return l->index == 0;
    const c_member *members = l->type->record->members.items;
    int64_t count = (int64_t)l->type->record->members.count;
    while (l->index < count && members[l->index].is_bit_field && !members[l->index].name)
        l->index++;
    return l->index < count;
}

static c_entry current_part(builder *b)
{
    const level *l = top(b);
    if (l->type->kind == TYPE_ARRAY)
        return (c_entry){.offset = l->offset + l->index * tw_type_size(l->type->base), .type = l->type->base};
    const c_member *member = &l->type->record->members.items[l->index];
    if (!tw_type_is_complete(member->type))
        REFUSE(b->p, b->p->token->where, "'%s' has no length, so it cannot be initialised", member->name);
    return (c_entry){l->offset + member->offset, member->type, member->is_bit_field ? member : NULL, NULL};
}

static void enter(builder *b, c_entry part)
{
    TW_PUSH(b->p->scratch, b->levels, (level){part.type, part.offset, 0});
    has_part(top(b));
}

static void pass_part(builder *b)
{
    level *l = top(b);
    bool is_union = l->type->kind == TYPE_RECORD && l->type->record->kind == RECORD_UNION;
    l->index = is_union ? (int64_t)l->type->record->members.count : l->index + 1;
}

// designator: [ constant ] | . name
static void parse_designator(builder *b)
{
    parser *p = b->p;
    tw_location where = p->token->where;
    if (take(p, "[")) {
        level *l = top(b);
        if (l->type->kind != TYPE_ARRAY)
            REFUSE(p, where, "'%s' is not an array", TYPE_NAME(p, l->type));
        l->index = tw_parse_number(p, "an index in an initialiser");
        if (l->index < 0 || l->index >= SYNTAX_MAX_SIZE || !has_part(l))
            REFUSE(p, where, "index %lld is out of bounds for '%s'", (long long)l->index, TYPE_NAME(p, l->type));
        tw_parse_expect(p, "]");
        return;
    }
    tw_parse_expect(p, ".");
    const tw_token *name = tw_parse_name(p, "the name of a member");
    for (;; enter(b, current_part(b))) {
        level *l = top(b);
        const c_member *member = tw_parse_member(p, l->type, name);
        l->index = member - l->type->record->members.items;
        if (member->name)
            return;
    }
}

// Moves to the part that the next value is for, in the braces whose aggregate is level `outer`.
static void find_part(builder *b, size_t outer)
{
    parser *p = b->p;
    if (at(p, "[") || at(p, ".")) {
        b->levels.count = outer + 1;
        for (parse_designator(b); at(p, "[") || at(p, "."); parse_designator(b))
            enter(b, current_part(b));
        tw_parse_expect(p, "=");
        return;
    }
    for (; !has_part(top(b)); pass_part(b)) {
        if (b->levels.count == outer + 1)
            REFUSE(p, p->token->where, "too many values for '%s'", TYPE_NAME(p, top(b)->type));
        b->levels.count--;
    }
}

// ---- Grammar ----

// Whether a value without braces is for all of a part, and not for the first thing in it.
static bool fills(const c_type *type, const c_expr *value)
{
    if (type->kind == TYPE_ARRAY)
        return takes_string(type) && is_string(value);
    return type->kind != TYPE_RECORD || (value->type && tw_type_matches(type, value->type));
}

static bool at_whole_string(const parser *p)
{
    const tw_token *token = p->token;
    while (token->kind == TOKEN_STRING)
        token++;
    return token > p->token && (token_is(token, "}") || token_is(token, ","));
}

static int64_t parse_part(builder *b, c_entry part);

// [designators =] initializer {, [designators =] initializer} [,]
// Returns how many elements of an array it reaches.
static int64_t parse_list(builder *b, c_entry whole)
{
    parser *p = b->p;
    size_t outer = b->levels.count;
    int64_t count = 0;
    enter(b, whole);
    do {
        find_part(b, outer);
        if (b->levels.items[outer].index >= count)
            count = b->levels.items[outer].index + 1;
        if (at(p, "{")) {
            parse_part(b, current_part(b));
        } else {
            c_expr *value = tw_parse_assignment(p);
            while (!fills(current_part(b).type, value))
                enter(b, current_part(b));
            add_value(b, current_part(b), value);
        }
        pass_part(b);
    } while (take(p, ",") && !at(p, "}"));
    b->levels.count = outer;
    return count;
}

// initializer: assignment | { [list] }
// Returns as parse_list does, or 0 for a string.
static int64_t parse_part(builder *b, c_entry part)
{
    parser *p = b->p;
    if (!take(p, "{")) {
        add_value(b, part, tw_parse_assignment(p));
        return 0;
    }
    int64_t count = 0;
    tw_parse_descend(p);
    clear_part(b, part);
    if (is_scalar(part.type) && at(p, "}")) {
        add_value(b, part, tw_expr_integer(p, TYPE_INT, 0, p->token->where));
    } else if (is_scalar(part.type) || (takes_string(part.type) && at_whole_string(p))) {
        parse_part(b, part);
        take(p, ",");
    } else if (!at(p, "}")) {
        count = parse_list(b, part);
    }
    tw_parse_expect(p, "}");
    tw_parse_ascend(p);
    return count;
}

// ---- Constant data ----

// Whether a pointer is null, or lies a constant distance into a static.
static bool is_static_address(const c_expr *e)
{
    for (;; e = e->operands[0]) {
        switch (e->kind) {
        case EXPR_NULL: return true;
        case EXPR_VARIABLE: return e->variable->storage == STORAGE_STATIC;
        case EXPR_ELEMENT:
        case EXPR_OFFSET:
            if (!e->operands[1]->is_constant)
                return false;
            break;
        case EXPR_ADDRESS:
        case EXPR_DECAY:
        case EXPR_DEREF:
        case EXPR_MEMBER:
        case EXPR_LOAD:
        case EXPR_CONVERT:
        case EXPR_REINTERPRET: break;
        default: return false;
        }
    }
}

// The first value that is not known before the kernel runs, or NULL.
static const c_expr *first_variable_value(const c_initializer *initializer)
{
    for (size_t i = 0; i < initializer->entries.count; i++) {
        const c_expr *value = initializer->entries.items[i].value;
        if (value && !value->is_constant && !is_string(value) &&
            !(value->type->kind == TYPE_POINTER && is_static_address(value)))
            return value;
    }
    return NULL;
}

static void paint_entry(uint8_t *image, const c_entry *entry)
{
    uint8_t *bytes = image + entry->offset;
    size_t size = (size_t)tw_type_size(entry->type);
    if (!entry->value) {
        memset(bytes, 0, size);
    } else if (entry->bit_field) {
        for (unsigned i = 0, bit = entry->bit_field->bit_offset; i < entry->bit_field->bit_width; i++, bit++)
            bytes[bit / 8] = (uint8_t)((bytes[bit / 8] & ~(1u << bit % 8)) | (entry->value->bits >> i & 1) << bit % 8);
    } else if (is_string(entry->value)) {
        size_t given = (size_t)tw_type_size(entry->value->type);
        memcpy(bytes, entry->value->variable->initializer->image, given < size ? given : size);
    } else {
        memcpy(bytes, &entry->value->bits, size);
    }
}

void tw_parse_count_table(parser *p, const c_variable *variable)
{
    p->table_bytes += tw_type_size(variable->type);
    if (p->table_bytes > (int64_t)SYNTAX_MAX_TABLE_MIB << 20)
        REFUSE(p, variable->where, "there is too much constant data: the limit is %d MiB; pass a buffer instead",
               SYNTAX_MAX_TABLE_MIB);
}

static void paint(builder *b)
{
    parser *p = b->p;
    c_initializer *result = b->result;
    const c_type *type = b->variable->type;
    const c_expr *unknown = first_variable_value(result);
    bool is_static = b->variable->storage == STORAGE_STATIC;
    if (is_static && unknown)
        REFUSE(p, unknown->where, "a static's initialiser must be constant");
    // A local array gets an image, unless that would be mostly zeros.
    enum { BYTES_PER_ENTRY = 64 };
    bool is_worthwhile = type->kind == TYPE_ARRAY && result->entries.count > 1 &&
                         tw_type_size(type) <= BYTES_PER_ENTRY * (int64_t)result->entries.count;
    if (unknown || tw_type_holds_pointers(type) || !(is_static || is_worthwhile))
        return;
    tw_parse_count_table(p, b->variable);
    uint8_t *image = tw_arena_alloc(p->arena, (size_t)tw_type_size(type) + 1, 1);
    for (size_t i = 0; i < result->entries.count; i++)
        paint_entry(image, &result->entries.items[i]);
    result->image = image;
    result->table = is_static ? b->variable->slot : p->syntax->static_count++;
}

void tw_parse_initializer(parser *p, c_variable *variable)
{
    const c_type *type = variable->type;
    if (tw_type_has_variable_size(type))
        REFUSE(p, p->token->where, "an array whose length is no constant takes no initialiser");
    if (type->kind != TYPE_ARRAY)
        tw_parse_require_complete(p, type, variable->where);
    builder b = {.p = p, .variable = variable, .result = TW_NEW(p->arena, c_initializer)};
    variable->is_initializing = true;
    int64_t count = parse_part(&b, (c_entry){.type = type});
    variable->is_initializing = false;
    if (!tw_type_is_complete(type)) {
        count = count ? count : b.reach / tw_type_size(type->base);
        if (count == 0)
            REFUSE(p, variable->where, "an array needs at least one element");
        variable->type = tw_parse_array_of(p, type->base, count, variable->where);
    }
    const c_entry *first = b.result->entries.items;
    bool is_copy = b.result->entries.count == 1 && first->type == type && type->kind == TYPE_RECORD;
    b.result->is_partial = !is_copy && b.covered < tw_type_size(variable->type);
    paint(&b);
    variable->initializer = b.result;
}

c_variable *tw_parse_string_variable(parser *p, const c_type *type, const void *data, tw_location where)
{
    c_variable *variable = tw_parse_new_variable(p, "string literal", where, type, STORAGE_STATIC);
    c_initializer *initializer = TW_NEW(p->arena, c_initializer);
    *initializer = (c_initializer){.image = data, .table = variable->slot};
    variable->initializer = initializer;
    variable->is_string = true;
    return variable;
}
