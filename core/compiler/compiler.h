// The compiler's interface. It knows no runtime and no driver.
//
//   source --parse--> unit --specialise--> plan --prove--> facts --emit--> code
//
// Each of unit, plan and code is freed by its own function, and must not outlive what it was made from. Functions that
// take a tw_problem return NULL or false with it set. All may be called from any thread, on shared objects too, except
// where a comment says otherwise. Results never depend on the caller's locale or floating-point mode.
#pragma once

#include "compiler/abi.h"
#include "compiler/source.h"

// ---- Units: a parsed file ----

typedef struct {
    const char *path;
    const char *text;
    size_t size;
} tw_unit_file;

typedef struct tw_unit_input tw_unit_input;

struct tw_unit_input {
    const char *name;   // a path, against whose folder "quoted" includes are found
    const char *source; // NULL reads the file `name`
    size_t source_size;
    const char *const *defines; // NAME, NAME=VALUE or NAME(A)=VALUE
    size_t define_count;
    const char *const *include_folders;
    size_t include_folder_count;
    const tw_unit_file *files; // if not NULL, these stand in for the file system
    size_t file_count;
    int level; // 0, 1 or 2
    bool fast_math;
    bool unchecked;  // drops every check, to measure what checks cost; not for users
    bool as_if_vast; // maps each grid as the largest are, so that tests reach that code quickly; not for users
    // Makes no fact of a launch's numbers, so only the checks go that are needless whatever those are. That spares a
    // long kernel a proof, which can take a millisecond, at each launch with new lengths.
    bool proves_once;
    // Optional: a file to read after this one. It sees this one's declarations but not its macros, and may write
    // __twill_type(FUNCTION, N) for the type of a function's Nth parameter, or with 0, of its result.
    const tw_unit_input *sequel;
};

typedef enum {
    TW_LAYOUT_BOOL,
    TW_LAYOUT_INT,
    TW_LAYOUT_UINT,
    TW_LAYOUT_FLOAT,
    TW_LAYOUT_STRUCT,
    TW_LAYOUT_UNION,
    TW_LAYOUT_ARRAY,
    TW_LAYOUT_VOID
} tw_layout_kind;

typedef struct tw_layout tw_layout;

typedef struct {
    const char *name; // NULL for an anonymous struct or union; unnamed bit-fields are left out
    const tw_layout *layout;
    size_t offset;
    unsigned bit_offset, bit_width; // from bit 0 of the byte at `offset`; a width of 0 is no bit-field
} tw_field;

// A type as it lies in memory.
struct tw_layout {
    tw_layout_kind kind;
    const char *name; // for messages: "float", "int32_t", "struct particle"
    size_t size, align;
    const tw_layout *element; // of an array
    size_t count;             // an array's elements, or the fields of a struct or union
    const tw_field *fields;
};

typedef struct tw_extent tw_extent;

typedef struct {
    const char *name;
    enum { TW_PARAM_SCALAR, TW_PARAM_STRUCT, TW_PARAM_POINTER, TW_PARAM_ARRAY } kind;
    const tw_layout *layout;                   // of the value, or of a view's element
    size_t offset;                             // in the argument block, of the value or of the tw_abi_view
    int rank;                                  // 1 for a pointer, 0 for a value
    const tw_extent *extents[TW_ABI_MAX_RANK]; // of an array; NULL where the source leaves one open
    bool specialized;
    bool is_const; // of a view's element
} tw_param;

typedef struct {
    const char *name;
    tw_location where;
    const tw_param *params;
    size_t param_count;
    size_t args_size; // of the argument block, a multiple of 8
    bool has_group;
} tw_signature;

// Evaluates an extent from the earlier parameters in `args`. False if it divides by zero.
bool tw_extent_value(const tw_extent *extent, const void *args, int64_t *value);
// The parameters that an extent reads, a bit for each.
uint32_t tw_extent_params(const tw_extent *extent);

enum { TW_HELPER_PARAMS = 2 };

// A function that is no kernel. A layout is NULL where the type is no scalar, struct or union, or holds a pointer.
typedef struct {
    const char *name;
    const tw_layout *result, *params[TW_HELPER_PARAMS]; // of the first few
    size_t param_count;
    bool needs_group;
} tw_helper;

