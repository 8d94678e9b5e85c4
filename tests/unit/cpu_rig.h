// Builds vector IR by hand, and runs it through the printer and a C compiler. The code works on a table: each unit
// takes one vector's worth of rows, and each column holds one cell a row.
#pragma once

#include "backends/cpu/cpu.h"
#include "compiler/ir/build.h"

typedef struct {
    const char *target;
    uint32_t lanes;
} cpu_setting;

typedef struct {
    cpu_setting setting;
    size_t rows, columns; // the columns that have been handed out
    unsigned char *table;
    tw_context *context;
    ir_builder b;
    ir_inst *object, *row; // the table, and the unit's first row
} cpu_rig;

// Skips the test if the compiler, "gcc" or "clang", is missing.
void cpu_rig_open(cpu_rig *rig, cpu_setting setting, const char *compiler, size_t rows);
void cpu_rig_close(cpu_rig *rig);

// A new column, of zeros.
size_t cpu_rig_column(cpu_rig *rig);
// Cells are bits, zero-extended. A column of IR_BOOL holds IR_I32 cells.
uint64_t cpu_rig_get(const cpu_rig *rig, size_t column, ir_cell cell, size_t row);
void cpu_rig_set(cpu_rig *rig, size_t column, ir_cell cell, size_t row, uint64_t bits);
ir_cell cpu_rig_cell(ir_type type);
ir_access cpu_rig_access(const cpu_rig *rig, size_t column, ir_cell cell);

// Any instruction with a vector value, or with none.
ir_inst *cpu_rig_emit(cpu_rig *rig, ir_inst model, size_t count, ir_inst *const *args);
ir_inst *cpu_rig_splat(cpu_rig *rig, ir_type type, uint64_t bits);
ir_inst *cpu_rig_load(cpu_rig *rig, size_t column, ir_type type);
// Stores a vector in a new column, which it returns.
size_t cpu_rig_store(cpu_rig *rig, ir_inst *vector);

// Compiles the code, and runs it on every row. Where the processor lacks the target, it only compiles, and then skips.
void cpu_rig_run(cpu_rig *rig, int level);

// Seeded.
uint64_t cpu_rig_random(void);
uint64_t cpu_rig_bits(ir_type type, double value);
double cpu_rig_real(ir_type type, uint64_t bits);

// Defines a test of `function(setting, compiler)` for each setting and compiler.
#define CPU_RIG_TEST(suite, function, target, lanes) \
    Test(suite, target##_##lanes##_lanes_gcc) \
    { \
        function((cpu_setting){#target, lanes}, "gcc"); \
    } \
    Test(suite, target##_##lanes##_lanes_clang) \
    { \
        function((cpu_setting){#target, lanes}, "clang"); \
    }
