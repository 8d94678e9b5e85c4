// The one table of built-in functions, and the checking of their arguments.
//
// A shape has a letter for the result, then one for each parameter:
//   v void   b bool   h uint16_t   i int   u unsigned   l long   U unsigned long   L long long   f float   d double
//   N any number, promoted   I any integer, likewise   R float or double; a call has one type for all three
//   A a pointer to an atomic number   B likewise, to an integer   T the type that those point to
//   D a dimension   p a pointer or array   w void *   r const void *   s a string literal   . any more arguments
#include "compiler/front/parse/parser.h"

// clang-format off
static const c_builtin builtins[] = {
    {"tw_global_id",         "lD",   BUILTIN_ID,          IR_GLOBAL_ID,       0,                   false},
    {"tw_global_size",       "lD",   BUILTIN_GLOBAL_SIZE, 0,                  0,                   false},
    {"tw_len",               "lp",   BUILTIN_LEN,         0,                  0,                   false},
    {"tw_mul_high",          "III",  BUILTIN_OP,          IR_MULHI,           0,                   false},
    {"tw_rsqrt",             "RR",   BUILTIN_OP,          IR_MATH,            IR_MATH_RSQRT,       false},
    {"tw_atomic_add",        "TAT",  BUILTIN_ATOMIC,      0,                  IR_COMBINE_ADD,      false},
    {"tw_atomic_min",        "TAT",  BUILTIN_ATOMIC,      0,                  IR_COMBINE_MIN,      false},
    {"tw_atomic_max",        "TAT",  BUILTIN_ATOMIC,      0,                  IR_COMBINE_MAX,      false},
    {"tw_atomic_and",        "TBT",  BUILTIN_ATOMIC,      0,                  IR_COMBINE_AND,      false},
    {"tw_atomic_or",         "TBT",  BUILTIN_ATOMIC,      0,                  IR_COMBINE_OR,       false},
    {"tw_atomic_xor",        "TBT",  BUILTIN_ATOMIC,      0,                  IR_COMBINE_XOR,      false},
    {"tw_atomic_exchange",   "TAT",  BUILTIN_ATOMIC,      0,                  IR_COMBINE_EXCHANGE, false},
    {"tw_atomic_cas",        "TATT", BUILTIN_ATOMIC,      0,                  IR_COMBINE_CAS,      false},
    {"tw_atomic_load",       "TA",   BUILTIN_ATOMIC,      0,                  IR_COMBINE_LOAD,     false},
    {"tw_atomic_store",      "vAT",  BUILTIN_ATOMIC,      0,                  IR_COMBINE_STORE,    false},
    {"tw_fence",             "v",    BUILTIN_EFFECT,      IR_FENCE,           0,                   false},
    {"tw_local_id",          "lD",   BUILTIN_ID,          IR_LOCAL_ID,        0,                   true},
    {"tw_local_size",        "lD",   BUILTIN_LOCAL_SIZE,  0,                  0,                   true},
    {"tw_group_id",          "lD",   BUILTIN_ID,          IR_GROUP_ID,        0,                   true},
    {"tw_group_count",       "lD",   BUILTIN_GROUP_COUNT, 0,                  0,                   true},
    {"tw_barrier",           "v",    BUILTIN_EFFECT,      IR_BARRIER,         0,                   true},
    {"tw_group_sum",         "NN",   BUILTIN_REDUCE,      IR_GROUP_REDUCE,    IR_COMBINE_ADD,      true},
    {"tw_group_min",         "NN",   BUILTIN_REDUCE,      IR_GROUP_REDUCE,    IR_COMBINE_MIN,      true},
    {"tw_group_max",         "NN",   BUILTIN_REDUCE,      IR_GROUP_REDUCE,    IR_COMBINE_MAX,      true},
    {"tw_group_any",         "bb",   BUILTIN_VOTE,        IR_GROUP_REDUCE,    IR_COMBINE_OR,       true},
    {"tw_group_all",         "bb",   BUILTIN_VOTE,        IR_GROUP_REDUCE,    IR_COMBINE_AND,      true},
    {"tw_group_scan",        "NN",   BUILTIN_EFFECT,      IR_GROUP_SCAN,      0,                   true},
    {"tw_group_broadcast",   "NNi",  BUILTIN_EFFECT,      IR_GROUP_BROADCAST, 0,                   true},
    {"tw_lane",              "i",    BUILTIN_LANE,        0,                  0,                   true},
    {"tw_warp_barrier",      "v",    BUILTIN_EFFECT,      IR_WARP_BARRIER,    0,                   true},
    {"tw_warp_sum",          "NN",   BUILTIN_REDUCE,      IR_WARP_REDUCE,     IR_COMBINE_ADD,      true},
    {"tw_warp_min",          "NN",   BUILTIN_REDUCE,      IR_WARP_REDUCE,     IR_COMBINE_MIN,      true},
    {"tw_warp_max",          "NN",   BUILTIN_REDUCE,      IR_WARP_REDUCE,     IR_COMBINE_MAX,      true},
    {"tw_warp_any",          "bb",   BUILTIN_VOTE,        IR_WARP_BALLOT,     IR_COMBINE_OR,       true},
    {"tw_warp_all",          "bb",   BUILTIN_VOTE,        IR_WARP_BALLOT,     IR_COMBINE_AND,      true},
    {"tw_warp_scan",         "NN",   BUILTIN_EFFECT,      IR_WARP_SCAN,       0,                   true},
    {"tw_warp_ballot",       "ub",   BUILTIN_EFFECT,      IR_WARP_BALLOT,     0,                   true},
    {"tw_warp_shuffle",      "NNi",  BUILTIN_EFFECT,      IR_WARP_SHUFFLE,    IR_SHUFFLE_INDEX,    true},
    {"tw_warp_shuffle_up",   "NNi",  BUILTIN_EFFECT,      IR_WARP_SHUFFLE,    IR_SHUFFLE_UP,       true},
    {"tw_warp_shuffle_down", "NNi",  BUILTIN_EFFECT,      IR_WARP_SHUFFLE,    IR_SHUFFLE_DOWN,     true},
    {"tw_warp_shuffle_xor",  "NNi",  BUILTIN_EFFECT,      IR_WARP_SHUFFLE,    IR_SHUFFLE_XOR,      true},
    {"__builtin_popcount",   "iu",   BUILTIN_OP,          IR_POPCOUNT,        0,                   false},
    {"__builtin_popcountl",  "iU",   BUILTIN_OP,          IR_POPCOUNT,        0,                   false},
    {"__builtin_popcountll", "iU",   BUILTIN_OP,          IR_POPCOUNT,        0,                   false},
    {"__builtin_clz",        "iu",   BUILTIN_OP,          IR_CLZ,             0,                   false},
    {"__builtin_clzl",       "iU",   BUILTIN_OP,          IR_CLZ,             0,                   false},
    {"__builtin_clzll",      "iU",   BUILTIN_OP,          IR_CLZ,             0,                   false},
    {"__builtin_ctz",        "iu",   BUILTIN_OP,          IR_CTZ,             0,                   false},
    {"__builtin_ctzl",       "iU",   BUILTIN_OP,          IR_CTZ,             0,                   false},
    {"__builtin_ctzll",      "iU",   BUILTIN_OP,          IR_CTZ,             0,                   false},
    {"__builtin_bswap16",    "hh",   BUILTIN_BSWAP16,     0,                  0,                   false},
    {"__builtin_bswap32",    "uu",   BUILTIN_OP,          IR_BSWAP,           0,                   false},
    {"__builtin_bswap64",    "UU",   BUILTIN_OP,          IR_BSWAP,           0,                   false},
    {"__builtin_expect",     "lll",  BUILTIN_EXPECT,      0,                  0,                   false},
    // For Twill's own headers.
    {"__builtin_inff",       "f",    BUILTIN_INFINITY,    0,                  0,                   false},
    {"__twill_nanf",         "f",    BUILTIN_NAN,         0,                  0,                   false},
    {"__twill_float_bits",   "uf",   BUILTIN_OP,          IR_BITCAST,         0,                   false},
    {"__twill_double_bits",  "Ud",   BUILTIN_OP,          IR_BITCAST,         0,                   false},
    {"__twill_float_from",   "fu",   BUILTIN_OP,          IR_BITCAST,         0,                   false},
    {"__twill_double_from",  "dU",   BUILTIN_OP,          IR_BITCAST,         0,                   false},
    {"__twill_assert",       "vbs",  BUILTIN_ASSERT,      0,                  0,                   false},
};