typedef struct tw_unit tw_unit;

// Copies what it keeps of `input`.
tw_unit *tw_unit_new(const tw_unit_input *input, tw_problem *problem);
// Parses the same text again, with the same options, and then `sequel`. The result does not depend on `unit`.
tw_unit *tw_unit_continue(const tw_unit *unit, const tw_unit_input *sequel, tw_problem *problem);
void tw_unit_free(tw_unit *unit);
size_t tw_unit_kernel_count(const tw_unit *unit);
const tw_signature *tw_unit_kernel(const tw_unit *unit, size_t index);
// NULL if the unit defines none of that name.
const tw_helper *tw_unit_helper(const tw_unit *unit, const char *name);
// Every file that was read, Twill's own headers aside.
const tw_unit_file *tw_unit_files(const tw_unit *unit, size_t *count);

// ---- Plans: one kernel with its specialised values, for any target ----

typedef enum { TW_SITE_BOUNDS, TW_SITE_ALIGN, TW_SITE_DIVIDE, TW_SITE_ASSERT, TW_SITE_PRINT } tw_site_kind;

// A place that may fault or print.
typedef struct {
    tw_site_kind kind;
    tw_location where;
    // BOUNDS: the name of what is indexed, or NULL to name the object in the fault record. ASSERT: the condition.
    // PRINT: the format, already checked against its values. Those are sign- or zero-extended integers (a `*` too),
    // the bits of doubles. That of a %s is up to seven characters, low byte first; or all ones, if the characters and a
    // zero came before, eight to a record, at a site whose format is empty.
    const char *text;
} tw_site;

typedef enum {
    TW_SPACE_NULL,    // object 0, which a null pointer names
    TW_SPACE_ARGS,    // object 1, the argument block; read only
    TW_SPACE_GLOBAL,  // a view
    TW_SPACE_TABLE,   // constant data; read only
    TW_SPACE_SHARED,  // one for each group
    TW_SPACE_PRIVATE, // one for each item
} tw_space;

enum { TW_SHORT_VIEW = 16 << 10 };

// A piece of memory that a pointer may name.
typedef struct {
    tw_space space;
    const char *name;
    size_t size, align; // of a view, `size` is 0 and `align` is what its element 0 is known to have
    const void *data;   // of a table
    uint32_t param;     // of a view: the index of its parameter
    // Of a private object that holds pointers: the private object that holds their parts, else 0.
    uint32_t shadow;
    // Set by the passes, where facts allow:
    bool small;     // all of it lies within 2^30 elements of element 0
    bool is_short;  // a view that takes atomics, and lies within the TW_SHORT_VIEW bytes from element 0
    bool unaliased; // nothing that this launch writes through another object overlaps it, nor the reverse
} tw_object;

typedef struct ir_function ir_function;

typedef struct {
    const tw_signature *signature;
    int level;
    uint32_t group[3];                // 1, 1, 1 without TW_GROUP
    size_t shared_size, private_size; // as declared
    uint32_t reads, writes;           // views that it may read or write, a bit for each parameter
    uint32_t needs_dense;             // views that it reads as another type or by memcpy
    bool uses_double, uses_atomics64, uses_fence, prints;
    const tw_site *sites;
    size_t site_count;
    const bool *may_fault;    // by site: false where no launch can fault
    const tw_object *objects; // as fault and print records count them
    size_t object_count;
    size_t fact_words; // the length of its facts
    // Before any optimisation, for the reference backend. Its accesses may still choose their object at run time.
    const ir_function *literal;
} tw_plan_info;

typedef struct tw_plan tw_plan;

// Reads only the specialised parameters from `args`.
tw_plan *tw_plan_new(const tw_unit *unit, const tw_signature *kernel, const void *args, tw_problem *problem);
void tw_plan_free(tw_plan *plan);
const tw_plan_info *tw_plan_describe(const tw_plan *plan);

