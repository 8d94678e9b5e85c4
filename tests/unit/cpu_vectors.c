// Every vector instruction against tw_ir_eval or a plain loop, on each instruction set, lane count and compiler.
#include "cpu_rig.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>

// The rows hold every pair of edge values, then values of random size, then small ones, which take the fast paths.
enum { EDGES = 32, PAIRS = EDGES * EDGES, SMALL_FROM = PAIRS + 512, ROWS = PAIRS + 1024, MAX_CASES = 320 };

static const ir_type value_types[] = {IR_I32, IR_I64, IR_F32, IR_F64};

typedef struct vector_case vector_case;

typedef struct {
    cpu_rig rig;
    size_t inputs[IR_TYPE_COUNT][3]; // columns
} tester;

struct vector_case {
    uint64_t (*expected)(const tester *t, const vector_case *c, size_t row);
    const ir_inst *inst;
    size_t column;
    ir_cell cell;
};

static vector_case cases[MAX_CASES];
static size_t case_count;

// ---- Inputs ----

static uint64_t edge_value(ir_type type, size_t index)
{
    static const int64_t integers[EDGES / 2] = {0,
                                                1,
                                                2,
                                                7,
                                                31,
                                                32,
                                                64,
                                                255,
                                                0x1000001,
                                                INT32_MAX,
                                                0x80000081,
                                                UINT32_MAX,
                                                0xfffffffffffff,
                                                0x20000020000001,
                                                INT64_MAX,
                                                0x123456789abcdef};
    static const double reals[EDGES / 2 - 1] = {
        0,      0x1p-1074, 0x1p-149,     0.5,    1,      1.5,      2.5, 0x1p23 - 0.5,
        0x1p31, 0x1p32,    0x1p52 - 0.5, 0x1p63, 0x1p64, INFINITY, NAN};
    bool negative = index % 2;
    if (!ir_is_float(type))
        return (uint64_t)(negative ? ~integers[index / 2] : integers[index / 2]);
    uint64_t signalling_nan = cpu_rig_bits(type, INFINITY) + 1;
    uint64_t magnitude = index / 2 < TW_COUNT(reals) ? cpu_rig_bits(type, reals[index / 2]) : signalling_nan;
    return magnitude | (negative ? cpu_rig_bits(type, -0.0) : 0);
}

static uint64_t input_value(ir_type type, size_t operand, size_t row)
{
    uint64_t random = cpu_rig_random();
    if (type == IR_BOOL) // some whole vectors are on, and some off
        return row / 16 % 4 < 2 ? row / 16 % 2 : random & 1;
    if (row < PAIRS)
        return edge_value(type, (operand == 0 ? row : operand == 1 ? row / EDGES : random) % EDGES);
    int64_t value = row < SMALL_FROM ? (int64_t)random >> cpu_rig_random() % 64 : (int64_t)(random >> (34 + row % 28));
    return ir_is_float(type) ? cpu_rig_bits(type, (double)value / 8) : (uint64_t)value;
}

static void fill_inputs(tester *t)
{
    for (ir_type type = IR_BOOL; type <= IR_F64; type++) {
        for (size_t operand = 0; operand < 3; operand++) {
            size_t column = t->inputs[type][operand] = cpu_rig_column(&t->rig);
            for (size_t row = 0; row < ROWS; row++)
                cpu_rig_set(&t->rig, column, cpu_rig_cell(type), row, input_value(type, operand, row));
        }
    }
    // A multiply-add that goes wrong if it is rounded to double first.
    const double rounds_twice[] = {1 + 0x1p-12, 1 + 0x1p-12, 0x1p-60};
    for (size_t operand = 0; operand < 3; operand++)
        cpu_rig_set(&t->rig, t->inputs[IR_F32][operand], IR_CELL_F32, ROWS - 1,
                    cpu_rig_bits(IR_F32, rounds_twice[operand]));
}

static ir_inst *input(tester *t, ir_type type, size_t operand)
{
    return cpu_rig_load(&t->rig, t->inputs[type][operand], type);
}

// ---- What the instructions mean ----

static uint64_t value_at(const tester *t, const ir_inst *inst, size_t row);

static uint64_t loaded(const tester *t, const ir_inst *load, size_t row)
{
    ir_access access = load->access;
    size_t index = load->op == IR_GATHER ? value_at(t, load->args[1], row) : row;
    if (load->op == IR_LOOKUP)
        index = row - row % t->rig.setting.lanes + value_at(t, load->args[2], row);
    if (load->args[1]->type == IR_I32)
        index = (size_t)(int32_t)index;
    size_t byte = index * access.scale + (size_t)access.offset;
    uint64_t bits = cpu_rig_get(&t->rig, 0, access.cell, byte / tw_ir_cell_size(access.cell));
    uint64_t sign = access.cell == IR_CELL_I8 ? 0x80 : access.cell == IR_CELL_I16 ? 0x8000 : 0;
    return sign ? (uint32_t)((bits ^ sign) - sign) : bits;
}

