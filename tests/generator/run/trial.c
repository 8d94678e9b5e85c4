// Runs a module on the reference backend, and then on each device.
#include "run.h"

#include "private.h"
#include "support/embedded.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

extern const tw_embedded_file gen_files[];

// A launch, and what the reference backend made of it.
typedef struct {
    gen_launch launch;
    gen_outcome inputs, outcome;
} expectation;

typedef struct {
    const gen_bench *bench;
    const gen_module *module;
    gen_tally *tally;
    tw_text *report;
    tw_arena *arena;
    const char *source;
    tw_kernel *oracle;
    const tw_signature *signature;
    const char *finding; // of the latest launch on the oracle
    TW_LIST(expectation) expected;
} trial;

bool gen_bench_open(gen_bench *bench, char *names)
{
    bench->reference = tw_accel_open("reference");
    bench->device_count = 0;
    for (char *name; bench->reference && (name = strsep(&names, ","));) {
        if (bench->device_count == GEN_MAX_DEVICES)
            return !tw_fail(TW_ERR_ARGUMENT, "at most %d devices can be compared at once", GEN_MAX_DEVICES);
        gen_device *device = &bench->devices[bench->device_count++];
        *device = (gen_device){.name = name};
        if (strcmp(name, "cc") == 0)
            continue;
        device->accel = strcmp(name, "passes") == 0 ? gen_open_passes() : tw_accel_open(name);
        if (!device->accel)
            return false;
    }
    return bench->reference != NULL;
}

void gen_bench_close(gen_bench *bench)
{
    for (size_t i = 0; i < bench->device_count; i++)
        tw_release(bench->devices[i].accel);
    tw_release(bench->reference);
}

const char *gen_file(const char *name)
{
    const tw_embedded_file *file = gen_files;
    while (strcmp(strrchr(file->path, '/') + 1, name) != 0)
        file++;
    return file->text;
}

const char *gen_full_source(tw_arena *arena, const gen_module *module)
{
    return tw_arena_format(arena, "%s\n%s", gen_file("prelude.h"), module->source);
}

static gen_verdict fail(trial *t, gen_verdict verdict, const gen_launch *launch, const char *reason)
{
    const char *device = t->tally->device < 0 ? "reference" : t->bench->devices[t->tally->device].name;
    tw_text_format(t->report, "seed %" PRIu64 " fails on %s at -O%d\n%s\n", t->module->seed, device, t->tally->level,
                   reason);
    if (launch)
        tw_text_format(t->report, "%s\n", gen_describe_launch(t->arena, t->signature, launch));
    tw_text_format(t->report, "----\n%s----\n", t->source);
    return verdict;
}

static tw_program *compile(const trial *t, tw_accel *accel, int level)
{
    static const char *const levels[GEN_LEVELS] = {"-O0", "-O1", "-O2"};
    tw_unit_input input = {.name = "generated.c",
                           .source = t->source,
                           .source_size = strlen(t->source),
                           .as_if_vast = t->module->seed / 9 % 2};
    tw_unit *unit = tw_unit_from_options(input, TW_OPTIONS(levels[level]));
    return unit ? tw_program_from_unit(accel, unit) : NULL;
}

// ---- The oracle ----

// Divergent barriers are generated on purpose.
static void note_finding(void *context, const tw_finding *finding)
{
    trial *t = context;
    if (finding->kind != TW_FINDING_DIVERGENT_BARRIER)
        t->finding = tw_arena_format(t->arena, "%s", finding->message);
}

static expectation consult(trial *t, tw_arena *arena, const gen_launch *launch)
{
    expectation e = {.launch = *launch, .inputs = gen_inputs(arena, t->signature, launch)};
    t->finding = NULL;
    e.outcome = gen_launch_on(arena, t->bench->reference, t->oracle, launch, &e.inputs);
    return e;
}

static bool faults(trial *t, const gen_launch *launch)
{
    tw_arena *arena = tw_arena_new(tw_arena_context(t->arena));
    tw_status status = consult(t, arena, launch).outcome.status;
    tw_arena_free(arena);
    return status != TW_OK;
}

static gen_verdict expect(trial *t, const gen_launch *launch)
{
    expectation e = consult(t, t->arena, launch);
    if (e.outcome.status && (e.outcome.status != TW_ERR_FAULT || !launch->may_fault))
        return fail(t, VERDICT_ORACLE_FAILED, launch, e.outcome.message);
    if (!e.outcome.status && t->finding)
        return fail(t, VERDICT_ORACLE_FAILED, launch, t->finding);
    TW_PUSH(t->arena, t->expected, e);
    return VERDICT_AGREED;
}

// Lowers a value that does not fault. Returns whether one less faults, which it does unless none does.
static bool lower_to_edge(trial *t, gen_launch *launch, gen_param knob)
{
    int64_t *value = &launch->arguments[knob].value, safe = *value, faulting = knob == P_BASE ? -safe : 0;
    *value = faulting;
    bool has_edge = faults(t, launch);
    while (has_edge && safe - faulting > 1) {
        *value = faulting + (safe - faulting) / 2;
        *(faults(t, launch) ? &faulting : &safe) = *value;
    }
    *value = has_edge ? safe : knob == P_BASE ? 0 : 1;
    return has_edge;
}