static const c_builtin library[] = {
    {"abs",    "ii",   BUILTIN_OP,     IR_ABS, 0, false},
    {"labs",   "ll",   BUILTIN_OP,     IR_ABS, 0, false},
    {"llabs",  "LL",   BUILTIN_OP,     IR_ABS, 0, false},
    {"memcpy", "wwrU", BUILTIN_MEMCPY, 0,      0, false},
    {"memset", "wwiU", BUILTIN_MEMSET, 0,      0, false},
    {"printf", "i.",   BUILTIN_PRINTF, 0,      0, false},
};
// clang-format on

// The functions of math.h that are exact operations; the others are in IR_MATHS.
static const struct {
    const char *name;
    ir_op op;
} exact_maths[] = {{"fabs", IR_ABS},  {"fmin", IR_MIN},      {"fmax", IR_MAX},  {"fma", IR_FMA},
                   {"sqrt", IR_SQRT}, {"floor", IR_FLOOR},   {"ceil", IR_CEIL}, {"trunc", IR_FTRUNC},
                   {"rint", IR_RINT}, {"nearbyint", IR_RINT}};

static const c_builtin *find_in(const c_builtin *table, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(table[i].name, name) == 0)
            return &table[i];
    return NULL;
}

// The function `stem` for double, or for float if `name` adds an f to that; NULL for any other name.
static const c_builtin *match_math(parser *p, const char *name, const char *stem, ir_op op, ir_math math)
{
    size_t length = strlen(stem);
    if (strncmp(name, stem, length) != 0 || (name[length] && strcmp(name + length, "f") != 0))
        return NULL;
    size_t operands = (size_t)(op == IR_MATH ? tw_ir_maths[math].operands : tw_ir_ops[op].operands);
    char *shape = tw_arena_copy(p->arena, name[length] ? "ffff" : "dddd", 1 + operands);
    if (op == IR_MATH && math == IR_MATH_LDEXP)
        shape[2] = 'i';
    return tw_arena_copy(p->arena, &(c_builtin){name, shape, BUILTIN_OP, op, math, false}, sizeof(c_builtin));
}

