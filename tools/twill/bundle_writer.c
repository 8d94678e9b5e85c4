#include "bundle_writer.h"

#include "variant.h"

#include "backends/host/host.h"
#include "backends/host/pool.h"
#include "cache.h"
#include "failure.h"

#include <stdlib.h>
#include <string.h>

static void put_word(tw_text *out, uint64_t word)
{
    tw_text_append(out, (const char *)&word, sizeof word);
}

static void put_field(tw_text *out, const void *data, size_t size)
{
    static const char zeros[sizeof(uint64_t)];
    put_word(out, size);
    tw_text_append(out, data, size);
    tw_text_append(out, zeros, sizeof zeros - size % sizeof zeros);
}

static void put_string(tw_text *out, const char *string)
{
    put_field(out, string, strlen(string));
}

tw_bundle_writer tw_bundle_begin(tw_scope *scope, const char *name, const char *const *options, const tw_unit *unit)
{
    tw_text empty = {.arena = scope->arena};
    tw_bundle_writer writer = {.scope = scope, .source = empty, .entries = empty};
    size_t option_count = 0, file_count;
    while (options[option_count])
        option_count++;
    const tw_unit_file *files = tw_unit_files(unit, &file_count);

    put_string(&writer.source, name);
    put_word(&writer.source, option_count);
    for (size_t i = 0; i < option_count; i++)
        put_string(&writer.source, options[i]);
    put_word(&writer.source, file_count);
    for (size_t i = 0; i < file_count; i++) {
        put_string(&writer.source, files[i].path);
        put_field(&writer.source, files[i].text, files[i].size);
    }
    writer.identity = tw_hash_bytes((tw_hash){{0}}, writer.source.data, writer.source.length);
    return writer;
}

static void add_entry(tw_bundle_writer *writer, const tw_bundle_target *to, tw_hash subject, tw_variant variant)
{
    const tw_code *code = tw_variant_code(writer->scope, variant, &to->target);
    tw_hash code_hash = tw_hash_code(code, to->backend->name, to->target.name);
    size_t index = 0;
    while (index < writer->codes.count && !tw_same_hash(writer->codes.items[index].hash, code_hash))
        index++;
    if (index == writer->codes.count)
        TW_PUSH(writer->scope->arena, writer->codes, ((tw_bundle_code){*to, code, code_hash}));
    put_string(&writer->entries, to->backend->name);
    put_string(&writer->entries, to->target.name);
    put_field(&writer->entries, &subject, sizeof subject);
    put_field(&writer->entries, variant.facts, code->plan->fact_words * sizeof *variant.facts);
    put_field(&writer->entries, &code_hash, sizeof code_hash);
    put_word(&writer->entries, index);
    writer->entry_count++;
}

// A kernel may be too large for a GPU and still be of use on the CPU.
static bool fits(const tw_plan_info *plan, const tw_target *target)
{
    if (target->model == TW_TARGET_LOOPS || plan->shared_size <= target->max_shared_size)
        return true;
    fprintf(stderr, "twill: left out '%s' for %s, which has %zu bytes of group memory, not %zu\n",
            plan->signature->name, target->name, target->max_shared_size, plan->shared_size);
    return false;
}

void tw_bundle_add_kernel(tw_bundle_writer *writer, tw_hash program, const tw_unit *unit, const tw_signature *kernel,
                          const void *block)
{
    tw_variant variant = tw_variant_new(writer->scope, unit, kernel, block);
    tw_hash subject = tw_bundle_subject(program, kernel, block);
    for (size_t t = 0; t < writer->targets.count; t++)
        if (fits(tw_plan_describe(variant.plan), &writer->targets.items[t].target))
            for (size_t i = 0; tw_plan_likely_facts(variant.plan, i, variant.facts); i++)
                add_entry(writer, &writer->targets.items[t], subject, variant);
}

