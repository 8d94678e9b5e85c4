// Reading bundles, and finding code in them.
#include "bundle.h"

#include "program.h"

#include <stdlib.h>
#include <string.h>

enum { MAGIC_SIZE = sizeof TW_BUNDLE_MAGIC - 1, HEADER_SIZE = MAGIC_SIZE + sizeof(tw_hash), WORD = sizeof(uint64_t) };

struct tw_shipment {
    tw_shipment *next;
    tw_hash checksum, identity;
    const char *name;
    const char **options;
    tw_unit_file *files;
    size_t file_count;
    tw_bundle_entry *entries; // those that the device can run
    size_t entry_count;
    uint64_t words[]; // the bundle after its header
};

// Past the end, or after any other failure, a reader gives zeros and empty strings.
typedef struct {
    uint64_t *at, *end;
    tw_status status;
} reader;

static tw_status refuse_bundle(void)
{
    return tw_fail(TW_ERR_ARGUMENT,
                   "the bundle is damaged, or is for another version of Twill than %s; make it again "
                   "with 'twill compile FILE -o OUT.c'",
                   tw_version());
}

static bool expect(reader *r, bool holds)
{
    if (!holds && r->status == TW_OK)
        r->status = refuse_bundle();
    return r->status == TW_OK;
}

static uint64_t read_word(reader *r)
{
    return expect(r, r->at < r->end) ? *r->at++ : 0;
}

static tw_blob read_field(reader *r)
{
    static uint64_t nothing;
    size_t size = read_word(r);
    if (!expect(r, size / WORD < (size_t)(r->end - r->at)) || !expect(r, ((char *)r->at)[size] == '\0'))
        return (tw_blob){&nothing, 0};
    tw_blob field = {r->at, size};
    r->at += size / WORD + 1;
    return field;
}

static tw_hash read_hash(reader *r)
{
    tw_hash hash = {{0}};
    tw_blob field = read_field(r);
    if (expect(r, field.size == sizeof hash))
        memcpy(&hash, field.data, sizeof hash);
    return hash;
}

// Reads a count, and returns zeroed room for one more item than that.
static void *read_list(reader *r, size_t item_size, size_t *count)
{
    *count = read_word(r);
    void *items = expect(r, *count <= (size_t)(r->end - r->at)) ? calloc(*count + 1, item_size) : NULL;
    if (!items && r->status == TW_OK)
        r->status = tw_fail_no_memory();
    *count = items ? *count : 0;
    return items;
}

static void read_source(reader *r, tw_shipment *shipment)
{
    const uint64_t *start = r->at;
    shipment->name = read_field(r).data;
    size_t option_count;
    shipment->options = read_list(r, sizeof *shipment->options, &option_count);
    for (size_t i = 0; i < option_count; i++)
        shipment->options[i] = read_field(r).data;
    shipment->files = read_list(r, sizeof *shipment->files, &shipment->file_count);
    for (size_t i = 0; i < shipment->file_count; i++) {
        tw_blob path = read_field(r), text = read_field(r);
        shipment->files[i] = (tw_unit_file){path.data, text.data, text.size};
    }
    shipment->identity = tw_hash_bytes((tw_hash){{0}}, start, (size_t)(r->at - start) * WORD);
}

static void read_code(reader *r, const tw_accel *accel, tw_shipment *shipment)
{
    const tw_backend *backend = accel->backend;
    size_t binary_count, entry_count;
    tw_blob *binaries = read_list(r, sizeof *binaries, &binary_count);
    for (size_t i = 0; i < binary_count; i++)
        binaries[i] = read_field(r);
    shipment->entries = read_list(r, sizeof *shipment->entries, &entry_count);
    for (size_t i = 0; i < entry_count; i++) {
        const char *backend_name = read_field(r).data;
        tw_bundle_entry entry = {.target = read_field(r).data};
        entry.subject = read_hash(r);
        tw_blob facts = read_field(r);
        entry.facts = facts.data;
        entry.fact_words = facts.size / WORD;
        entry.code = read_hash(r);
        uint64_t index = read_word(r);
        if (!expect(r, index < binary_count) || strcmp(backend_name, backend->name) != 0 || !backend->target_rank)
            continue;
        entry.binary = binaries[index];
        entry.rank = backend->target_rank(entry.target);
        if (entry.rank <= backend->target_rank(accel->traits.target.name))
            shipment->entries[shipment->entry_count++] = entry;
    }
    free(binaries);
}

