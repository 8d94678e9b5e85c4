// The facts of a launch: those of layout.h, and then a bit for each claim about an instruction that arguments decide.
//
// Each new set of facts costs a compilation, so they are chosen to be steady. A made-up launch, with a modest grid,
// sizes to match and long views, shows which claims are likely. Only those become facts, and any check. A claim about
// code that a launch cannot reach is true, and is reported just when it is likely.
#include "compiler/passes/proof/claims.h"
#include "compiler/passes/proof/interval.h"
#include "compiler/passes/proof/layout.h"

#include <string.h>

enum { REMEMBERED = 8, LIKELY_SIZE = 64, MOST_PER_ITEM = 64, LIKELY_LENGTH = 1 << 28 };

typedef struct {
    uint32_t id;
    uint8_t claim;
    bool is_likely, is_guard;
} range_fact;

struct tw_prover {
    const ir_function *function;
    tw_layout_facts *layout; // NULL at level 0
    size_t layout_words, range_words;
    TW_LIST(range_fact) facts;
    tw_ranges *ranges;

    // Recent answers. Each is the words of the argument block that matter, and then the range facts.
    TW_LIST(uint32_t) key_words;
    uint64_t *answers;
    size_t answer_count;
};

// ---- Choosing the facts ----

enum { FROM_IDS = 1, FROM_ARGUMENTS = 2, FROM_ELSEWHERE = 4, STEERS = 8 };

static uint8_t origin_of(const uint8_t *origins, const ir_inst *value)
{
    if (value->region)
        return origins[value->id] & (STEERS - 1);
    return value->op == IR_CONST ? 0 : value->op == IR_ARG ? FROM_ARGUMENTS : FROM_IDS;
}

static void mark_steering(uint8_t *origins, const ir_inst *condition, int depth)
{
    origins[condition->id] |= STEERS;
    bool is_logic = condition->op == IR_AND || condition->op == IR_OR || condition->op == IR_NOT;
    for (unsigned i = 0; is_logic && depth > 0 && i < condition->arg_count; i++)
        mark_steering(origins, condition->args[i], depth - 1);
}

// By id: what a value is computed from, and whether an IF or a SELECT depends on it.
static uint8_t *find_origins(tw_arena *arena, const ir_function *function)
{
    enum { CONDITION_DEPTH = 8 };
    uint8_t *origins = TW_NEW_ARRAY(arena, uint8_t, function->inst_count);
    IR_WALK(inst, &function->body) {
        origins[inst->id] = ir_is(inst, IR_PURE) ? 0 : FROM_ELSEWHERE;
        for (unsigned i = 0; ir_is(inst, IR_PURE) && i < inst->arg_count; i++)
            origins[inst->id] |= origin_of(origins, inst->args[i]);
        if (inst->op == IR_IF || inst->op == IR_SELECT)
            mark_steering(origins, inst->args[0], CONDITION_DEPTH);
    }
    return origins;
}

// Of claims of truth, only checks and guards of the grid's edge are worth a variant.
static uint8_t worthwhile_claims(const ir_inst *inst, uint8_t origin, int level)
{
    uint8_t useful = tw_claims_useful(inst, level);
    if (inst->op == IR_CHECK)
        return useful;
    if (!(origin & (FROM_IDS | FROM_ELSEWHERE)) || inst->op == IR_IF || inst->op == IR_SELECT || inst->op == IR_AND)
        return 0;
    bool orders = inst->op != IR_EQ && inst->op != IR_NE && (inst->type != IR_BOOL || (origin & STEERS));
    bool is_guard = orders && (origin & FROM_IDS) && (origin & FROM_ARGUMENTS);
    return is_guard ? useful : (uint8_t)(useful & ~TW_CLAIMS_OF_TRUTH);
}

static int64_t likely_size(const uint32_t group[3])
{
    int64_t size = LIKELY_SIZE;
    while (size % group[0] || size % group[1] || size % group[2])
        size += LIKELY_SIZE;
    return size;
}