static uint64_t value_at(const tester *t, const ir_inst *inst, size_t row)
{
    size_t lanes = t->rig.setting.lanes, lane = row % lanes, first = row - lane;
    ir_inst *const *x = inst->args;
    uint64_t args[3] = {0};
    switch (inst->op) {
    case IR_CONST: return inst->imm;
    case IR_UNIT_ID: return row / lanes;
    case IR_SPLAT: return value_at(t, x[0], row);
    case IR_PACK: return value_at(t, x[lane], row);
    case IR_EXTRACT: return value_at(t, x[0], first + value_at(t, x[1], row));
    case IR_INSERT: return value_at(t, x[value_at(t, x[1], row) == lane ? 2 : 0], row);
    case IR_PERMUTE: return value_at(t, x[inst->pattern[lane] / lanes], first + inst->pattern[lane] % lanes);
    case IR_VLOAD:
    case IR_LOOKUP:
    case IR_GATHER: return loaded(t, inst, row);
    case IR_MASK_BITS:
        for (size_t l = 0; l < lanes; l++)
            args[0] |= value_at(t, x[0], first + l) << l;
        return args[0];
    case IR_SELECT: return value_at(t, x[value_at(t, x[0], row) ? 1 : 2], row);
    default:
        for (size_t i = 0; i < inst->arg_count; i++)
            args[i] = value_at(t, x[i], row);
        return tw_ir_eval(inst->op, inst->type, x[0]->type, inst->imm, args);
    }
}

static uint64_t expected_value(const tester *t, const vector_case *c, size_t row)
{
    return value_at(t, c->inst, row);
}

// A scatter's indices reverse each vector.
static uint64_t expected_store(const tester *t, const vector_case *c, size_t row)
{
    row ^= c->inst->op == IR_SCATTER ? t->rig.setting.lanes - 1 : 0;
    if (c->inst->arg_count == 4 && !value_at(t, c->inst->args[3], row))
        return 0;
    return value_at(t, c->inst->args[2], row) & UINT64_MAX >> (64 - 8 * tw_ir_cell_size(c->cell));
}

// ---- Cases ----

static void add_case(vector_case c)
{
    cr_assert_lt(case_count, MAX_CASES);
    cases[case_count++] = c;
}

static void expect(tester *t, ir_inst *value)
{
    if (!value->vector)
        value = cpu_rig_emit(&t->rig, (ir_inst){.op = IR_SPLAT, .type = value->type}, 1, &value);
    add_case((vector_case){expected_value, value, cpu_rig_store(&t->rig, value), cpu_rig_cell(value->type)});
}

static bool takes(ir_op op, ir_type type)
{
    bool logical = op >= IR_AND && op <= IR_NOT, rounding = op >= IR_FMA && op <= IR_RINT;
    if (type == IR_BOOL)
        return logical || op == IR_EQ || op == IR_NE || op == IR_SELECT;
    if (ir_is_integer(type))
        return !rounding;
    return rounding || op <= IR_DIV || (op >= IR_NEG && op <= IR_MAX) || (op >= IR_EQ && op <= IR_LE) ||
           op == IR_SELECT;
}

static void add_arithmetic(tester *t)
{
    for (ir_op op = IR_ADD; op <= IR_SELECT; op++) {
        for (ir_type type = IR_BOOL; type <= IR_F64; type++) {
            if (!takes(op, type))
                continue;
            ir_inst *args[] = {input(t, op == IR_SELECT ? IR_BOOL : type, 0), input(t, type, 1), input(t, type, 2)};
            ir_inst model = {.op = op, .type = tw_ir_ops[op].flags & IR_COMPARES ? IR_BOOL : type};
            expect(t, cpu_rig_emit(&t->rig, model, (size_t)tw_ir_ops[op].operands, args));
        }
    }
}

static ir_inst *convert(tester *t, ir_op op, ir_type to, ir_type from)
{
    return tw_ir_convert(&t->rig.b, op, to, input(t, from, 0));
}