static void free_shipment(tw_shipment *shipment)
{
    free(shipment->options);
    free(shipment->files);
    free(shipment->entries);
    free(shipment);
}

static tw_shipment *read_shipment(const tw_accel *accel, const char *body, size_t size)
{
    tw_shipment *shipment = calloc(1, sizeof *shipment + size);
    if (!shipment) {
        tw_fail_no_memory();
        return NULL;
    }
    memcpy(shipment->words, body, size);
    reader r = {shipment->words, shipment->words + size / WORD, TW_OK};
    read_source(&r, shipment);
    read_code(&r, accel, shipment);
    if (r.status == TW_OK)
        return shipment;
    free_shipment(shipment);
    return NULL;
}

static bool is_whole(const tw_bundle *bundle, tw_hash *checksum)
{
    const char *data = bundle->data;
    if (!data || bundle->size < HEADER_SIZE || memcmp(data, TW_BUNDLE_MAGIC, MAGIC_SIZE) != 0)
        return false;
    memcpy(checksum, data + MAGIC_SIZE, sizeof *checksum);
    return tw_same_hash(*checksum, tw_hash_bytes((tw_hash){{0}}, data + HEADER_SIZE, bundle->size - HEADER_SIZE));
}

static const tw_shipment *receive(tw_accel *accel, const tw_bundle *bundle)
{
    tw_hash checksum;
    if (!is_whole(bundle, &checksum)) {
        refuse_bundle();
        return NULL;
    }
    pthread_mutex_lock(&accel->programs_lock);
    tw_shipment *shipment = accel->shipments;
    while (shipment && !tw_same_hash(shipment->checksum, checksum))
        shipment = shipment->next;
    if (!shipment) {
        shipment = read_shipment(accel, (const char *)bundle->data + HEADER_SIZE, bundle->size - HEADER_SIZE);
        if (shipment) {
            shipment->checksum = checksum;
            shipment->next = accel->shipments;
            accel->shipments = shipment;
        }
    }
    pthread_mutex_unlock(&accel->programs_lock);
    return shipment;
}

tw_status tw_accel_add_bundle(tw_accel *accel, const tw_bundle *bundle)
{
    return receive(accel, bundle) ? TW_OK : tw_failed();
}

void tw_accel_free_bundles(tw_accel *accel)
{
    while (accel->shipments) {
        tw_shipment *shipment = accel->shipments;
        accel->shipments = shipment->next;
        free_shipment(shipment);
    }
}

tw_program *tw_program_from_bundle(tw_accel *accel, const tw_bundle *bundle)
{
    if (!tw_usable(accel, __func__, "accelerator"))
        return NULL;
    if (!bundle) {
        tw_fail(TW_ERR_ARGUMENT, "%s: the bundle is NULL", __func__);
        return NULL;
    }
    const tw_shipment *shipment = receive(accel, bundle);
    if (!shipment)
        return NULL;
    tw_unit_input input = {.name = shipment->name, .files = shipment->files, .file_count = shipment->file_count};
    tw_program *program = tw_program_from_unit(accel, tw_unit_from_options(input, shipment->options));
    if (program) {
        program->identity = shipment->identity;
        program->from_bundle = true;
    }
    return program;
}

tw_hash tw_bundle_subject(tw_hash program, const tw_signature *kernel, const void *args)
{
    uint64_t values[TW_MAX_ARGS] = {0};
    size_t count = tw_specialized_values(kernel, args, values);
    return tw_hash_bytes(tw_hash_string(program, kernel->name), values, count * sizeof *values);
}

const tw_bundle_entry *tw_bundle_find(const tw_accel *accel, tw_hash subject, const uint64_t *facts, size_t fact_words)
{
    const tw_bundle_entry *best = NULL;
    int most = -1;
    for (const tw_shipment *shipment = accel->shipments; shipment; shipment = shipment->next) {
        for (const tw_bundle_entry *entry = shipment->entries; entry < shipment->entries + shipment->entry_count;
             entry++) {
            if (!tw_same_hash(entry->subject, subject) || entry->fact_words != fact_words)
                continue;
            int used = tw_facts_used(entry->facts, facts, fact_words);
            if (used >= 0 && (!best || entry->rank > best->rank || (entry->rank == best->rank && used > most))) {
                best = entry;
                most = used;
            }
        }
    }
    return best;
}
