// Evaluates the expression of an #if, in 64-bit arithmetic that wraps.
#include "compiler/front/preprocess/preprocessor.h"

typedef struct {
    uint64_t bits;
    bool is_unsigned;
} number;

typedef struct {
    preprocessor *pp;
    pp_token token;
    size_t unused_depth; // of operands whose value is not needed, where dividing by zero is no error
} evaluator;

static void advance(evaluator *e)
{
    e->token = tw_pp_read(e->pp);
}

static bool accept(evaluator *e, const char *text)
{
    bool found = pp_is(&e->token, text);
    if (found)
        advance(e);
    return found;
}

static void expect(evaluator *e, const char *text)
{
    if (!accept(e, text))
        tw_raise_at(e->pp->context, e->token.where, "expected '%s' in #if", text);
}

static number truth(bool holds)
{
    return (number){.bits = holds};
}

// defined: "defined" (name | "(" name ")")
static number read_defined(evaluator *e)
{
    pp_token name = tw_pp_read_unexpanded(e->pp);
    bool enclosed = pp_is(&name, "(");
    if (enclosed)
        name = tw_pp_read_unexpanded(e->pp);
    if (name.kind != TOKEN_NAME)
        tw_raise_at(e->pp->context, name.where, "'defined' needs a macro name");
    advance(e);
    if (enclosed)
        expect(e, ")");
    return truth(name.symbol->macro != NULL);
}

// has-include: "__has_include" "(" header ")"
static number read_has_include(evaluator *e)
{
    advance(e);
    if (!pp_is(&e->token, "("))
        tw_raise_at(e->pp->context, e->token.where, "expected '(' after __has_include");
    pp_header header = tw_pp_read_header(e->pp);
    advance(e);
    expect(e, ")");
    return truth(!e->unused_depth && tw_pp_has_include(e->pp, header));
}

// primary: defined | has-include | name | number | character
static number read_primary(evaluator *e)
{
    tw_token token = pp_export(&e->token);
    if (pp_is(&e->token, "defined"))
        return read_defined(e);
    if (pp_is(&e->token, "__has_include"))
        return read_has_include(e);
    advance(e);
    if (token.kind == TOKEN_NAME && pp_is(&e->token, "("))
        tw_raise_at(e->pp->context, token.where, "'%s' is not a macro, so #if cannot call it", token.text);
    if (token.kind == TOKEN_NAME)
        return truth(false);
    if (token.kind != TOKEN_NUMBER && token.kind != TOKEN_CHARACTER)
        tw_raise_at(e->pp->context, token.where, "expected a value in #if");
    tw_pp_spend(e->pp, token.length, token.where);
    tw_literal literal = tw_literal_value(e->pp->context, &token);
    if (literal.kind != LITERAL_INTEGER)
        tw_raise_at(e->pp->context, token.where, "#if takes only integers, not %s", token.text);
    // Every type is 64 bits wide here, so a number such as 0xFFFFFFFF is signed.
    bool fits_signed = token.kind == TOKEN_NUMBER && literal.bits <= INT64_MAX && !strpbrk(token.text, "uU");
    return (number){literal.bits, literal.is_unsigned && !fits_signed};
}

static number read_expression(evaluator *e);

// unary: ("+" | "-" | "~" | "!") unary | "(" expression ")" | primary
static number read_unary(evaluator *e)
{
    char symbol = e->token.symbol->text[0];
    if (e->token.symbol->length != 1 || !strchr("+-~!(", symbol))
        return read_primary(e);
    tw_pp_descend(e->pp, e->token.where);
    advance(e);
    number value = symbol == '(' ? read_expression(e) : read_unary(e);
    tw_pp_ascend(e->pp);
    switch (symbol) {
    case '(': expect(e, ")"); break;
    case '-': value.bits = -value.bits; break;
    case '~': value.bits = ~value.bits; break;
    case '!': return truth(!value.bits);
    default: break;
    }
    return value;
}

typedef enum {
    OR,
    AND,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    EQUAL,
    UNEQUAL,
    LESS,
    GREATER,
    AT_MOST,
    AT_LEAST,
    LEFT,
    RIGHT,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    NO_OPERATOR
} binary_operator;

