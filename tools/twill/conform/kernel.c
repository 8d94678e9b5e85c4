// `twill conform FILE`: compares a user's launch on each device and level with the same launch on the reference.
#include "causes.h"
#include "conform.h"
#include "observe.h"
#include "variant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double float_tolerance = 1e-4, double_tolerance = 1e-10;

typedef enum { SAME, NEAR, DIFFERENT, SKIPPED } agreement;

typedef struct {
    const tw_column *column;
    int level;
    tw_observation seen;
    agreement agreement;
    tw_difference difference;
} cell;

typedef struct {
    tw_scope *scope;
    const tw_request *request;
    tw_observation reference;
    tw_causes causes;
    double tolerance;
    tw_strings findings;
    unsigned finding_kinds; // a bit for each
    TW_LIST(cell) cells;
} comparison;

static void keep_finding(void *context, const tw_finding *finding)
{
    comparison *c = context;
    tw_arena *arena = c->scope->arena;
    TW_PUSH(arena, c->findings, tw_arena_format(arena, "%s", finding->message));
    c->finding_kinds |= 1u << finding->kind;
}

static void find_causes(tw_scope *scope, comparison *c, tw_station *station)
{
    tw_program *program = tw_station_program(station, c->request);
    tw_variant variant = tw_variant_of_trial(tw_trial_new(scope, station->accel, program, c->request, false), program);
    c->causes = tw_causes_find(scope->arena, tw_plan_describe(variant.plan));
}

static void choose_tolerance(comparison *c)
{
    const tw_causes *causes = &c->causes;
    const char *text = tw_request_option(c->request, TW_OPTION_TOLERANCE);
    const char *inexact = causes->fast_math ? "-ffast-math" : causes->math ? causes->math : causes->float_atomic;
    if (text) {
        char *end;
        c->tolerance = strtod(text, &end);
        if (end == text || *end || !(c->tolerance >= 0) || isinf(c->tolerance))
            TW_REFUSE(c->scope->arena, "--tolerance wants a number from 0, such as 1e-5; got '%.40s'", text);
    } else if (inexact) {
        c->tolerance = causes->inexact_float ? float_tolerance : double_tolerance;
        printf("Not every operation is exact: there is %s.\n", inexact);
    }
    if (c->tolerance > 0)
        printf("Comparing with the reference to a tolerance of %g, relative above 1; --tolerance sets it.\n",
               c->tolerance);
    else
        printf("%sComparing bits with the reference.\n", inexact || text ? "" : "Every operation is exact. ");
}

static void judge(const comparison *c, cell *at)
{
    const tw_observation *seen = &at->seen, *reference = &c->reference;
    at->agreement = DIFFERENT;
    if (seen->status == TW_ERR_UNSUPPORTED) {
        at->agreement = SKIPPED;
    } else if (seen->status != reference->status || seen->overrun) {
        return;
    } else if (seen->status == TW_ERR_FAULT) {
        // Other items may or may not have finished, and with groups any faulting item may be named.
        bool any_item = c->causes.has_group || !at->column->info.has_atomics64;
        at->agreement = any_item || strcmp(seen->message, reference->message) == 0 ? SAME : DIFFERENT;
    } else {
        at->difference = tw_arguments_compare(seen->arguments, reference->arguments, c->tolerance);
        bool same_output = strcmp(seen->output.data, reference->output.data) == 0;
        if (!at->difference.count && (same_output || c->tolerance > 0))
            at->agreement =
                same_output && !tw_arguments_compare(seen->arguments, reference->arguments, 0).count ? SAME : NEAR;
    }
}

static void run_column(comparison *c, const tw_column *column, tw_levels levels)
{
    static const char *const words[] = {
        [SAME] = "same", [NEAR] = "near", [DIFFERENT] = "DIFFERS", [SKIPPED] = "skipped"};
    printf("%-10s", column->info.selector);
    if (*column->absence) {
        printf(" skipped: %s\n", column->absence);
        return;
    }
    tw_accel *accel = tw_scope_own(c->scope, tw_accel_open(column->info.selector));
    const char *skip = NULL;
    for (int level = levels.first; level <= levels.last; level++) {
        tw_station station = {.scope = c->scope, .accel = accel, .level = level};
        cell at = {.column = column, .level = level, .seen = tw_observe(&station, c->request, NULL)};
        judge(c, &at);
        TW_PUSH(c->scope->arena, c->cells, at);
        printf(" %-*s", level < levels.last ? 8 : 0, words[at.agreement]);
        fflush(stdout);
        skip = at.agreement == SKIPPED ? at.seen.message : skip;
    }
    printf("%s%s\n", skip ? ": " : "", skip ? skip : "");
}