static gen_verdict expect_around_edges(trial *t, gen_launch launch)
{
    uint32_t edges = 0;
    if (launch.knobs && !faults(t, &launch))
        for (gen_param knob = 0; knob < P_COUNT; knob++)
            if (launch.knobs >> knob & 1 && lower_to_edge(t, &launch, knob))
                edges |= (uint32_t)1 << knob;
    gen_verdict verdict = expect(t, &launch);
    for (; edges && !verdict; edges &= edges - 1) {
        gen_launch beyond = launch;
        beyond.arguments[__builtin_ctz(edges)].value--;
        verdict = expect(t, &beyond);
    }
    return verdict;
}

static gen_verdict consult_oracle(trial *t)
{
    tw_stream *stream = tw_accel_stream(t->bench->reference);
    if (!t->oracle || tw_stream_examine(stream, (tw_finding_sink){note_finding, t}))
        return fail(t, VERDICT_ORACLE_FAILED, NULL, tw_last_error()->message);
    t->signature = tw_kernel_signature(t->oracle);
    gen_verdict verdict = VERDICT_AGREED;
    for (size_t i = 0; i < t->module->launches.count && !verdict; i++) {
        t->tally->body = (int)t->module->launches.items[i].arguments[P_ONLY].value;
        verdict = expect_around_edges(t, t->module->launches.items[i]);
    }
    return verdict;
}

// ---- The devices ----

static bool ends_body(const trial *t, size_t index)
{
    const expectation *e = &t->expected.items[index];
    return index + 1 == t->expected.count || e[1].launch.arguments[P_ONLY].value != e->launch.arguments[P_ONLY].value;
}

// Runs on `library` if there is no kernel. As ordinary C, a launch that faults has no meaning.
static gen_verdict compare_launches(trial *t, tw_kernel *kernel, void *library)
{
    bool compared = false;
    for (size_t i = 0; i < t->expected.count; i++) {
        const expectation *e = &t->expected.items[i];
        t->tally->body = (int)e->launch.arguments[P_ONLY].value;
        if (kernel || !e->outcome.status) {
            tw_accel *accel = t->bench->devices[t->tally->device].accel;
            gen_outcome actual =
                kernel ? gen_launch_on(t->arena, accel, kernel, &e->launch, &e->inputs)
                       : gen_native_launch(t->arena, library, t->signature, &e->launch, &e->inputs, e->outcome.views);
            if (actual.status && actual.status != TW_ERR_FAULT)
                return fail(t, VERDICT_DEVICE_FAILED, &e->launch, actual.message);
            const char *difference = gen_difference(t->arena, t->signature, &e->outcome, &actual);
            if (difference)
                return fail(t, VERDICT_DIFFERED, &e->launch, difference);
            compared = true;
        }
        if (ends_body(t, i)) {
            t->tally->agreed[t->tally->device][t->tally->level] += compared;
            compared = false;
        }
    }
    return VERDICT_AGREED;
}

static gen_verdict try_native(trial *t)
{
    t->tally->level = 0;
    if (t->module->flavour == FLAVOUR_GROUPS)
        return VERDICT_AGREED;
    void *library = gen_native_build(t->arena, t->module);
    if (!library)
        return fail(t, VERDICT_DEVICE_FAILED, NULL, "it could not be built as ordinary C");
    gen_verdict verdict = compare_launches(t, NULL, library);
    dlclose(library);
    return verdict;
}

static gen_verdict try_accelerator(trial *t, tw_accel *accel)
{
    static const int rotation[] = {2, 1, 2, 0, 2};
    unsigned levels = t->bench->levels ? t->bench->levels : 1u << rotation[t->module->seed % TW_COUNT(rotation)];
    gen_verdict verdict = VERDICT_AGREED;
    for (; levels && !verdict; levels &= levels - 1) {
        t->tally->level = __builtin_ctz(levels);
        tw_program *program = compile(t, accel, t->tally->level);
        tw_kernel *kernel = tw_program_kernel(program, "generated");
        verdict =
            kernel ? compare_launches(t, kernel, NULL) : fail(t, VERDICT_DEVICE_FAILED, NULL, tw_last_error()->message);
        tw_release(program);
    }
    return verdict;
}

static void count_bodies(const trial *t)
{
    bool faulted = false;
    t->tally->launches += t->expected.count;
    for (size_t i = 0; i < t->expected.count; i++) {
        faulted = faulted || t->expected.items[i].outcome.status;
        if (ends_body(t, i)) {
            t->tally->generated++;
            t->tally->faulting += faulted;
            faulted = false;
        }
    }
}

gen_verdict gen_try(const gen_bench *bench, const gen_module *module, gen_tally *tally, tw_text *report)
{
    trial t = {bench, module, tally, report, .arena = tw_arena_new(tw_arena_context(report->arena))};
    t.source = gen_full_source(t.arena, module);
    tally->device = -1;
    tally->level = 0;
    tw_program *program = compile(&t, bench->reference, 0);
    t.oracle = program ? tw_program_kernel(program, "generated") : NULL;
    gen_verdict verdict = consult_oracle(&t);
    count_bodies(&t);
    for (size_t i = 0; i < bench->device_count && !verdict; i++) {
        tally->device = (int)i;
        verdict = bench->devices[i].accel ? try_accelerator(&t, bench->devices[i].accel) : try_native(&t);
    }
    tw_release(program);
    tw_arena_free(t.arena);
    return verdict;
}
