// Labels, cases and gotos. A goto goes forward to a label in a block around it, so it is a break out of a stretch of
// that block.
#include "compiler/front/parse/parser.h"

struct c_label {
    const tw_token *name; // where it is first mentioned
    c_stmt *stmt;
    const tw_token *first_goto;
    bool is_defined;
};

static c_label *find_label(parser *p, const tw_token *name)
{
    void **slot = tw_parse_map(p, p->function, (uintptr_t)name->text);
    if (!*slot) {
        c_label *label = *slot = TW_NEW(p->scratch, c_label);
        *label = (c_label){.name = name, .stmt = tw_stmt_new(p, STMT_LABEL, name)};
        TW_PUSH(p->scratch, p->labels, label);
    }
    return *slot;
}

// goto name ;
c_stmt *tw_parse_goto(parser *p)
{
    c_stmt *s = tw_stmt_new(p, STMT_BREAK, tw_parse_advance(p));
    c_label *label = find_label(p, tw_parse_name(p, "a label"));
    if (label->is_defined)
        REFUSE(p, s->where, "this goto jumps backward to '%s', which kernels cannot do; use a loop", label->name->text);
    if (!label->first_goto)
        label->first_goto = s->start;
    s->target = label->stmt;
    label->stmt->is_reached = true;
    tw_parse_expect(p, ";");
    return s;
}

// name : attributes
static c_stmt *parse_named_label(parser *p, const c_stmt *block)
{
    const tw_token *name = tw_parse_advance(p);
    c_label *label = find_label(p, name);
    if (label->is_defined)
        tw_parse_refuse_again(p, name->text, name->where, label->stmt->where);
    // The block is still open, so a goto that came after its start is inside it.
    if (label->first_goto && label->first_goto < block->start)
        REFUSE(p, label->first_goto->where,
               "this goto jumps into a nested block; '%s' must be in the goto's own block or in one around it",
               name->text);
    label->is_defined = true;
    label->stmt->where = name->where;
    label->stmt->start = name;
    return label->stmt;
}

// case constant : | default :
static c_stmt *parse_case(parser *p, const c_stmt *block)
{
    c_stmt *s = tw_stmt_new(p, STMT_CASE, tw_parse_advance(p));
    const c_stmt *selection = p->selection;
    if (!selection)
        REFUSE(p, s->where, "'%s' is not in a switch", s->start->text);
    if (block != selection->body)
        REFUSE(p, s->where, "this '%s' is inside a nested statement; it must stand directly in its switch",
               s->start->text);
    if (token_is(s->start, "case"))
        s->value = tw_expr_convert(p, tw_parse_constant(p, "the value of a case"), selection->value->type);
    void **slot = s->value ? tw_parse_map(p, selection, s->value->bits) : tw_parse_map(p, block, 0);
    const c_stmt *earlier = *slot;
    if (earlier)
        REFUSE(p, s->where, "this switch already has this %s, at line %u", s->start->text, earlier->where.line);
    return *slot = s;
}

bool tw_parse_label(parser *p, c_stmt *block)
{
    bool is_case = at(p, "case") || at(p, "default");
    if (!is_case && !(tw_parse_is_identifier(p, p->token) && token_is(tw_parse_peek(p), ":")))
        return false;
    c_stmt *s = is_case ? parse_case(p, block) : parse_named_label(p, block);
    tw_parse_expect(p, ":");
    TW_PUSH(p->arena, block->children, s);
    return true;
}

// The last of a block's first `count` children that starts no later than `token`.
static size_t child_around(const c_stmt *block, size_t count, const tw_token *token)
{
    size_t low = 0;
    while (count - low > 1) {
        size_t middle = low + (count - low) / 2;
        *(block->children.items[middle]->start <= token ? &low : &count) = middle;
    }
    return low;
}

static void skip_declarations(parser *p, const c_stmt *block, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++) {
        c_variable *variable = block->children.items[i]->variable;
        if (!variable)
            continue;
        if (tw_type_is_variably_modified(variable->type))
            REFUSE(p, variable->where, "a goto or case jumps past '%s', whose size is no constant; put it in braces",
                   variable->name);
        variable->is_skipped = true;
    }
}

void tw_parse_finish_block(parser *p, c_stmt *block)
{
    typedef struct {
        size_t start, end;
    } stretch;
    TW_LIST(stretch) outermost = {0};
    size_t last_entry = 0;
    for (size_t end = 0; end < block->children.count; end++) {
        c_stmt *label = block->children.items[end];
        label->is_reached &= end > 0; // or else its goto is in something that is never evaluated
        if (label->kind == STMT_CASE || label->is_reached)
            last_entry = end;
        if (!label->is_reached)
            continue;
        // A stretch that starts inside an earlier one grows to hold it.
        size_t start = child_around(block, end, find_label(p, label->start)->first_goto);
        for (; outermost.count && outermost.items[outermost.count - 1].end > start; outermost.count--)
            if (outermost.items[outermost.count - 1].start < start)
                start = outermost.items[outermost.count - 1].start;
        TW_PUSH(p->scratch, outermost, (stretch){start, end});
        label->inner = block->children.items[start]->opens;
        block->children.items[start]->opens = label;
    }
    if (p->selection && p->selection->body == block)
        skip_declarations(p, block, 0, last_entry);
    for (size_t i = 0; i < outermost.count; i++)
        skip_declarations(p, block, outermost.items[i].start, outermost.items[i].end);
}

void tw_parse_finish_labels(parser *p)
{
    for (size_t i = 0; i < p->labels.count; i++)
        if (!p->labels.items[i]->is_defined)
            REFUSE(p, p->labels.items[i]->name->where, "there is no label '%s'", p->labels.items[i]->name->text);
    p->labels.count = 0;
}