static void add_conversions(tester *t)
{
    for (ir_type integer = IR_I32; integer <= IR_I64; integer++) {
        for (ir_type real = IR_F32; real <= IR_F64; real++) {
            expect(t, convert(t, IR_ITOF, real, integer));
            expect(t, convert(t, IR_UTOF, real, integer));
            expect(t, convert(t, IR_FTOI, integer, real));
            expect(t, convert(t, IR_FTOU, integer, real));
            bool same_size = ir_is_wide(real) == ir_is_wide(integer);
            expect(t, same_size ? convert(t, IR_BITCAST, real, integer)
                                : convert(t, IR_FCONV, real == IR_F32 ? IR_F64 : IR_F32, real));
        }
    }
    expect(t, convert(t, IR_TRUNC, IR_I32, IR_I64));
    for (ir_op op = IR_SEXT; op <= IR_ZEXT; op++) {
        ir_inst *wide = convert(t, op, IR_I64, IR_I32);
        expect(t, tw_ir_binary(&t->rig.b, IR_MUL, wide, tw_ir_convert(&t->rig.b, op, IR_I64, input(t, IR_I32, 1))));
        expect(t, tw_ir_binary(&t->rig.b, IR_MUL, wide, cpu_rig_splat(&t->rig, IR_I64, 0x80000001)));
    }
}

// The printer has shorter forms for these.
static void add_uniform_operands(tester *t, ir_type type)
{
    ir_builder *b = &t->rig.b;
    ir_inst *x = input(t, type, 0);
    expect(t, tw_ir_ternary(b, IR_SELECT, input(t, IR_BOOL, 0), x, cpu_rig_splat(&t->rig, type, 0)));
    if (ir_is_integer(type)) {
        for (ir_op op = IR_SHL; op <= IR_SAR; op++)
            expect(t, tw_ir_binary(b, op, x, tw_ir_resize(b, type, tw_ir_leaf(b, IR_UNIT_ID, 0))));
        return;
    }
    const double bounds[] = {0.0, -0.0, NAN};
    for (size_t i = 0; i < TW_COUNT(bounds); i++) {
        ir_inst *bound = cpu_rig_splat(&t->rig, type, cpu_rig_bits(type, bounds[i]));
        expect(t, tw_ir_binary(b, IR_MIN, bound, x));
        expect(t, tw_ir_binary(b, IR_MAX, x, bound));
    }
}

static void add_lane_moves(tester *t, ir_type type)
{
    ir_builder *b = &t->rig.b;
    uint32_t lanes = t->rig.setting.lanes;
    ir_inst *x = input(t, type, 0), *y = input(t, type, 2), *scalars[16];
    for (uint32_t l = 0; l < lanes; l++)
        scalars[l] = tw_ir_op(b, IR_EXTRACT, type, 0, 2, (ir_inst *[]){y, tw_ir_int(b, IR_I32, l * 3 % lanes)});
    expect(t, cpu_rig_emit(&t->rig, (ir_inst){.op = IR_PACK, .type = type}, lanes, scalars));
    ir_inst *lane = tw_ir_binary_int(b, IR_AND, tw_ir_resize(b, IR_I32, tw_ir_leaf(b, IR_UNIT_ID, 0)), lanes - 1);
    ir_inst *picked = tw_ir_op(b, IR_EXTRACT, type, 0, 2, (ir_inst *[]){y, lane});
    expect(t, cpu_rig_emit(&t->rig, (ir_inst){.op = IR_INSERT, .type = type}, 3, (ir_inst *[]){x, lane, picked}));
    for (uint32_t halves = 1; halves <= 4; halves *= 2) {
        uint8_t *pattern = TW_NEW_ARRAY(t->rig.context->arena, uint8_t, 16);
        for (uint32_t l = 0; l < lanes; l++)
            pattern[l] = (uint8_t)(cpu_rig_random() & (halves * lanes / 2 - 1));
        expect(t, cpu_rig_emit(&t->rig, (ir_inst){.op = IR_PERMUTE, .type = type, .pattern = pattern}, 2,
                               (ir_inst *[]){x, y}));
    }
}

// Indices that reverse each vector, less `shift`. Where `mask` is off they lie far outside the table.
static ir_inst *reversing_indices(tester *t, ir_type type, int64_t shift, ir_inst *mask)
{
    size_t column = cpu_rig_column(&t->rig);
    for (size_t row = 0; row < ROWS; row++) {
        int64_t index =
            mask && !value_at(t, mask, row) ? INT32_MIN : (int64_t)(row ^ (t->rig.setting.lanes - 1)) - shift;
        cpu_rig_set(&t->rig, column, cpu_rig_cell(type), row, (uint64_t)index);
    }
    return cpu_rig_load(&t->rig, column, type);
}

static void add_load(tester *t, ir_op op, ir_access access, ir_inst *index, ir_inst *mask)
{
    ir_type type = tw_ir_cell_type(access.cell);
    ir_inst *value = cpu_rig_emit(&t->rig, (ir_inst){.op = op, .type = type, .access = access}, mask ? 3 : 2,
                                  (ir_inst *[]){t->rig.object, index, mask});
    expect(t, mask ? tw_ir_ternary(&t->rig.b, IR_SELECT, mask, value, input(t, type, 1)) : value);
}

