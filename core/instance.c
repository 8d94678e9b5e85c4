// Finding, and making on first use, the plan for a launch's specialised values and the variant for its facts.
#include "program.h"

#include "element.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The rows of tw_instance.facts.
enum {
    ROW_EMPTY,
    ROW_PROVED,   // of the launch that has the kernel's lock
    ROW_BUILDING, // of the launch that has its build_lock
    ROW_CHOICES,
    ROW_VARIANTS = ROW_CHOICES + TW_MAX_CHOICES,
    ROW_COUNT = ROW_VARIANTS + TW_MAX_VARIANTS + 1
};

static uint64_t *row(tw_instance *instance, size_t index)
{
    return instance->facts + index * instance->info->fact_words;
}

static size_t row_size(const tw_instance *instance)
{
    return instance->info->fact_words * sizeof(uint64_t);
}

// ---- Instances ----

size_t tw_specialized_values(const tw_signature *kernel, const void *args, uint64_t *values)
{
    size_t count = 0;
    for (const tw_param *param = kernel->params; param < kernel->params + kernel->param_count; param++) {
        if (param->specialized) {
            values[count] = 0;
            memcpy(&values[count++], (const char *)args + param->offset, param->layout->size);
        }
    }
    return count;
}

tw_instance *tw_instance_find(tw_kernel *kernel, const void *args)
{
    if (!kernel->specialized)
        return kernel->instances;
    uint64_t values[TW_MAX_ARGS];
    size_t size = tw_specialized_values(kernel->signature, args, values) * sizeof *values;
    for (tw_instance **link = &kernel->instances; *link; link = &(*link)->next) {
        tw_instance *instance = *link;
        if (memcmp(instance->values, values, size) == 0) {
            *link = instance->next;
            instance->next = kernel->instances;
            return kernel->instances = instance;
        }
    }
    return NULL;
}

static tw_status check_limit(const tw_accel *accel, const tw_plan_info *plan, uint64_t needed, uint64_t limit,
                             const char *what)
{
    if (needed <= limit)
        return TW_OK;
    return tw_fail(TW_ERR_UNSUPPORTED, "kernel '%s' needs %" PRIu64 " %s, but %s allows %" PRIu64,
                   plan->signature->name, needed, what, accel->info.selector, limit);
}

static tw_status check_device(const tw_accel *accel, const tw_plan_info *plan)
{
    const tw_device_traits *device = &accel->traits;
    uint64_t items = (uint64_t)plan->group[0] * plan->group[1] * plan->group[2];
    TW_TRY(check_limit(accel, plan, items, device->max_group_items, "items in a group"));
    TW_TRY(check_limit(accel, plan, plan->shared_size, device->max_shared_size, "bytes of group memory"));
    TW_TRY(check_limit(accel, plan, plan->private_size, device->max_private_size, "bytes of private memory"));
    const char *lacking = plan->uses_double && !device->has_double         ? "double"
                          : plan->uses_atomics64 && !device->has_atomics64 ? "64-bit atomics"
                          : plan->uses_fence && !device->has_fence         ? "tw_fence"
                                                                           : NULL;
    if (lacking)
        return tw_fail(TW_ERR_UNSUPPORTED, "kernel '%s' uses %s, which %s lacks", plan->signature->name, lacking,
                       accel->info.selector);
    return TW_OK;
}

static void destroy_instance(tw_resource *resource)
{
    tw_instance *instance = (tw_instance *)resource;
    tw_program *program = instance->kernel->program;
    for (size_t i = 0; i < instance->variant_count; i++) {
        program->accel->backend->module_free(program->accel->device, instance->variants[i].module);
        tw_code_free(instance->variants[i].code);
    }
    tw_plan_free(instance->plan);
    free(instance);
    tw_drop(&program->resource);
}

