// Structs, unions and enums, laid out as the System V ABI and gcc lay them out.
#include "compiler/front/parse/parser.h"

// ---- Layout ----

static uint32_t member_align(const c_member *member, bool packed, uint32_t pack)
{
    uint32_t align = packed ? 1 : tw_type_align(member->type);
    align = member->min_align > align ? member->min_align : align;
    return pack && pack < align ? pack : align;
}

// The first bit from `bit` on at which a bit-field may start.
static int64_t bit_field_start(const c_member *member, int64_t bit, bool packed, uint32_t pack)
{
    int64_t unit = 8 * (int64_t)tw_type_align(member->type);
    if (member->bit_width == 0)
        return round_up(bit, unit);
    if (member->min_align)
        bit = round_up(bit, 8 * (int64_t)member_align(member, true, pack));
    bool straddles = bit % unit + member->bit_width > 8 * tw_type_size(member->type);
    return straddles && !packed && !pack ? round_up(bit, unit) : bit;
}

static void lay_out(parser *p, c_record *record, c_attributes attributes, uint32_t pack)
{
    int64_t next_bit = 0, end_bit = 0;
    record->align = attributes.align ? attributes.align : 1;
    for (size_t i = 0; i < record->members.count; i++) {
        c_member *member = &record->members.items[i];
        bool packed = attributes.packed || member->packed;
        uint32_t align = member_align(member, packed, pack);
        if (align < POINTER_SIZE && tw_type_holds_pointers(member->type))
            REFUSE(p, member->where, "a packed struct cannot hold a pointer");
        int64_t bit = member->is_bit_field ? bit_field_start(member, next_bit, packed, pack)
                                           : round_up(next_bit, 8 * (int64_t)align);
        member->offset = bit / 8;
        member->bit_offset = (uint8_t)(bit % 8);
        bit += member->is_bit_field ? member->bit_width : 8 * tw_type_size(member->type);
        if (bit / 8 > SYNTAX_MAX_SIZE)
            REFUSE(p, member->where, "this struct is too large: the limit is %d bytes", SYNTAX_MAX_SIZE);
        next_bit = record->kind == RECORD_UNION ? 0 : bit;
        end_bit = bit > end_bit ? bit : end_bit;
        if (align > record->align && (member->name || !member->is_bit_field))
            record->align = align;
    }
    record->size = round_up(end_bit, 8 * (int64_t)record->align) / 8;
}

// ---- Members ----

// Enters the names in `member` as leading to `outer`, which is that member or an anonymous one around it.
static void index_member(parser *p, const c_record *record, c_member *outer, const c_member *member)
{
    if (member->name) {
        void **slot = tw_parse_map(p, record, (uintptr_t)member->name);
        if (*slot)
            REFUSE(p, member->where, "there is already a member called '%s'", member->name);
        *slot = outer;
    } else if (!member->is_bit_field) {
        for (size_t i = 0; i < member->type->record->members.count; i++)
            index_member(p, record, outer, &member->type->record->members.items[i]);
    }
}

const c_member *tw_parse_member(parser *p, const c_type *record, const tw_token *name)
{
    if (record->kind != TYPE_RECORD)
        REFUSE(p, name->where, "'%s' is no struct or union, so it has no member '%s'%s", TYPE_NAME(p, record),
               name->text, record->kind == TYPE_POINTER ? "; use '->'" : "");
    tw_parse_require_complete(p, record, name->where);
    const c_member *member = *tw_parse_map(p, record->record, (uintptr_t)name->text);
    if (!member)
        REFUSE(p, name->where, "'%s' has no member '%s'", TYPE_NAME(p, record), name->text);
    return member;
}

static void parse_bit_width(parser *p, c_member *member)
{
    if (!is_integer(member->type))
        REFUSE(p, member->where, "a bit-field must have an integer type");
    int64_t most = member->type->kind == TYPE_BOOL ? 1 : 8 * tw_type_size(member->type);
    tw_location where = p->token->where;
    int64_t width = tw_parse_number(p, "the width of a bit-field");
    if (width < (member->name != NULL) || width > most)
        REFUSE(p, where, "the width of this bit-field must be from 1 to %d", (int)most);
    member->is_bit_field = true;
    member->bit_width = (uint8_t)width;
}

