// From a plan and its facts to a loaded module, by way of a bundle, the cache or the backend's compiler.
#include "cache.h"
#include "program.h"

#include <stdlib.h>
#include <time.h>

static int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool load_cached(tw_accel *accel, tw_hash key, tw_variant *variant)
{
    tw_blob binary;
    if (!tw_cache_load(key, &binary))
        return false;
    tw_failure earlier;
    tw_failure_save(&earlier);
    bool loaded = accel->backend->module_load(accel->device, variant->code, &binary, &variant->module) == TW_OK;
    free(binary.data);
    const char *name = variant->code->plan->signature->name;
    if (loaded)
        tw_log("cache hit for kernel '%s' on %s", name, accel->info.selector);
    else
        tw_log("the cached code of kernel '%s' did not load: %s", name, tw_last_error()->message);
    tw_failure_restore(&earlier);
    return loaded;
}

static tw_status load_code(tw_accel *accel, tw_variant *variant)
{
    const tw_backend *backend = accel->backend;
    const tw_code *code = variant->code;
    tw_blob binary = {0};
    if (!backend->compile)
        return backend->module_load(accel->device, code, &binary, &variant->module);

    char compiler[TW_COMPILER_IDENTITY_SIZE] = "";
    TW_TRY(backend->compiler_identity(accel->device, compiler, sizeof compiler));
    tw_hash key = tw_cache_key(tw_hash_code(code, backend->name, accel->traits.target.name), compiler);
    if (load_cached(accel, key, variant))
        return TW_OK;

    int64_t start = milliseconds_now();
    TW_TRY(backend->compile(accel->device, &accel->traits.target, code, &binary));
    tw_log("compiled kernel '%s' for %s in %d ms", code->plan->signature->name, accel->info.selector,
           (int)(milliseconds_now() - start));
    tw_status status = backend->module_load(accel->device, code, &binary, &variant->module);
    if (status == TW_OK)
        tw_cache_store(key, &binary);
    free(binary.data);
    return status;
}

static tw_status load_bundled(tw_accel *accel, const tw_bundle_entry *entry, tw_variant *variant)
{
    const char *name = variant->code->plan->signature->name;
    if (!tw_same_hash(entry->code, tw_hash_code(variant->code, accel->backend->name, entry->target)))
        return tw_fail(TW_ERR_UNAVAILABLE,
                       "the bundle's code for kernel '%s' is from another build of Twill; make the "
                       "bundle again with this one's 'twill compile'",
                       name);
    TW_TRY(accel->backend->module_load(accel->device, variant->code, &entry->binary, &variant->module));
    tw_log("loaded kernel '%s' for %s from a bundle, as %s", name, accel->info.selector, entry->target);
    return TW_OK;
}

typedef struct {
    tw_accel *accel;
    const tw_bundle_entry *entry;
    tw_variant *variant;
} loading;

static tw_status load(void *data)
{
    const loading *l = data;
    return l->entry ? load_bundled(l->accel, l->entry, l->variant) : load_code(l->accel, l->variant);
}

tw_status tw_variant_load(tw_accel *accel, const tw_plan *plan, const tw_bundle_entry *entry, tw_variant *variant)
{
    tw_target target = accel->traits.target;
    if (entry)
        TW_TRY(accel->backend->target_named(entry->target, &target));
    tw_problem problem;
    variant->code = tw_code_new(plan, variant->facts, &target, &problem);
    if (!variant->code)
        return tw_fail_problem(&problem);
    tw_status status = tw_try_with_stack(load, &(loading){accel, entry, variant});
    if (status != TW_OK)
        tw_code_free(variant->code);
    return status;
}
