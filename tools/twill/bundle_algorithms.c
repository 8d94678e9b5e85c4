// Finds an algorithm's kernels by rehearsing it: the reference backend passes for each target, and records a graph of
// the call at sizes that take each of its paths. So nothing here knows which kernels there are.
#include "bundle_algorithms.h"

#include "algorithms/function.h"
#include "graph.h"
#include "program.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 7 };

typedef struct {
    int64_t elements, segments;
} scale;

static const scale scales[] = {
    {100, 8},         // segments are short, and all else takes one tile
    {1000, 8},        // they get a row of items
    {4000, 8},        // some algorithms take a few tiles
    {20000, 8},       // a CPU tries a scatter on one thread
    {100000, 8},      // segments are long, and all takes many tiles
    {400000, 128},    // a top-k narrows its keys twice
    {400000, 20000},  // there are more than a tile of segments
    {400000, 100000}, // a top-k sorts all its keys
};

// X(name, roles, arguments of the call). A role is a view of `n` elements, of `h`alf as many, of `1`, of one for each
// `s`egment, of the `e`nds of segments, or of the `E`dges of n bins; or else an `O`perator or a `F`unction.
#define ALGORITHMS(X) \
    X(reduce, "1nO", v[0], v[1], op) \
    X(reduce_map, "1nFO", v[0], v[1], function, op) \
    X(argmin, "1n", v[0], v[1]) \
    X(argmax, "1n", v[0], v[1]) \
    X(reduce_segments, "sneO", v[0], v[1], v[2], op) \
    X(reduce_by_key, "hh1nnO", v[0], v[1], v[2], v[3], v[4], op) \
    X(scan_inclusive, "nnO", v[0], v[1], op) \
    X(scan_exclusive, "nnO", v[0], v[1], op) \
    X(scan_inclusive_by_key, "nnnO", v[0], v[1], v[2], op) \
    X(scan_exclusive_by_key, "nnnO", v[0], v[1], v[2], op) \
    X(sort, "n", v[0]) \
    X(sort_pairs, "nn", v[0], v[1]) \
    X(sort_by, "nnF", v[0], v[1], function) \
    X(sort_segments, "nneF", v[0], v[1], v[2], function) \
    X(argsort, "nnF", v[0], v[1], function) \
    X(top_k, "ssnF", v[0], v[1], v[2], function) \
    X(merge, "nhhF", v[0], v[1], v[2], function) \
    X(merge_pairs, "nnhhhhF", v[0], v[1], v[2], v[3], v[4], v[5], function) \
    X(lower_bound, "nnnF", v[0], v[1], v[2], function) \
    X(upper_bound, "nnnF", v[0], v[1], v[2], function) \
    X(select, "h1nF", v[0], v[1], v[2], function) \
    X(select_flagged, "h1nn", v[0], v[1], v[2], v[3]) \
    X(partition, "n1nF", v[0], v[1], v[2], function) \
    X(partition_flagged, "n1nn", v[0], v[1], v[2], v[3]) \
    X(unique, "h1n", v[0], v[1], v[2]) \
    X(run_lengths, "hh1n", v[0], v[1], v[2], v[3]) \
    X(histogram, "nn", v[0], v[1], 0, 1) \
    X(histogram_edges, "nnE", v[0], v[1], v[2]) \
    X(gather, "nnn", v[0], v[1], v[2]) \
    X(scatter, "nnn", v[0], v[1], v[2]) \
    X(sequence, "n", v[0], 0, 0)

#define DEFINE_CALL(name, roles, ...) \
    static tw_status call_##name(tw_stream *q, const tw_view *v, const tw_op *op, const tw_function *function) \
    { \
        (void)op, (void)function; \
        return tw_##name(q, __VA_ARGS__); \
    }
ALGORITHMS(DEFINE_CALL)

typedef struct {
    const char *name, *roles;
    tw_status (*call)(tw_stream *, const tw_view *, const tw_op *, const tw_function *);
} algorithm;