// Facts are a set of bits, each a claim about a launch: this view has unit stride, that check cannot fail. Code that
// was emitted for some facts is right for every launch whose own facts include them, so the empty set is always right.
// Allocates nothing. One thread at a time for each plan, since it remembers recent answers.
void tw_plan_prove(tw_plan *plan, const void *args, uint64_t *facts);

// Facts that well-formed launches are likely to have, for code that is compiled before any launch is known.
// Call with `index` from 0 until it returns false. The first is the most usual, and the last is the empty set.
bool tw_plan_likely_facts(const tw_plan *plan, size_t index, uint64_t *facts);

// ---- Code: one plan under some facts, for one target ----

// How a language spells things; see emit/dialect.h. Each backend supplies its own.
typedef struct tw_dialect tw_dialect;

typedef struct {
    const tw_dialect *dialect;
    char name[32]; // the instruction set: "avx2", "sm_90", "opencl"
    enum {
        TW_TARGET_LOOPS,  // a thread runs whole units, one after another: a CPU
        TW_TARGET_THREADS // a unit is a block of hardware threads: CUDA and OpenCL
    } model;
    uint32_t lanes;             // LOOPS: 32-bit lanes in a native vector: 4, 8 or 16
    uint32_t vector_registers;  // LOOPS
    uint32_t max_threads;       // THREADS: in a block
    size_t max_shared_size;     // THREADS: in a block
    size_t max_params_size;     // THREADS: of a kernel's parameters together, counting 8 for each handle
    bool is_gpu;                // THREADS: false where a driver runs the threads on a CPU
    bool has_warps;             // THREADS: 32 consecutive threads can shuffle and vote
    bool is_nvidia;             // THREADS: its code becomes PTX
    bool exits_arrive;          // THREADS: a thread that has left the kernel holds up no barrier
    bool shuns_nested_barriers; // THREADS: a group whose barriers are not all unconditional runs in one thread
    bool joins_need_barriers;   // THREADS: the driver may miscompile what follows a branch or loop with a barrier in it
    bool misjudges_negations;   // THREADS: across a barrier, it takes a negated float for the same in all items
    bool has_double, has_atomics64;
} tw_target;

// A launch covers its grid with units of `tile` items: ceil(size[d] / tile[d]) of them along each dimension.
typedef struct {
    const char *text; // a whole file, which needs no header
    size_t text_size;
    const char *entry; // the function's name in it
    int level;
    bool fast_math;
    bool vendor_defaults; // the text is hand-written, to show what the backend's compiler does without Twill's flags
    uint32_t tile[3];
    uint32_t threads;    // THREADS: in a unit. A block has one dimension, and the blocks have three
    size_t shared_size;  // THREADS: group memory that a block uses
    size_t scratch_size; // LOOPS: see tw_abi_cpu_entry
    uint64_t unit_cost;  // LOOPS: a guess at the cycles of one unit; UINT32_MAX or more if it has an open-ended loop
    // THREADS: tables too large for the text, which the backend places in device memory and passes after the block.
    const void *tables;
    size_t tables_size;
    bool args_in_memory; // THREADS: the parameters would pass max_params_size, so the block travels in device memory
    bool is_roomy;       // THREADS: its threads are few or take many items, and want registers for many loads at once
    bool by_item;        // LOOPS: it runs an item at a time, so its loops are for the C compiler to vectorise
    bool unrolls;        // LOOPS: it is short, and gains if the C compiler unrolls those loops
    bool reports;        // it may write to the status block
    const tw_plan_info *plan;
} tw_code;

// A THREADS kernel's parameters are the argument block, by value unless args_in_memory; then, in a dialect whose memory
// has no addresses, the status block if it `reports`, and a handle for each view in order; then `tables`, if
// tables_size is not 0.
// On CUDA, a launch gives as dynamic group memory whatever part of shared_size the text does not declare with a size.
// A target with no dialect gets code with only `plan`, `tile`, `level` and `reports` set.
tw_code *tw_code_new(const tw_plan *plan, const uint64_t *facts, const tw_target *target, tw_problem *problem);
void tw_code_free(tw_code *code);

// The optimised IR, as text that the caller frees.
char *tw_plan_dump(const tw_plan *plan, const uint64_t *facts, tw_problem *problem);