static const char *likely_cause(const comparison *c, const cell *first)
{
    tw_arena *arena = c->scope->arena;
    const tw_causes *causes = &c->causes;
    if (first->seen.status && first->seen.status != TW_ERR_FAULT)
        return "the device or its driver failed";
    if (c->finding_kinds & 1u << TW_FINDING_RACE)
        return "a data race, shown below";
    if (c->finding_kinds & 1u << TW_FINDING_UNWRITTEN_READ)
        return "a read of unwritten memory, shown below";
    if (causes->ordered_atomic || causes->float_atomic)
        return tw_arena_format(arena, "the order of atomics, which is unspecified, decides %s",
                               causes->float_atomic ? causes->float_atomic : causes->ordered_atomic);
    if (causes->fast_math)
        return "-ffast-math, which lets each device round in its own way";
    if (causes->math)
        return tw_arena_format(arena, "a math function, whose last bits vary by device, such as %s", causes->math);
    if (!first->column->info.exact_float)
        return "this device's float arithmetic is inexact";
    return "nothing in the kernel, so a bug in Twill or the driver; 'twill conform' checks the device";
}

// What a launch gave, at the place where `first` parts from the reference.
static const char *describe(tw_arena *arena, const tw_observation *seen, const cell *first)
{
    if (seen->status)
        return seen->message;
    if (seen->overrun)
        return tw_arena_format(arena, "wrote outside '%s'", seen->overrun);
    if (first->difference.count)
        return tw_difference_value(arena, seen->arguments, first->difference);
    return seen->output.length ? tw_arena_format(arena, "printed: %.200s", seen->output.data) : "ran to its end";
}

static bool report_difference(const comparison *c)
{
    tw_arena *arena = c->scope->arena;
    const cell *first = NULL;
    for (size_t i = 0; i < c->cells.count && !first; i++)
        first = c->cells.items[i].agreement == DIFFERENT ? &c->cells.items[i] : NULL;
    if (!first)
        return false;
    printf("\n%s -O%d ", first->column->info.selector, first->level);
    if (first->difference.count)
        printf("differs in %zu element%s, first at %s:\n", first->difference.count,
               first->difference.count == 1 ? "" : "s",
               tw_difference_place(arena, c->reference.arguments, first->difference));
    else
        printf("differs:\n");
    printf("  %-14s %s\n", "reference", describe(arena, &c->reference, first));
    for (size_t i = 0; i < c->cells.count; i++) {
        const cell *at = &c->cells.items[i];
        if (at->agreement != SKIPPED)
            printf("  %-10s -O%d %s\n", at->column->info.selector, at->level, describe(arena, &at->seen, first));
    }
    printf("Likely cause: %s.\n", likely_cause(c, first));
    return true;
}

static void examine_on_reference(comparison *c)
{
    tw_station station = {.scope = c->scope, .accel = tw_scope_own(c->scope, tw_accel_open("reference"))};
    find_causes(c->scope, c, &station);
    choose_tolerance(c);
    c->reference = tw_observe(&station, c->request, &(tw_finding_sink){keep_finding, c});
    if (!c->reference.arguments)
        tw_require(c->scope, tw_fail(c->reference.status, "%s", c->reference.message));
}

tw_exit tw_conform_kernel(tw_scope *scope, const tw_request *request, const tw_columns *columns)
{
    comparison c = {.scope = scope, .request = request};
    tw_levels levels = tw_request_levels(scope->arena, request);
    examine_on_reference(&c);

    printf("\n%-10s", "");
    for (int level = levels.first; level <= levels.last; level++)
        printf(" -O%-*d", level < levels.last ? 6 : 0, level);
    putchar('\n');
    for (size_t i = 0; i < columns->count; i++)
        if (strcmp(columns->items[i].info.backend, "reference") != 0)
            run_column(&c, &columns->items[i], levels);

    bool differs = report_difference(&c), faults = c.reference.status == TW_ERR_FAULT;
    putchar('\n');
    for (size_t i = 0; i < c.findings.count; i++)
        puts(c.findings.items[i]);
    if (faults)
        puts(c.reference.message);
    if (differs || faults || c.findings.count)
        return TW_EXIT_FINDING;
    puts("No device differs from the reference, which found no race, divergent barrier or unwritten read.");
    return TW_EXIT_FINE;
}