static void add_member(parser *p, c_record *record, c_member member)
{
    const c_type *type = member.type, *element = tw_type_element(type);
    if (record->is_flexible)
        REFUSE(p, member.where, "nothing can follow a member that is an array of open length");
    if (tw_type_is_variably_modified(type))
        REFUSE(p, member.where, "the size of a member must be a constant");
    if (type->kind == TYPE_ARRAY && type->count == UNKNOWN_COUNT && record->kind == RECORD_STRUCT)
        record->is_flexible = true;
    else
        tw_parse_require_complete(p, type, member.where);
    if (record->kind == RECORD_UNION && tw_type_holds_pointers(type))
        REFUSE(p, member.where, "a union cannot hold a pointer");

    uint32_t depth = 1 + (type->record ? type->record->depth : type->depth);
    if (depth > SYNTAX_MAX_NESTING)
        REFUSE(p, member.where, "this type is nested too deeply: the limit is %d", SYNTAX_MAX_NESTING);
    record->depth = depth > record->depth ? depth : record->depth;
    record->holds_pointers |= tw_type_holds_pointers(type);
    record->has_const_member |= is_const(type) || (element->record && element->record->has_const_member);
    TW_PUSH(p->arena, record->members, member);
}

// member-declaration: specifiers [member {, member}] ;
// member: declarator | [declarator] : constant
static void parse_member_declaration(parser *p, c_record *record)
{
    take(p, "__extension__");
    c_specifiers specifiers = tw_parse_plain_specifiers(p, "a member");
    do {
        c_declarator d = tw_parse_declarator(p, &specifiers);
        c_member member = {.name = d.name, .where = d.where, .type = d.type};
        if (take(p, ":")) {
            parse_bit_width(p, &member);
            tw_parse_attributes(p, &d.attributes);
        }
        member.packed = d.attributes.packed;
        member.min_align = d.attributes.align;
        if (d.name || member.is_bit_field || (d.type->kind == TYPE_RECORD && !d.type->record->name))
            add_member(p, record, member);
        else if (!d.type->record)
            tw_parse_expected(p, "the name of a member");
    } while (take(p, ","));
    tw_parse_expect(p, ";");
}

// { {member-declaration | static-assertion} } attributes
static void parse_members(parser *p, c_record *record, c_attributes attributes)
{
    tw_location where = tw_parse_expect(p, "{")->where;
    while (!at(p, "}"))
        if (!take(p, ";") && !tw_parse_static_assert(p))
            parse_member_declaration(p, record);
    uint32_t pack = p->pack;
    tw_parse_advance(p);
    tw_parse_attributes(p, &attributes);
    lay_out(p, record, attributes, pack);
    if (record->size == 0)
        REFUSE(p, where, "a struct or union needs at least one member");
    for (size_t i = 0; i < record->members.count; i++)
        index_member(p, record, &record->members.items[i], &record->members.items[i]);
}

// ---- Enums ----

// The first type from `kind` on that holds the range; unsigned, unless that has negative values.
static c_type_kind enum_kind(c_type_kind kind, int64_t least, uint64_t most)
{
    for (;; kind += 2) {
        int64_t spare_bits = 64 - 8 * tw_type_size(tw_type_basic(kind));
        if (least >= 0 && most <= UINT64_MAX >> spare_bits)
            return kind + 1;
        if (kind == TYPE_LONG || (least >= INT64_MIN >> spare_bits && most <= (uint64_t)INT64_MAX >> spare_bits))
            return kind;
    }
}