static tw_instance *new_instance(tw_kernel *kernel, const void *args)
{
    tw_problem problem;
    tw_plan *plan = tw_plan_new(kernel->program->unit, kernel->signature, args, &problem);
    if (!plan) {
        tw_fail_problem(&problem);
        return NULL;
    }
    const tw_plan_info *info = tw_plan_describe(plan);
    size_t size = sizeof(tw_instance) + ROW_COUNT * info->fact_words * sizeof(uint64_t) + kernel->signature->args_size;
    tw_instance *instance =
        check_device(kernel->program->accel, info) == TW_OK ? tw_resource_new(size, destroy_instance) : NULL;
    if (!instance) {
        tw_plan_free(plan);
        return NULL;
    }
    instance->kernel = kernel;
    instance->plan = plan;
    instance->info = info;
    tw_specialized_values(kernel->signature, args, instance->values);
    instance->subject = tw_bundle_subject(kernel->program->identity, kernel->signature, args);
    tw_retain(&kernel->program->resource);
    return instance;
}

void tw_instances_drop(tw_instance **link)
{
    while (*link) {
        tw_instance *instance = *link;
        *link = instance->next;
        tw_drop(&instance->resource);
    }
}

static void add_instance(tw_kernel *kernel, tw_instance *instance)
{
    tw_retain(&instance->resource);
    pthread_mutex_lock(&kernel->lock);
    instance->next = kernel->instances;
    kernel->instances = instance;
    tw_instance **link = &kernel->instances;
    for (size_t kept = 0; *link && kept < TW_MAX_INSTANCES; kept++)
        link = &(*link)->next;
    tw_instances_drop(link);
    pthread_mutex_unlock(&kernel->lock);
}

tw_instance *tw_instance_get(tw_kernel *kernel, const void *args)
{
    pthread_mutex_lock(&kernel->build_lock);
    pthread_mutex_lock(&kernel->lock);
    tw_instance *instance = tw_instance_find(kernel, args);
    if (instance)
        tw_retain(&instance->resource);
    pthread_mutex_unlock(&kernel->lock);
    if (!instance) {
        instance = new_instance(kernel, args);
        if (instance)
            add_instance(kernel, instance);
    }
    pthread_mutex_unlock(&kernel->build_lock);
    return instance;
}

// ---- Variants ----

const tw_variant *tw_variant_find(tw_instance *instance, const void *args)
{
    size_t args_size = instance->info->signature->args_size;
    uint64_t *facts = row(instance, ROW_PROVED), *latest_args = row(instance, ROW_COUNT);
    if (instance->latest && memcmp(latest_args, args, args_size) == 0)
        return instance->latest;
    tw_plan_prove(instance->plan, args, facts);
    for (size_t i = 0; i < instance->choice_count && i < TW_MAX_CHOICES; i++) {
        if (memcmp(row(instance, ROW_CHOICES + i), facts, row_size(instance)) == 0) {
            memcpy(latest_args, args, args_size);
            return instance->latest = instance->choices[i];
        }
    }
    return NULL;
}

int tw_facts_used(const uint64_t *assumed, const uint64_t *known, size_t words)
{
    int count = 0;
    for (size_t i = 0; i < words; i++) {
        if (assumed[i] & ~known[i])
            return -1;
        count += __builtin_popcountll(assumed[i]);
    }
    return count;
}

// The variant that assumes the most of `facts` and nothing else, or NULL.
static const tw_variant *best_existing(const tw_instance *instance, const uint64_t *facts)
{
    const tw_variant *best = NULL;
    int most = -1;
    for (size_t i = 0; i < instance->variant_count; i++) {
        int used = tw_facts_used(instance->variants[i].facts, facts, instance->info->fact_words);
        if (used > most) {
            most = used;
            best = &instance->variants[i];
        }
    }
    return best;
}

static const tw_variant *add_variant(tw_instance *instance, const uint64_t *facts, const tw_bundle_entry *entry)
{
    uint64_t *own = row(instance, ROW_VARIANTS + instance->variant_count);
    memcpy(own, facts, row_size(instance));
    tw_variant *variant = &instance->variants[instance->variant_count];
    *variant = (tw_variant){.facts = own};
    if (tw_variant_load(instance->kernel->program->accel, instance->plan, entry, variant) != TW_OK)
        return NULL;
    instance->variant_count++;
    return variant;
}