void tw_bundle_add_own_program(tw_bundle_writer *writer, const char *path, bool gpus_only)
{
    const tw_unit *unit = tw_scope_own_unit(writer->scope, tw_unit_embedded(NULL, path, NULL));
    const void *block = tw_arena_alloc(writer->scope->arena, TW_ABI_MAX_ARGS_SIZE, 1);
    for (size_t k = 0; k < tw_unit_kernel_count(unit); k++) {
        const tw_signature *kernel = tw_unit_kernel(unit, k);
        tw_variant variant = tw_variant_new(writer->scope, unit, kernel, block);
        tw_hash subject = tw_bundle_subject(tw_own_program_identity((tw_hash){{0}}, path, NULL), kernel, block);
        for (size_t t = 0; t < writer->targets.count; t++)
            if (!gpus_only || writer->targets.items[t].target.is_gpu)
                add_entry(writer, &writer->targets.items[t], subject, variant);
    }
}

// ---- Compiling ----

typedef struct {
    const tw_bundle_code *code;
    tw_blob binary;
    tw_failure failure;
} compilation;

// Through the cache, so that a rebuild compiles only the kernels that changed.
static tw_status compile(const tw_bundle_code *code, tw_blob *binary)
{
    const tw_backend *backend = code->to.backend;
    char compiler[TW_COMPILER_IDENTITY_SIZE] = "";
    TW_TRY(backend->compiler_identity(NULL, compiler, sizeof compiler));
    tw_hash key = tw_cache_key(tw_hash_string(code->hash, "ahead of time"), compiler);
    if (tw_cache_load(key, binary))
        return TW_OK;
    TW_TRY(backend->compile(NULL, &code->to.target, code->code, binary));
    tw_cache_store(key, binary);
    return TW_OK;
}

static void compile_range(const void *data, void *scratch, uint64_t begin, uint64_t end)
{
    (void)scratch;
    compilation *all = (compilation *)data;
    for (compilation *c = all + begin; c < all + end; c++)
        if (compile(c->code, &c->binary) != TW_OK)
            tw_failure_save(&c->failure);
}

static void put_binaries(tw_text *out, const tw_bundle_writer *writer)
{
    size_t count = writer->codes.count;
    compilation *all = TW_NEW_ARRAY(writer->scope->arena, compilation, count);
    for (size_t i = 0; i < count; i++)
        all[i].code = &writer->codes.items[i];
    tw_device_traits host = {0};
    tw_require(writer->scope, tw_host_describe(&host));
    tw_pool *pool = tw_pool_new(host.compute_units);
    tw_require(writer->scope, pool ? TW_OK : tw_fail_no_memory());
    tw_pool_run(pool, &(tw_job){.run = compile_range, .data = all, .count = count, .step_cost = UINT32_MAX}, NULL);
    tw_pool_free(pool);

    for (size_t i = 0; i < count; i++)
        if (all[i].failure.status == TW_OK)
            tw_scope_own_with(writer->scope, all[i].binary.data, free);
    for (size_t i = 0; i < count; i++) {
        if (all[i].failure.status != TW_OK)
            tw_require(writer->scope, tw_failure_restore(&all[i].failure));
        put_field(out, all[i].binary.data, all[i].binary.size);
    }
}

tw_text tw_bundle_end(const tw_bundle_writer *writer)
{
    tw_text body = {.arena = writer->scope->arena}, bundle = body;
    tw_text_append(&body, writer->source.data, writer->source.length);
    put_word(&body, writer->codes.count);
    if (writer->codes.count > 0)
        put_binaries(&body, writer);
    put_word(&body, writer->entry_count);
    if (writer->entry_count > 0)
        tw_text_append(&body, writer->entries.data, writer->entries.length);

    tw_hash checksum = tw_hash_bytes((tw_hash){{0}}, body.data, body.length);
    tw_text_put(&bundle, TW_BUNDLE_MAGIC);
    tw_text_append(&bundle, (const char *)&checksum, sizeof checksum);
    tw_text_append(&bundle, body.data, body.length);
    return bundle;
}
