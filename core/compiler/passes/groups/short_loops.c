// Finds loops that end soon whatever else happens, by running the part of them that depends on constants alone.
#include "compiler/passes/groups/groups.h"

typedef struct {
    uint64_t *values;
    bool *known;
} simulation;

static bool value_of(const simulation *s, const ir_inst *inst, uint64_t *value)
{
    *value = inst->op == IR_CONST ? inst->imm : s->values[inst->id];
    return inst->op == IR_CONST || s->known[inst->id];
}

// Gives each phi of the loop the value of its SET, among those that end at `last`.
static void carry(const simulation *s, const ir_inst *loop, const ir_inst *last)
{
    for (const ir_inst *get = loop->body->first; get && get->op == IR_GET; get = get->next) {
        const ir_inst *set = last;
        while (set && set->op == IR_SET && set->imm != get->imm)
            set = set->prev;
        // One phi that takes another's value would need the old one.
        s->known[get->id] =
            set && set->op == IR_SET && set->args[0]->op != IR_GET && value_of(s, set->args[0], &s->values[get->id]);
    }
}

static void compute(const simulation *s, const ir_inst *inst)
{
    uint64_t operands[3] = {0};
    bool known = inst->op != IR_MATH && !ir_is_float(inst->type) && !ir_is_float(inst->args[0]->type);
    for (unsigned i = 0; known && i < inst->arg_count; i++)
        known = value_of(s, inst->args[i], &operands[i]);
    s->known[inst->id] = known;
    if (known)
        s->values[inst->id] = tw_ir_eval(inst->op, inst->type, inst->args[0]->type, inst->imm, operands);
}

static bool leaves(const ir_region *side, const ir_inst *loop)
{
    return side->last && side->last->op == IR_BREAK && side->last->target == loop;
}

typedef enum { ROUND_LEAVES, ROUND_STAYS, ROUND_UNKNOWN } round_outcome;

static round_outcome run_round(const simulation *s, const ir_inst *loop)
{
    round_outcome outcome = ROUND_UNKNOWN;
    IR_EACH(inst, loop->body) {
        uint64_t condition;
        if (ir_is(inst, IR_ARITH)) {
            compute(s, inst);
        } else if (inst->op == IR_IF && value_of(s, inst->args[0], &condition)) {
            if (leaves(condition ? inst->body : inst->orelse, loop))
                return ROUND_LEAVES;
            if (leaves(condition ? inst->orelse : inst->body, loop))
                outcome = ROUND_STAYS;
        }
    }
    return outcome;
}

bool tw_loop_is_short(const ir_inst *loop, int most_rounds, uint64_t *values, bool *known)
{
    const simulation s = {values, known};
    round_outcome outcome = ROUND_STAYS;
    for (int round = 0; round <= most_rounds && outcome == ROUND_STAYS; round++) {
        carry(&s, loop, round ? loop->body->last : loop->prev);
        outcome = run_round(&s, loop);
    }
    IR_EACH(inst, loop->body)
        known[inst->id] = false;
    return outcome == ROUND_LEAVES;
}
