// See cpu_rig.h.
#include "cpu_rig.h"

#include "backends/common/programs.h"
#include "backends/cpu/system.h"
#include "compiler/emit/emit.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 400, WIDEST_CELL = 8 };

typedef struct {
    tw_abi_header header;
    uint64_t table[4]; // a tw_abi_view
} arguments;

static const tw_param table_param = {
    .name = "table", .kind = TW_PARAM_POINTER, .offset = offsetof(arguments, table), .rank = 1};
static const tw_signature signature = {
    .name = "rig", .params = &table_param, .param_count = 1, .args_size = sizeof(arguments)};

static bool runs_here(const char *target)
{
    tw_target best;
    cr_assert_eq(tw_cpu_target_here(&best), TW_OK);
    return tw_cpu_target_rank(target) <= tw_cpu_target_rank(best.name);
}

void cpu_rig_open(cpu_rig *rig, cpu_setting setting, const char *compiler, size_t rows)
{
    char path[PATH_MAX];
    if (!tw_find_program(compiler, path))
        cr_skip_test("there is no %s", compiler);
    if (!runs_here("sse2") && strcmp(setting.target, "generic") != 0)
        cr_skip_test("this is no x86-64 processor");
    setenv("TWILL_CC", compiler, 1);
    static tw_problem problem;
    *rig = (cpu_rig){.setting = setting, .rows = rows, .context = tw_context_new(&problem)};
    rig->table = aligned_alloc(64, MAX_COLUMNS * rows * WIDEST_CELL);
    cr_assert(rig->context && rig->table);
    ir_function *function = tw_ir_function_new(rig->context, &signature);
    function->kernel.lanes = setting.lanes;
    rig->b = tw_ir_builder(function, IR_FOLD_CONSTANTS);
    uint32_t object = tw_ir_add_object(function, (tw_object){.space = TW_SPACE_GLOBAL, .name = "table", .align = 8});
    rig->object = tw_ir_int(&rig->b, IR_OBJ, object);
    rig->row = tw_ir_binary_int(&rig->b, IR_MUL, tw_ir_leaf(&rig->b, IR_UNIT_ID, 0), setting.lanes);
}

void cpu_rig_close(cpu_rig *rig)
{
    tw_context_free(rig->context);
    free(rig->table);
}

static unsigned char *cell_at(const cpu_rig *rig, size_t column, ir_cell cell, size_t row)
{
    return rig->table + column * rig->rows * WIDEST_CELL + row * tw_ir_cell_size(cell);
}

size_t cpu_rig_column(cpu_rig *rig)
{
    cr_assert_lt(rig->columns, MAX_COLUMNS);
    memset(cell_at(rig, rig->columns, IR_CELL_U8, 0), 0, rig->rows * WIDEST_CELL);
    return rig->columns++;
}

uint64_t cpu_rig_get(const cpu_rig *rig, size_t column, ir_cell cell, size_t row)
{
    uint64_t bits = 0;
    memcpy(&bits, cell_at(rig, column, cell, row), tw_ir_cell_size(cell));
    return bits;
}

void cpu_rig_set(cpu_rig *rig, size_t column, ir_cell cell, size_t row, uint64_t bits)
{
    memcpy(cell_at(rig, column, cell, row), &bits, tw_ir_cell_size(cell));
}

ir_cell cpu_rig_cell(ir_type type)
{
    return type == IR_BOOL ? IR_CELL_I32 : tw_ir_type_cell(type);
}

ir_access cpu_rig_access(const cpu_rig *rig, size_t column, ir_cell cell)
{
    return (ir_access){
        .cell = cell, .scale = tw_ir_cell_size(cell), .offset = (int32_t)(cell_at(rig, column, cell, 0) - rig->table)};
}

ir_inst *cpu_rig_emit(cpu_rig *rig, ir_inst model, size_t count, ir_inst *const *args)
{
    model.vector = model.type != IR_VOID;
    model.arg_count = (uint16_t)count;
    model.args = (ir_inst **)args;
    return tw_ir_emit(&rig->b, &model);
}

ir_inst *cpu_rig_splat(cpu_rig *rig, ir_type type, uint64_t bits)
{
    return cpu_rig_emit(rig, (ir_inst){.op = IR_SPLAT, .type = type}, 1,
                        (ir_inst *[]){tw_ir_const(&rig->b, type, bits)});
}

ir_inst *cpu_rig_load(cpu_rig *rig, size_t column, ir_type type)
{
    ir_cell cell = cpu_rig_cell(type);
    ir_inst model = {.op = IR_VLOAD, .type = tw_ir_cell_type(cell), .access = cpu_rig_access(rig, column, cell)};
    ir_inst *cells = cpu_rig_emit(rig, model, 2, (ir_inst *[]){rig->object, rig->row});
    return type == IR_BOOL ? tw_ir_binary(&rig->b, IR_NE, cells, cpu_rig_splat(rig, IR_I32, 0)) : cells;
}

size_t cpu_rig_store(cpu_rig *rig, ir_inst *vector)
{
    if (vector->type == IR_BOOL)
        vector =
            tw_ir_ternary(&rig->b, IR_SELECT, vector, cpu_rig_splat(rig, IR_I32, 1), cpu_rig_splat(rig, IR_I32, 0));
    size_t column = cpu_rig_column(rig);
    ir_inst model = {.op = IR_VSTORE, .access = cpu_rig_access(rig, column, cpu_rig_cell(vector->type))};
    cpu_rig_emit(rig, model, 3, (ir_inst *[]){rig->object, rig->row, vector});
    return column;
}

void cpu_rig_run(cpu_rig *rig, int level)
{
    tw_target target;
    tw_code code = {.level = level};
    tw_blob binary;
    cr_assert_eq(tw_cpu_target_named(rig->setting.target, &target), TW_OK);
    tw_emit(rig->context, rig->b.function, &target, &code);
    cr_assert_eq(tw_cpu_compile(NULL, &target, &code, &binary), TW_OK, "%s", tw_last_error()->message);
    if (!runs_here(target.name)) {
        free(binary.data);
        cpu_rig_close(rig);
        cr_skip_test("compiled, but this processor cannot run %s", target.name);
    }
    tw_module *module;
    cr_assert_eq(tw_cpu_module_load(NULL, &code, &binary, &module), TW_OK, "%s", tw_last_error()->message);
    arguments args = {.table = {(uintptr_t)rig->table}};
    for (int64_t unit = 0; unit < (int64_t)(rig->rows / rig->setting.lanes); unit++)
        ((tw_cpu_module *)module)->entry(&args, NULL, unit, unit + 1, 0, 0);
    tw_cpu_module_free(NULL, module);
    free(binary.data);
}

uint64_t cpu_rig_random(void)
{
    static unsigned short state[3] = {1, 2, 3};
    uint64_t high = (uint32_t)jrand48(state);
    return high << 32 | (uint32_t)jrand48(state);
}

uint64_t cpu_rig_bits(ir_type type, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return type == IR_F64 ? bits : tw_ir_eval(IR_FCONV, IR_F32, IR_F64, 0, (uint64_t[3]){bits});
}

double cpu_rig_real(ir_type type, uint64_t bits)
{
    bits = type == IR_F64 ? bits : tw_ir_eval(IR_FCONV, IR_F64, IR_F32, 0, (uint64_t[3]){bits});
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