// Each argument is `per_item` times the grid's size.
static void *likely_arguments(tw_arena *arena, const ir_function *function, const tw_ranges *ranges, int64_t per_item)
{
    const tw_signature *signature = function->kernel.signature;
    char *args = tw_arena_alloc(arena, 1, signature->args_size);
    int64_t size = likely_size(function->kernel.group);
    size_t count;
    const ir_inst *const *arguments = tw_ranges_arguments(ranges, &count);
    for (size_t i = 0; i < count; i++) {
        int64_t most = tw_interval_of_cell(arguments[i]->access.cell).high,
                value = size * per_item < most ? size * per_item : most;
        memcpy(args + arguments[i]->imm, &value, tw_ir_cell_size(arguments[i]->access.cell));
    }
    for (int d = 0; d < 3; d++)
        ((tw_abi_header *)args)->size[d] = size;
    for (size_t i = 0; i < signature->param_count; i++) {
        const tw_param *param = &signature->params[i];
        for (int d = 0; d < param->rank; d++) {
            tw_abi_view *view = (tw_abi_view *)(args + param->offset);
            view->address = (uint64_t)(i + 1) << TW_ABI_ADDRESS_SHIFT;
            view->dims[d].length = LIKELY_LENGTH;
            view->dims[d].stride = param->layout->align ? (int64_t)(param->layout->size / param->layout->align) : 1;
        }
    }
    return args;
}

// Returns the claims that have become facts.
static uint8_t *choose_facts(tw_arena *lasting, tw_prover *prover, int level)
{
    const ir_function *function = prover->function;
    tw_arena *arena = tw_arena_new(tw_arena_context(lasting));
    const uint8_t *origins = find_origins(arena, function);
    uint8_t *wanted = TW_NEW_ARRAY(lasting, uint8_t, function->inst_count);
    IR_WALK(inst, &function->body)
        wanted[inst->id] = worthwhile_claims(inst, origins[inst->id], level);
    tw_ranges *ranges = tw_ranges_new(arena, function, wanted);
    // An item that takes several elements has guards that hold only where the sizes exceed the grid.
    const uint8_t *possible = tw_arena_copy(
        arena, tw_ranges_guess(ranges, likely_arguments(arena, function, ranges, MOST_PER_ITEM)), function->inst_count);
    const uint8_t *likely = tw_ranges_guess(ranges, likely_arguments(arena, function, ranges, 1));
    IR_WALK(inst, &function->body) {
        if (inst->op != IR_CHECK)
            wanted[inst->id] &= likely[inst->id] | (possible[inst->id] & TW_CLAIMS_OF_TRUTH);
        for (unsigned rest = wanted[inst->id]; rest; rest &= rest - 1) {
            uint8_t claim = (uint8_t)(rest & -rest);
            bool is_guard = inst->op != IR_CHECK && (claim & (TW_CLAIMS_OF_TRUTH | TW_CLAIMS_OF_WRAPS));
            TW_PUSH(lasting, prover->facts, (range_fact){inst->id, claim, likely[inst->id] & claim, is_guard});
        }
    }
    tw_arena_free(arena);
    return wanted;
}

static void choose_key(tw_arena *arena, tw_prover *prover)
{
    bool in_key[TW_ABI_MAX_ARGS_SIZE / sizeof(uint64_t)] = {true, true, true}; // the grid's size
    size_t count;
    const ir_inst *const *arguments = tw_ranges_arguments(prover->ranges, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t last_byte = arguments[i]->imm + tw_ir_cell_size(arguments[i]->access.cell) - 1;
        in_key[arguments[i]->imm / sizeof(uint64_t)] = in_key[last_byte / sizeof(uint64_t)] = true;
    }
    for (uint32_t word = 0; word < prover->function->kernel.signature->args_size / sizeof(uint64_t); word++)
        if (in_key[word])
            TW_PUSH(arena, prover->key_words, word);
    prover->answers = TW_NEW_ARRAY(arena, uint64_t, REMEMBERED * (prover->key_words.count + prover->range_words));
}