static void add_store(tester *t, ir_op op, ir_cell cell, ir_inst *index, int64_t shift, ir_inst *mask)
{
    size_t column = cpu_rig_column(&t->rig);
    ir_access access = cpu_rig_access(&t->rig, column, cell);
    access.offset += (int32_t)(shift * access.scale);
    access.streaming = cell == IR_CELL_F32 || cell == IR_CELL_I64;
    ir_inst *store = cpu_rig_emit(&t->rig, (ir_inst){.op = op, .access = access}, mask ? 4 : 3,
                                  (ir_inst *[]){t->rig.object, index, input(t, tw_ir_cell_type(cell), 0), mask});
    add_case((vector_case){expected_store, store, column, cell});
}

static void add_accesses(tester *t, ir_inst *mask)
{
    enum { SHIFT = 100 }; // makes some indices negative
    ir_inst *indices[] = {reversing_indices(t, IR_I32, SHIFT, mask), reversing_indices(t, IR_I64, SHIFT, mask)};
    for (ir_cell cell = IR_CELL_I8; cell <= IR_CELL_F64; cell++) {
        ir_access access = cpu_rig_access(&t->rig, t->inputs[IR_I64][0], cell);
        add_load(t, IR_VLOAD, access, t->rig.row, mask);
        add_store(t, IR_VSTORE, cell, t->rig.row, 0, mask);
        // Between them, the cells of each size meet both types of index.
        ir_inst *index = indices[cell % 2 ^ (cell >= IR_CELL_F32)];
        add_store(t, IR_SCATTER, cell, index, SHIFT, mask);
        add_load(t, IR_GATHER, access, index, mask);
        int64_t reach = ir_lookup_span(t->rig.setting.lanes, access.scale) / access.scale;
        if (reach && !mask) {
            ir_inst *args[] = {t->rig.object, t->rig.row,
                               tw_ir_binary_int(&t->rig.b, IR_AND, input(t, IR_I32, 0), reach - 1)};
            expect(t, cpu_rig_emit(&t->rig, (ir_inst){.op = IR_LOOKUP, .type = tw_ir_cell_type(cell), .access = access},
                                   3, args));
        }
        access.scale *= 3;
        if (cell >= IR_CELL_I32 && mask)
            add_load(t, IR_GATHER, access, index, mask);
    }
}

static void check(const tester *t, const vector_case *c)
{
    ir_type type = tw_ir_cell_type(c->cell);
    for (size_t row = 0; row < ROWS; row++) {
        uint64_t got = cpu_rig_get(&t->rig, c->column, c->cell, row), expected = c->expected(t, c, row);
        if (got == expected ||
            (ir_is_float(type) && isnan(cpu_rig_real(type, got)) && isnan(cpu_rig_real(type, expected))))
            continue;
        cr_expect_fail("%s of %s giving %s, case %td, row %zu: got %" PRIx64 ", expected %" PRIx64,
                       tw_ir_ops[c->inst->op].name, tw_ir_type_name(c->inst->args[0]->type), tw_ir_cell_name(c->cell),
                       c - cases, row, got, expected);
        return;
    }
}

static void run_all(cpu_setting setting, const char *compiler)
{
    tester t;
    cpu_rig_open(&t.rig, setting, compiler, ROWS);
    fill_inputs(&t);
    add_arithmetic(&t);
    add_conversions(&t);
    for (size_t i = 0; i < TW_COUNT(value_types); i++) {
        add_uniform_operands(&t, value_types[i]);
        add_lane_moves(&t, value_types[i]);
    }
    ir_inst *mask = input(&t, IR_BOOL, 0);
    ir_inst *bits = tw_ir_op(&t.rig.b, IR_MASK_BITS, IR_I32, 0, 1, (ir_inst *[]){tw_ir_unary(&t.rig.b, IR_NOT, mask)});
    expect(&t, bits);
    expect(&t, tw_ir_binary_int(&t.rig.b, IR_EQ, bits, 0));
    add_accesses(&t, NULL);
    add_accesses(&t, mask);
    cpu_rig_run(&t.rig, 2);
    for (size_t i = 0; i < case_count; i++)
        check(&t, &cases[i]);
    cpu_rig_close(&t.rig);
}

CPU_RIG_TEST(cpu_vectors, run_all, generic, 4)
CPU_RIG_TEST(cpu_vectors, run_all, sse2, 4)
CPU_RIG_TEST(cpu_vectors, run_all, avx2, 4)
CPU_RIG_TEST(cpu_vectors, run_all, avx2, 8)
CPU_RIG_TEST(cpu_vectors, run_all, avx512, 4)
CPU_RIG_TEST(cpu_vectors, run_all, avx512, 8)
CPU_RIG_TEST(cpu_vectors, run_all, avx512, 16)