static const struct {
    const char *text;
    int precedence;
} operators[NO_OPERATOR + 1] = {
    [OR] = {"||", 1},       [AND] = {"&&", 2},     [BIT_OR] = {"|", 3},     [BIT_XOR] = {"^", 4}, [BIT_AND] = {"&", 5},
    [EQUAL] = {"==", 6},    [UNEQUAL] = {"!=", 6}, [LESS] = {"<", 7},       [GREATER] = {">", 7}, [AT_MOST] = {"<=", 7},
    [AT_LEAST] = {">=", 7}, [LEFT] = {"<<", 8},    [RIGHT] = {">>", 8},     [ADD] = {"+", 9},     [SUBTRACT] = {"-", 9},
    [MULTIPLY] = {"*", 10}, [DIVIDE] = {"/", 10},  [REMAINDER] = {"%", 10},
};

static binary_operator find_operator(const pp_token *token)
{
    binary_operator op = 0;
    while (op < NO_OPERATOR && !pp_is(token, operators[op].text))
        op++;
    return op;
}

static uint64_t quotient(uint64_t a, uint64_t b, bool is_unsigned)
{
    if (!b)
        return 0;
    if (is_unsigned)
        return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

// As in the host's preprocessor, which shares headers with this one: a count that is too large shifts all out.
static number shift(number value, number count, bool leftward)
{
    if (!count.is_unsigned && (int64_t)count.bits < 0) {
        leftward = !leftward;
        count.bits = -count.bits;
    }
    uint64_t sign = !leftward && !value.is_unsigned && (int64_t)value.bits < 0 ? UINT64_MAX : 0;
    if (count.bits >= 64)
        value.bits = sign;
    else
        value.bits = leftward ? value.bits << count.bits : ((value.bits ^ sign) >> count.bits) ^ sign;
    return value;
}

static number apply(binary_operator op, number left, number right)
{
    uint64_t a = left.bits, b = right.bits;
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    bool less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    switch (op) {
    case OR: return truth(a || b);
    case AND: return truth(a && b);
    case BIT_OR: return (number){a | b, is_unsigned};
    case BIT_XOR: return (number){a ^ b, is_unsigned};
    case BIT_AND: return (number){a & b, is_unsigned};
    case EQUAL: return truth(a == b);
    case UNEQUAL: return truth(a != b);
    case LESS: return truth(less);
    case GREATER: return truth(!less && a != b);
    case AT_MOST: return truth(less || a == b);
    case AT_LEAST: return truth(!less);
    case LEFT:
    case RIGHT: return shift(left, right, op == LEFT);
    case ADD: return (number){a + b, is_unsigned};
    case SUBTRACT: return (number){a - b, is_unsigned};
    case MULTIPLY: return (number){a * b, is_unsigned};
    case DIVIDE: return (number){quotient(a, b, is_unsigned), is_unsigned};
    default: return (number){a - quotient(a, b, is_unsigned) * b, is_unsigned};
    }
}

// binary: unary {operator binary}, of operators that bind more tightly than `precedence`
static number read_binary(evaluator *e, int precedence)
{
    number left = read_unary(e);
    for (binary_operator op; operators[op = find_operator(&e->token)].precedence > precedence;) {
        tw_location where = e->token.where;
        advance(e);
        bool is_unused = (op == OR && left.bits) || (op == AND && !left.bits);
        e->unused_depth += is_unused;
        tw_pp_descend(e->pp, where);
        number right = read_binary(e, operators[op].precedence);
        tw_pp_ascend(e->pp);
        e->unused_depth -= is_unused;
        if ((op == DIVIDE || op == REMAINDER) && !right.bits && !e->unused_depth)
            tw_raise_at(e->pp->context, where, "division by zero in #if");
        left = apply(op, left, right);
    }
    return left;
}

static number read_arm(evaluator *e, number (*read)(evaluator *), bool is_chosen)
{
    tw_pp_descend(e->pp, e->token.where);
    e->unused_depth += !is_chosen;
    number value = read(e);
    e->unused_depth -= !is_chosen;
    tw_pp_ascend(e->pp);
    return value;
}

// conditional: binary ["?" expression ":" conditional]
static number read_conditional(evaluator *e)
{
    number test = read_binary(e, 0);
    if (!accept(e, "?"))
        return test;
    number yes = read_arm(e, read_expression, test.bits != 0);
    expect(e, ":");
    number no = read_arm(e, read_conditional, !test.bits);
    return (number){test.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
}

// expression: conditional {"," conditional}
static number read_expression(evaluator *e)
{
    number value = read_conditional(e);
    while (accept(e, ","))
        value = read_conditional(e);
    return value;
}

bool tw_pp_condition(preprocessor *pp)
{
    evaluator e = {.pp = pp};
    advance(&e);
    number value = read_expression(&e);
    if (e.token.kind != TOKEN_END)
        tw_raise_at(pp->context, e.token.where, "expected an operator before '%s' in #if", e.token.symbol->text);
    return value.bits != 0;
}
