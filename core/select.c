// From a selector to an open accelerator, falling back past devices that do not work.
#include "accel.h"
#include "program.h"
#include "registry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const tw_bundle *bundle;
    char passed_over[TW_NOTES_SIZE];
} search;

static tw_status run_probe(tw_accel *accel)
{
    enum { QUESTION = 41 };
    tw_program *program = tw_accel_program(accel, TW_PROBE_PATH, NULL);
    tw_buffer *cell = program ? tw_buffer_new(accel, int32_t, 1) : NULL;
    if (!cell)
        return tw_failed();
    int32_t answer = 0;
    tw_status status = tw_launch(accel->stream, tw_program_kernel(program, "probe"), TW_GRID(1), QUESTION, cell);
    if (status == TW_OK)
        status = tw_read(accel->stream, &answer, cell, 1);
    tw_release(cell);
    if (status == TW_OK && answer != QUESTION + 1)
        return tw_fail(TW_ERR_DRIVER, "a trial kernel gave %d instead of %d", answer, QUESTION + 1);
    return status;
}

// With `trial`, it opens a device only if that can compile, or find in the bundle, a kernel and run it.
static tw_accel *open_device(const search *search, const tw_backend *backend, int index, bool trial)
{
    tw_accel *accel = tw_accel_open_on(backend, index);
    if (!accel || ((!search->bundle || tw_accel_add_bundle(accel, search->bundle) == TW_OK) &&
                   (!trial || run_probe(accel) == TW_OK)))
        return accel;
    tw_release(accel);
    return NULL;
}

static tw_accel *open_first_gpu(search *search, const tw_backend *backend)
{
    int count = 0;
    if (tw_backend_device_count(backend, &count) != TW_OK) {
        tw_note_failure(search->passed_over, sizeof search->passed_over, backend->name);
        return NULL;
    }
    for (int i = 0; i < count; i++) {
        tw_device_traits traits = {0};
        tw_status status = backend->device_describe(i, &traits);
        if (status == TW_OK && !traits.is_gpu)
            status = tw_fail(TW_ERR_UNAVAILABLE, "%s is not a GPU", traits.name);
        tw_accel *accel = status == TW_OK ? open_device(search, backend, i, true) : NULL;
        if (accel)
            return accel;
        char selector[32];
        snprintf(selector, sizeof selector, "%s:%d", backend->name, i);
        tw_note_failure(search->passed_over, sizeof search->passed_over, selector);
    }
    return NULL;
}

static tw_accel *open_default(search *search)
{
    const tw_backend *const *backend = tw_backends;
    for (; tw_backend_has_driver(*backend); backend++) {
        tw_accel *accel = open_first_gpu(search, *backend);
        if (accel)
            return accel;
    }
    return open_device(search, *backend, 0, false);
}

typedef struct {
    char text[64], backend[64];
    int index;
} choice;

// Reads "backend" or "backend:index", and moves to the comma or the end that follows.
static bool read_choice(const char **cursor, choice *choice)
{
    const char *start = *cursor + strspn(*cursor, " ");
    size_t length = strcspn(start, ", ");
    *cursor = start + length + strspn(start + length, " ");
    if (length == 0 || length >= sizeof choice->text || (**cursor && **cursor != ','))
        return false;
    snprintf(choice->text, sizeof choice->text, "%.*s", (int)length, start);
    size_t name_length = strcspn(choice->text, ":");
    snprintf(choice->backend, sizeof choice->backend, "%.*s", (int)name_length, start);
    choice->index = 0;
    if (name_length == length)
        return true;
    const char *digits = choice->text + name_length + 1;
    size_t digit_count = strspn(digits, "0123456789");
    choice->index = (int)strtol(digits, NULL, 10);
    return digit_count >= 1 && digit_count <= 9 && !digits[digit_count];
}

static bool is_selector(const char *cursor)
{
    choice choice;
    while (read_choice(&cursor, &choice))
        if (!*cursor++)
            return true;
    return false;
}

static tw_accel *open_listed(search *search, const char *selector, const char *origin)
{
    if (!is_selector(selector)) {
        tw_fail(TW_ERR_ARGUMENT, "%s'%s' is not a device selector such as cpu, cuda:1 or cuda,cpu", origin, selector);
        return NULL;
    }
    choice choice;
    for (const char *cursor = selector; read_choice(&cursor, &choice); cursor++) {
        bool is_last = !*cursor; // with nothing to fall back on, a trial would only cost time
        const tw_backend *backend = tw_backend_named(choice.backend);
        tw_accel *accel = backend ? open_device(search, backend, choice.index, !is_last) : NULL;
        if (accel)
            return accel;
        tw_note_failure(search->passed_over, sizeof search->passed_over, choice.text);
        if (is_last)
            break;
    }
    int length = (int)strlen(search->passed_over) - 1;
    tw_fail(tw_failed(), "cannot open %s'%s': %.*s", origin, selector, length, search->passed_over);
    return NULL;
}

tw_accel *tw_accel_open_for(const char *selector, const tw_bundle *bundle)
{
    tw_failure earlier;
    tw_failure_save(&earlier);
    search search = {.bundle = bundle};
    const char *setting = getenv("TWILL_DEVICE");
    tw_accel *accel = selector              ? open_listed(&search, selector, "")
                      : setting && *setting ? open_listed(&search, setting, "TWILL_DEVICE=")
                                            : open_default(&search);
    if (!accel)
        return NULL;
    memcpy(accel->passed_over, search.passed_over, sizeof search.passed_over);
    for (const char *line = search.passed_over; *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        tw_log("passed over %.*s", (int)length, line);
        line += length;
    }
    tw_log("opened %s, %s", accel->info.selector, accel->info.name);
    tw_failure_restore(&earlier);
    return accel;
}

tw_accel *tw_accel_open(const char *selector)
{
    return tw_accel_open_for(selector, NULL);
}