#define DESCRIBE(name, roles, ...) {#name, roles, call_##name},
static const algorithm algorithms[] = {ALGORITHMS(DESCRIBE)};

typedef struct {
    tw_bundle_writer *writer;
    tw_scope *scope;
    tw_program *program;       // the user's, on the accelerator that rehearses
    TW_LIST(tw_hash) subjects; // that the current target has
} rehearsal;

// ---- The words of a call ----

static void *constant_named(const char *word)
{
    static const struct {
        const char *name;
        void *handle;
    } constants[] = {{"TW_SUM", TW_SUM},         {"TW_PRODUCT", TW_PRODUCT},     {"TW_MIN", TW_MIN},
                     {"TW_MAX", TW_MAX},         {"TW_BIT_AND", TW_BIT_AND},     {"TW_BIT_OR", TW_BIT_OR},
                     {"TW_BIT_XOR", TW_BIT_XOR}, {"TW_ASCENDING", TW_ASCENDING}, {"TW_DESCENDING", TW_DESCENDING}};
    for (size_t i = 0; i < TW_COUNT(constants); i++)
        if (strcmp(constants[i].name, word) == 0)
            return constants[i].handle;
    return NULL;
}

static const tw_op *operator_named(const rehearsal *r, const char *word)
{
    const tw_helper *helper = tw_unit_helper(r->program->unit, word);
    tw_arg zero = tw_arg_int(0);
    if (helper && helper->result && tw_layout_element(helper->result).kind == TW_ELEMENT_STRUCT)
        zero = tw_arg_struct(tw_arena_alloc(r->scope->arena, helper->result->size, 1), helper->result->size,
                             helper->result->align);
    return constant_named(word) ? constant_named(word) : tw_scope_own(r->scope, tw_op_new_arg(r->program, word, zero));
}

// The fixed-width name of one of C's integer types. Any other word stays as it is.
static const char *fixed_width_name(const char *word)
{
    static const char *const names[][2] = {{"char", "int8_t"},       {"short", "int16_t"}, {"int", "int32_t"},
                                           {"unsigned", "uint32_t"}, {"long", "int64_t"},  {"size_t", "uint64_t"}};
    for (size_t i = 0; i < TW_COUNT(names); i++)
        if (strcmp(names[i][0], word) == 0)
            return names[i][1];
    return word;
}

// A scalar type's name, or SIZE/ALIGNMENT for a struct.
static tw_element type_named(const rehearsal *r, const char *word)
{
    for (tw_element_kind kind = TW_ELEMENT_BOOL; kind <= TW_ELEMENT_FLOAT; kind++)
        for (uint32_t size = 1; size <= sizeof(uint64_t); size *= 2)
            if (strcmp(tw_element_phrase((tw_element){kind, size, size}).text, fixed_width_name(word)) == 0)
                return (tw_element){kind, size, size};
    char *end;
    size_t size = strtoul(word, &end, 10), align = *end == '/' ? strtoul(end + 1, &end, 10) : 0;
    if (*end || align == 0 || align > size || size > UINT16_MAX)
        TW_REFUSE(r->scope->arena,
                  "--algorithm wants a type such as float or int32_t, or SIZE/ALIGNMENT for a struct; got '%.60s'",
                  word);
    return (tw_element){TW_ELEMENT_STRUCT, (uint32_t)align, size};
}

static tw_view view_for(const rehearsal *r, char role, const char *word, scale scale)
{
    if (strcmp(word, "TW_NONE") == 0)
        return TW_NONE;
    int64_t size = scale.elements;
    int64_t count = role == 'n'   ? size
                    : role == 'E' ? size + 1
                    : role == 'h' ? size / 2
                    : role == '1' ? 1
                                  : scale.segments + (role == 'e');
    tw_buffer *buffer = tw_scope_own(r->scope, tw_buffer_new_shaped(r->program->accel, type_named(r, word), 1, &count));
    return tw_view_of(buffer);
}

