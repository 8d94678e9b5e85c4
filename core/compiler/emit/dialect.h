// How a language spells things. Most of a dialect is its prelude: files of C in which it defines the names that the
// printer uses. device/common.h lists those names, and defines the ones that plain C can.
//
// Only the definitions that a kernel mentions, directly or through others, are printed, each after those that it
// mentions. A definition starts in column 0, and is known by the macro, function, type or variable that it declares;
// one that is a call of a macro, `TW_DEFINE_X(name, ...)`, by the first argument. All of `#if ... #endif` is one
// definition, with the names of everything in it. The first definition of a name wins, and common.h comes last.
// Every file is printed after the definitions called TW_PROLOGUE, for pragmas.
//
// A prelude may also use TW_FAST_MATH, which is 0 or 1; TW_LANES; and the constants of abi.h.
#pragma once

#include "compiler/ir/ir.h"

typedef struct tw_printer tw_printer;

struct tw_dialect {
    // The paths of the target's prelude in tw_embedded_files, ended by NULL.
    const char *const *(*prelude)(const tw_target *target);
    // What goes before the type that a pointer into each space points to, with its blank; NULL for nothing.
    const char *qualifiers[TW_SPACE_PRIVATE + 1];
    bool has_handles;              // its memory has no addresses; see tw_code_new
    bool has_warp_reduce;          // the prelude has tw_warp_reduce_add and its kin, for 32-bit integers
    size_t max_static_shared_size; // more group memory than this is dynamic; 0 for no limit
    // Clang sends all jumps out of a scope that has variables through one switch, whose impossible paths may outlive
    // its optimiser. They keep NVIDIA's OpenCL from unrolling loops, and lead around barriers, where PoCL then takes
    // items that differ for items that agree.
    bool declares_at_top;
    // Prints, with printer.h, an instruction other than GET and SET whose value or any operand is a vector.
    void (*print_vector)(tw_printer *p, const ir_inst *inst);
};

extern const tw_dialect tw_cpu_dialect, tw_cuda_dialect, tw_opencl_dialect;