tw_prover *tw_prover_new(tw_context *context, const ir_function *function, int level, bool layout_only,
                         const void *args)
{
    tw_arena *arena = context->arena;
    tw_prover *prover = TW_NEW(arena, tw_prover);
    *prover = (tw_prover){.function = function, .layout_words = 1};
    if (level == 0)
        return prover;
    prover->layout = tw_layout_facts_new(arena, function, args);
    prover->layout_words = tw_layout_facts_words(prover->layout);
    if (layout_only)
        return prover;
    prover->ranges = tw_ranges_new(arena, function, choose_facts(arena, prover, level));
    prover->range_words = (prover->facts.count + 63) / 64;
    choose_key(arena, prover);
    return prover;
}

size_t tw_prover_words(const tw_prover *prover)
{
    return prover->layout_words + prover->range_words;
}

// ---- Proving them ----

static void set_bit(uint64_t *words, size_t bit, bool value)
{
    words[bit / 64] |= (uint64_t)value << bit % 64;
}

static uint64_t *answer_at(const tw_prover *prover, size_t index)
{
    return prover->answers + index % REMEMBERED * (prover->key_words.count + prover->range_words);
}

static bool answers_for(const tw_prover *prover, const uint64_t *answer, const uint64_t *args)
{
    for (size_t i = 0; i < prover->key_words.count; i++)
        if (answer[i] != args[prover->key_words.items[i]])
            return false;
    return true;
}

static const uint64_t *find_answer(tw_prover *prover, const uint64_t *args)
{
    size_t count = prover->answer_count < REMEMBERED ? prover->answer_count : REMEMBERED;
    for (size_t age = 1; age <= count; age++)
        if (answers_for(prover, answer_at(prover, prover->answer_count - age), args))
            return answer_at(prover, prover->answer_count - age);

    uint64_t *answer = answer_at(prover, prover->answer_count++), *facts = answer + prover->key_words.count;
    for (size_t i = 0; i < prover->key_words.count; i++)
        answer[i] = args[prover->key_words.items[i]];
    memset(facts, 0, prover->range_words * sizeof *facts);
    const uint8_t *claims = tw_ranges_prove(prover->ranges, args);
    for (size_t i = 0; i < prover->facts.count; i++) {
        const range_fact *fact = &prover->facts.items[i];
        set_bit(facts, i, claims[fact->id] == TW_CLAIM_UNREACHED ? fact->is_likely : claims[fact->id] & fact->claim);
    }
    return answer;
}

void tw_prover_prove(tw_prover *prover, const void *args, uint64_t *facts)
{
    if (!prover->layout) {
        facts[0] = 0;
        return;
    }
    tw_layout_facts_prove(prover->layout, args, facts);
    if (prover->range_words)
        memcpy(facts + prover->layout_words, find_answer(prover, args) + prover->key_words.count,
               prover->range_words * sizeof *facts);
}

static bool uses_rows(const ir_function *function)
{
    IR_WALK(inst, &function->body)
        for (unsigned i = 0; i < inst->arg_count; i++)
            if ((inst->args[i]->op == IR_GLOBAL_ID || inst->args[i]->op == IR_GROUP_ID) && inst->args[i]->imm == 1)
                return true;
    return false;
}