const c_builtin *tw_parse_find_library(parser *p, const char *name)
{
    const c_builtin *found = find_in(library, TW_COUNT(library), name);
    for (size_t i = 0; !found && i < TW_COUNT(exact_maths); i++)
        found = match_math(p, name, exact_maths[i].name, exact_maths[i].op, 0);
    for (ir_math math = 0; !found && math < IR_MATH_COUNT; math++)
        if (math != IR_MATH_RSQRT)
            found = match_math(p, name, tw_ir_maths[math].name, IR_MATH, math);
    return found;
}

const c_builtin *tw_parse_find_builtin(parser *p, const char *name)
{
    static const char prefix[] = "__builtin_";
    const c_builtin *found = find_in(builtins, TW_COUNT(builtins), name);
    if (!found && strncmp(name, prefix, strlen(prefix)) == 0)
        return tw_parse_find_library(p, name + strlen(prefix));
    return found;
}

// ---- Arguments ----

typedef struct {
    parser *p;
    const c_builtin *builtin;
    const c_type *generic; // what N, I, R and T stand for
    tw_location where;
} call;

static const c_type *letter_type(const call *c, char letter)
{
    static const char letters[] = "vbhiulULfdD";
    static const c_type_kind kinds[] = {TYPE_VOID,  TYPE_BOOL,  TYPE_USHORT, TYPE_INT,    TYPE_UINT, TYPE_LONG,
                                        TYPE_ULONG, TYPE_LLONG, TYPE_FLOAT,  TYPE_DOUBLE, TYPE_LONG};
    if (letter == 'w' || letter == 'r') {
        const c_type *bytes =
            tw_type_qualify(c->p->arena, tw_type_basic(TYPE_VOID), letter == 'r' ? QUALIFIER_CONST : 0);
        return tw_parse_pointer_to(c->p, bytes, c->where);
    }
    const char *found = strchr(letters, letter);
    return found ? tw_type_basic(kinds[found - letters]) : c->generic;
}

static _Noreturn void refuse_argument(const call *c, const c_expr *argument, const char *wanted)
{
    REFUSE(c->p, argument->where, "'%s' wants %s, got '%s'", c->builtin->name, wanted, TYPE_NAME(c->p, argument->type));
}

// Checks an argument whose letter stands for several types, and settles `generic` by it.
static c_expr *infer(call *c, char letter, c_expr *argument)
{
    argument = tw_expr_promote(c->p, argument);
    const c_type *type = argument->type;
    if (letter == 'A' || letter == 'B') {
        type = type->kind == TYPE_POINTER ? type->base : tw_type_basic(TYPE_VOID);
        if (!(letter == 'A' ? is_arithmetic : is_integer)(type) || type->kind < TYPE_INT)
            refuse_argument(c, argument,
                            letter == 'A' ? "a pointer to a 32- or 64-bit integer, a float or a double"
                                          : "a pointer to a 32- or 64-bit integer");
        if (is_const(type) && c->builtin->imm != IR_COMBINE_LOAD)
            refuse_argument(c, argument, "a pointer that it may write through");
    } else if (!(letter == 'I' ? is_integer : is_arithmetic)(type)) {
        refuse_argument(c, argument, letter == 'I' ? "an integer" : "a number");
    } else if (letter == 'R' && is_integer(type)) {
        type = tw_type_basic(TYPE_DOUBLE);
    }
    c->generic = c->generic ? tw_expr_common_type(&(c_expr){.type = c->generic}, argument) : tw_type_basic(type->kind);
    return argument;
}