// { enumerator {, enumerator} [,] } attributes
// enumerator: name [= constant]
static void parse_enumerators(parser *p, c_type *type, c_attributes attributes)
{
    TW_LIST(c_expr *) wide = {0};
    int64_t least = 0;
    uint64_t most = 0, next = 0;
    bool is_huge = false; // above INT64_MAX
    tw_parse_expect(p, "{");
    do {
        const tw_token *name = tw_parse_name(p, "the name of an enumerator");
        tw_parse_attributes(p, &(c_attributes){0});
        if (take(p, "=")) {
            const c_expr *given = tw_parse_constant(p, "the value of an enumerator");
            next = (uint64_t)tw_constant_integer(given->type, given->bits);
            is_huge = tw_type_is_unsigned(given->type) && next > INT64_MAX;
        }
        int64_t value = (int64_t)next++;
        if (value < least && !is_huge)
            least = value;
        if ((value >= 0 || is_huge) && (uint64_t)value > most)
            most = (uint64_t)value;
        bool fits = value == (int32_t)value && !is_huge;
        c_expr *constant = tw_expr_integer(p, fits ? TYPE_INT : is_huge ? TYPE_ULONG : TYPE_LONG, value, name->where);
        if (!fits)
            TW_PUSH(p->scratch, wide, constant);
        tw_parse_bind(p, name->text, (c_binding){BINDING_CONSTANT, name->where, .constant = constant});
    } while (take(p, ",") && !at(p, "}"));
    tw_parse_expect(p, "}");
    tw_parse_attributes(p, &attributes);
    type->kind = enum_kind(attributes.packed ? TYPE_SCHAR : TYPE_INT, least, most);
    for (size_t i = 0; i < wide.count; i++)
        wide.items[i]->type = type;
}

// ---- Tags ----

static c_type *declare_tag(parser *p, const tw_token *keyword, const tw_token *tag)
{
    c_type *type = TW_NEW(p->arena, c_type);
    c_record *record = type->record = TW_NEW(p->arena, c_record);
    record->kind = token_is(keyword, "enum") ? RECORD_ENUM : token_is(keyword, "union") ? RECORD_UNION : RECORD_STRUCT;
    record->align = 1;
    type->kind = record->kind == RECORD_ENUM ? TYPE_UINT : TYPE_RECORD;
    if (tag) {
        record->name = tw_arena_format(p->arena, "%s %s", keyword->text, tag->text);
        tw_parse_bind_at(p, &tw_parse_symbol(p, tag->text)->tag, (c_binding){BINDING_TYPE, tag->where, .type = type});
    }
    return type;
}

static const c_type *find_tag(parser *p, const tw_token *keyword, const tw_token *tag)
{
    c_binding **home = &tw_parse_symbol(p, tag->text)->tag;
    const c_binding *binding = at(p, "{") || at(p, ";") ? tw_parse_in_scope(p, home) : *home;
    if (!binding)
        return NULL;
    const c_record *record = binding->type->record;
    if (strncmp(record->name, keyword->text, keyword->length) != 0)
        REFUSE(p, tag->where, "'%s' is declared as '%s'", tag->text, record->name);
    if (at(p, "{") && (record->is_complete || record->is_open))
        tw_parse_refuse_again(p, record->name, tag->where, binding->where);
    return binding->type;
}

// (struct | union | enum) attributes (tag | [tag] body)
const c_type *tw_parse_tagged(parser *p)
{
    const tw_token *keyword = tw_parse_advance(p);
    c_attributes attributes = {0};
    tw_parse_attributes(p, &attributes);
    const tw_token *tag = at(p, "{") ? NULL : tw_parse_name(p, "a tag or '{'");
    const c_type *type = tag ? find_tag(p, keyword, tag) : NULL;
    c_type *fresh = NULL;
    if (!type)
        type = fresh = declare_tag(p, keyword, tag);
    c_record *record = type->record;
    if (!at(p, "{")) {
        if (record->kind == RECORD_ENUM && !record->is_complete)
            REFUSE(p, keyword->where, "'%s' is used before it is defined", record->name);
        return type;
    }
    record->is_open = true;
    if (fresh && record->kind == RECORD_ENUM)
        parse_enumerators(p, fresh, attributes);
    else
        parse_members(p, record, attributes);
    record->is_complete = true;
    return type;
}