bool tw_prover_likely(const tw_prover *prover, size_t index, uint64_t *facts)
{
    enum {
        USUAL_VIEW = TW_VIEW_DENSE | TW_VIEW_PACKED | TW_VIEW_SMALL,
        TALLIED = USUAL_VIEW | TW_VIEW_UNALIASED | TW_VIEW_SHORT,
        LARGE_GRID = TW_FACT_SMALL_GRID | TW_FACT_LARGE | TW_FACT_HAS_ROWS,
        HUGE_GRID = LARGE_GRID | TW_FACT_HUGE,
    };
    static const struct {
        unsigned grid, view;
        bool ranges, guards;
    } guesses[] = {
        {LARGE_GRID, USUAL_VIEW | TW_VIEW_UNALIASED | TW_VIEW_ALIGNED, true, true}, // round sizes
        {HUGE_GRID, USUAL_VIEW | TW_VIEW_UNALIASED | TW_VIEW_ALIGNED, true, true},  // enough to fill a GPU
        {LARGE_GRID, USUAL_VIEW | TW_VIEW_UNALIASED, true, false},                  // odd sizes
        {HUGE_GRID, TALLIED | TW_VIEW_ALIGNED, true, true}, // with few counters, if the kernel has atomics
        {LARGE_GRID, TALLIED, true, false},
        {TW_FACT_SMALL_GRID, USUAL_VIEW, true, false},  // few items, or in place
        {TW_FACT_SMALL_GRID, USUAL_VIEW, false, false}, // checks that must stay
    };
    size_t count = prover->layout ? TW_COUNT(guesses) : 0;
    memset(facts, 0, tw_prover_words(prover) * sizeof *facts);
    if (index >= count)
        return index == count;
    unsigned grid = guesses[index].grid & ~(uses_rows(prover->function) ? 0U : TW_FACT_HAS_ROWS);
    tw_layout_facts_suppose(prover->layout, grid, guesses[index].view, facts);
    for (size_t i = 0; guesses[index].ranges && i < prover->facts.count; i++) {
        const range_fact *fact = &prover->facts.items[i];
        set_bit(facts + prover->layout_words, i, fact->is_likely && (guesses[index].guards || !fact->is_guard));
    }
    return true;
}

// ---- Using them ----

typedef struct {
    ir_rewriter r;
    const tw_prover *prover;
    const uint64_t *facts;
    uint8_t *claims; // by old id
} applier;

static ir_inst *visit(ir_rewriter *r, const ir_inst *old)
{
    const applier *a = (applier *)r;
    ir_inst *known = old->op == IR_ARG ? tw_layout_facts_argument(a->prover->layout, a->facts, &r->b, old) : NULL;
    return known ? known : tw_claims_apply(r, old, a->claims[old->id]);
}

ir_function *tw_prover_apply(const tw_prover *prover, const tw_pipeline *p, const uint64_t *facts)
{
    if (!prover->layout)
        return NULL;
    applier a = {.prover = prover, .facts = facts};
    tw_ir_rewrite_begin(&a.r, p->context, p->function, IR_FOLD_ALL, visit);
    tw_layout_facts_describe(prover->layout, facts, a.r.b.function);
    a.claims = TW_NEW_ARRAY(a.r.arena, uint8_t, p->function->inst_count);
    for (size_t i = 0; i < prover->facts.count; i++)
        if (facts[prover->layout_words + i / 64] >> i % 64 & 1)
            a.claims[prover->facts.items[i].id] |= prover->facts.items[i].claim;
    tw_ir_rewrite_region(&a.r, &p->function->body);
    return tw_ir_rewrite_end(&a.r);
}

tw_grid_hints tw_prover_hints(const tw_prover *prover, const uint64_t *facts)
{
    uint64_t grid = prover->layout ? facts[0] : 0;
    return (tw_grid_hints){.has_rows = grid & TW_FACT_HAS_ROWS,
                           .narrow = grid & TW_FACT_NARROW,
                           .short_rows = grid & TW_FACT_SHORT_ROWS,
                           .tiny_rows = grid & TW_FACT_TINY_ROWS,
                           .tiny_planes = grid & TW_FACT_TINY_PLANES,
                           .sparse_planes = grid & TW_FACT_SPARSE_PLANES,
                           .few_rows = grid & TW_FACT_FEW_ROWS,
                           .large = grid & TW_FACT_LARGE,
                           .huge = grid & TW_FACT_HUGE,
                           .vast = grid & TW_FACT_VAST,
                           .streaming = grid & TW_FACT_STREAMING};
}