static c_expr *check_argument(const call *c, char letter, uint32_t index, c_expr *argument)
{
    parser *p = c->p;
    if (letter == 'A' || letter == 'B')
        return argument;
    argument = tw_expr_value(p, argument);
    if (letter == 's' || letter == 'p') {
        if (argument->type->kind != TYPE_POINTER ||
            (letter == 's' && !(argument->kind == EXPR_DECAY && argument->operands[0]->kind == EXPR_VARIABLE &&
                                argument->operands[0]->variable->is_string)))
            refuse_argument(c, argument, letter == 's' ? "a string literal" : "a pointer or an array");
        return argument;
    }
    if (letter == 'D' && !is_integer(argument->type))
        refuse_argument(c, argument, "a dimension: 0, 1 or 2");
    const char *what = tw_arena_format(p->scratch, "argument %u of '%s'", index + 1, c->builtin->name);
    argument = tw_expr_coerce(p, argument, letter_type(c, letter), what);
    if (letter == 'D' && argument->is_constant && argument->bits > 2)
        REFUSE(p, argument->where, "'%s' wants a dimension: 0, 1 or 2", c->builtin->name);
    return argument;
}

static void check_arguments(call *c, c_expr **args, uint32_t count)
{
    const char *letters = c->builtin->shape + 1;
    size_t wanted = strlen(letters);
    bool is_variadic = letters[0] == '.';
    if (is_variadic ? count < wanted : count != wanted)
        REFUSE(c->p, c->where, "'%s' takes %s%zu argument%s, but is given %u", c->builtin->name,
               is_variadic ? "at least " : "", wanted, wanted == 1 ? "" : "s", count);
    if (is_variadic) {
        tw_parse_check_format(c->p, args, count);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        if (strchr("NIRAB", letters[i]))
            args[i] = infer(c, letters[i], args[i]);
    for (uint32_t i = 0; i < count; i++)
        args[i] = check_argument(c, letters[i], i, args[i]);
}

// ---- Calls ----

static c_expr *operation(const call *c, const c_type *result, c_expr **args, uint32_t count)
{
    ir_op op = c->builtin->op;
    c_expr *e = tw_expr_new(c->p, EXPR_OP, op == IR_BITCAST ? result : args[0]->type, c->where, count, args);
    e->op = op == IR_MULHI && tw_type_is_unsigned(result) ? IR_UMULHI : op;
    e->imm = c->builtin->imm;
    return tw_expr_convert(c->p, tw_expr_fold(e), result);
}

static c_expr *swap_two_bytes(const call *c, c_expr *value)
{
    value = tw_expr_convert(c->p, value, tw_type_basic(TYPE_UINT));
    value = tw_expr_op(c->p, IR_BSWAP, value->type, c->where, 1, &value);
    value = tw_expr_binary(c->p, ">>", value, tw_expr_integer(c->p, TYPE_INT, 16, c->where), c->where);
    return tw_expr_convert(c->p, value, tw_type_basic(TYPE_USHORT));
}

c_expr *tw_expr_builtin(parser *p, const c_builtin *builtin, tw_location where, c_expr **args, uint32_t count)
{
    if (builtin->needs_group)
        tw_parse_note_group_use(p, builtin->name, where);
    const c_type *first = count ? args[0]->type : NULL;
    if (builtin->kind == BUILTIN_LEN && count == 1 && first && first->kind == TYPE_ARRAY && tw_type_is_complete(first))
        return tw_expr_count(p, first, where);

    call c = {p, builtin, NULL, where};
    check_arguments(&c, args, count);
    const c_type *result = letter_type(&c, builtin->shape[0]);
    switch (builtin->kind) {
    case BUILTIN_OP: return operation(&c, result, args, count);
    case BUILTIN_BSWAP16: return swap_two_bytes(&c, args[0]);
    case BUILTIN_EXPECT: return args[0];
    case BUILTIN_INFINITY: return tw_expr_constant(p, result, 0x7f800000, where);
    case BUILTIN_NAN: return tw_expr_constant(p, result, 0x7fc00000, where);
    default: break;
    }
    c_expr *e = tw_expr_new(p, EXPR_BUILTIN, result, where, count, args);
    e->builtin = builtin;
    return e;
}