// ---- Rehearsing ----

static void add_launch(rehearsal *r, const tw_launch_work *launch)
{
    const tw_instance *instance = (const tw_instance *)launch->plan;
    for (size_t i = 0; i < r->subjects.count; i++)
        if (tw_same_hash(r->subjects.items[i], instance->subject))
            return;
    TW_PUSH(r->scope->arena, r->subjects, instance->subject);
    const tw_program *program = instance->kernel->program;
    tw_bundle_add_kernel(r->writer, program->identity, program->unit, instance->kernel->signature,
                         launch->dispatch.args);
}

static void rehearse(rehearsal *r, const algorithm *a, const char *const *words, scale scale)
{
    tw_view views[MAX_WORDS];
    const tw_op *op = NULL;
    const tw_function *function = NULL;
    for (size_t i = 0; a->roles[i]; i++) {
        if (a->roles[i] == 'O')
            op = operator_named(r, words[i]);
        else if (a->roles[i] == 'F')
            function = constant_named(words[i]) ? constant_named(words[i])
                                                : tw_scope_own(r->scope, tw_function_new(r->program, words[i]));
        else
            views[i] = view_for(r, a->roles[i], words[i], scale);
    }
    tw_stream *q = tw_accel_stream(r->program->accel);
    tw_require(r->scope, tw_graph_begin(q));
    tw_require(r->scope, a->call(q, views, op, function));
    const tw_graph *graph = tw_scope_own(r->scope, tw_graph_end(q));
    for (size_t i = 0; i < graph->steps.count; i++)
        if (graph->steps.items[i].kind == TW_WORK_LAUNCH)
            add_launch(r, &graph->steps.items[i].launch);
}

static void add_call(rehearsal *r, const char *text)
{
    tw_strings words = tw_strings_split(r->scope->arena, text, ":,");
    const algorithm *a = NULL;
    for (size_t i = 0; i < TW_COUNT(algorithms) && words.count > 0; i++)
        a = strcmp(algorithms[i].name, words.items[0]) == 0 ? &algorithms[i] : a;
    if (!a)
        TW_REFUSE(r->scope->arena, "--algorithm wants a call such as reduce:double,float,TW_SUM; got '%.60s'", text);
    if (words.count - 1 != strlen(a->roles))
        TW_REFUSE(r->scope->arena,
                  "--algorithm %s wants %zu words, one for each view, operator and function of tw_%s; got %zu", a->name,
                  strlen(a->roles), a->name, words.count - 1);
    for (size_t i = 0; i < TW_COUNT(scales); i++)
        rehearse(r, a, words.items + 1, scales[i]);
}

void tw_bundle_add_algorithms(tw_bundle_writer *writer, const tw_request *request, const char *const *options)
{
    const tw_strings *calls = &request->options[TW_OPTION_ALGORITHM];
    if (calls->count == 0)
        return;
    tw_accel *accel = tw_scope_own(writer->scope, tw_accel_open("reference"));
    tw_program *program = tw_scope_own(writer->scope, tw_program_load(accel, request->file, options));
    program->identity = writer->identity;
    tw_bundle_target *targets = writer->targets.items;
    size_t target_count = writer->targets.count;
    for (size_t t = 0; t < target_count; t++) {
        // The only GPUs that bundles have code for are CUDA's, which all make forward progress.
        accel->traits.is_gpu = targets[t].target.is_gpu;
        accel->traits.target.has_warps = targets[t].target.has_warps;
        writer->targets.items = &targets[t];
        writer->targets.count = 1;
        rehearsal r = {writer, writer->scope, program, {0}};
        for (size_t i = 0; i < calls->count; i++)
            add_call(&r, calls->items[i]);
    }
    writer->targets.items = targets;
    writer->targets.count = target_count;
}