// Adds to the failure for want of a compiler what would put the kernel in its bundle.
static void advise_bundling(const tw_instance *instance)
{
    const tw_signature *kernel = instance->kernel->signature;
    char values[512] = "";
    for (size_t i = 0, v = 0, used = 0; i < kernel->param_count && used < sizeof values; i++)
        if (kernel->params[i].specialized)
            used += (size_t)snprintf(
                values + used, sizeof values - used, " %s=%s", kernel->params[i].name,
                tw_scalar_phrase(tw_layout_element(kernel->params[i].layout), instance->values[v++]).text);
    const char *target = instance->kernel->program->accel->traits.target.name;
    tw_fail(TW_ERR_UNAVAILABLE,
            "the bundle has no code for kernel '%s'%s%s that runs on %s: add%s%s to 'twill compile'. Without that, %s",
            kernel->name, *values ? " with" : "", values, target, *values ? "" : " --target ",
            *values ? values : target, tw_last_error()->message);
}

static const tw_variant *compile_variant(tw_instance *instance, const uint64_t *facts, const tw_variant *existing)
{
    const tw_variant *exact = add_variant(instance, facts, NULL);
    if (exact || tw_failed() != TW_ERR_UNAVAILABLE)
        return exact;
    if (!existing && instance->kernel->program->from_bundle)
        advise_bundling(instance);
    return existing;
}

// A bundle's code is taken even where a compiler could do better, so that a program acts alike with one and without.
static const tw_variant *take_bundled(tw_instance *instance, const uint64_t *facts, const tw_variant *existing,
                                      const tw_bundle_entry *entry)
{
    size_t words = instance->info->fact_words;
    if (existing && tw_facts_used(existing->facts, facts, words) >= tw_facts_used(entry->facts, facts, words))
        return existing;
    const tw_variant *variant = add_variant(instance, entry->facts, entry);
    if (variant)
        return variant;
    tw_failure cause;
    tw_failure_save(&cause);
    tw_log("%s", cause.message);
    variant = compile_variant(instance, facts, existing);
    tw_failure_restore(&cause);
    return variant;
}

static const tw_variant *choose_variant(tw_instance *instance, const uint64_t *facts)
{
    const tw_variant *existing = best_existing(instance, facts);
    bool is_full = instance->variant_count >= TW_MAX_VARIANTS;
    if (existing && (is_full || memcmp(existing->facts, facts, row_size(instance)) == 0))
        return existing;
    if (is_full)
        facts = row(instance, ROW_EMPTY);
    const tw_bundle_entry *entry =
        tw_bundle_find(instance->kernel->program->accel, instance->subject, facts, instance->info->fact_words);
    tw_failure earlier;
    tw_failure_save(&earlier);
    const tw_variant *variant =
        entry ? take_bundled(instance, facts, existing, entry) : compile_variant(instance, facts, existing);
    if (variant)
        tw_failure_restore(&earlier);
    return variant;
}

const tw_variant *tw_variant_get(tw_instance *instance, const void *args)
{
    tw_kernel *kernel = instance->kernel;
    uint64_t *facts = row(instance, ROW_BUILDING);
    pthread_mutex_lock(&kernel->build_lock);
    pthread_mutex_lock(&kernel->lock);
    const tw_variant *variant = tw_variant_find(instance, args);
    memcpy(facts, row(instance, ROW_PROVED), row_size(instance));
    pthread_mutex_unlock(&kernel->lock);
    if (!variant) {
        variant = choose_variant(instance, facts);
        if (variant) {
            pthread_mutex_lock(&kernel->lock);
            size_t index = instance->choice_count++ % TW_MAX_CHOICES;
            instance->choices[index] = variant;
            memcpy(row(instance, ROW_CHOICES + index), facts, row_size(instance));
            pthread_mutex_unlock(&kernel->lock);
        }
    }
    pthread_mutex_unlock(&kernel->build_lock);
    return variant;
}
