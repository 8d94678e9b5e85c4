// The backends of this build and their devices. No other file of the core names a backend.
#include "registry.h"

#include "resource.h"

#include <stdio.h>
#include <string.h>

extern const tw_backend tw_cuda_backend, tw_opencl_backend, tw_cpu_backend, tw_reference_backend;

const tw_backend *const tw_backends[] = {
#ifdef TW_WITH_CUDA
    &tw_cuda_backend,
#endif
#ifdef TW_WITH_OPENCL
    &tw_opencl_backend,
#endif
    &tw_cpu_backend,    &tw_reference_backend, NULL,
};

// For each backend, 1 + the number of the process that first asked it for devices, or 0.
static atomic_uint first_asked_by[TW_COUNT(tw_backends)];

bool tw_backend_has_driver(const tw_backend *backend)
{
    return backend != &tw_cpu_backend && backend != &tw_reference_backend;
}

const tw_backend *tw_backend_named(const char *name)
{
    char known[64] = "";
    for (const tw_backend *const *backend = tw_backends; *backend; backend++) {
        if (strcmp((*backend)->name, name) == 0)
            return *backend;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", (*backend)->name);
    }
    tw_fail(TW_ERR_UNAVAILABLE, "there is no backend '%s' in this build of Twill, which has %s", name, known);
    return NULL;
}

tw_status tw_backend_device_count(const tw_backend *backend, int *count)
{
    tw_watch_forks();
    for (size_t i = 0; tw_backends[i]; i++) {
        unsigned asker = 0;
        if (tw_backends[i] == backend && tw_backend_has_driver(backend) &&
            !atomic_compare_exchange_strong(&first_asked_by[i], &asker, tw_process_number + 1) &&
            asker != tw_process_number + 1)
            return tw_fail(TW_ERR_UNAVAILABLE, "the %s driver cannot be used after a fork", backend->name);
    }
    return backend->device_count(count);
}

void tw_describe_device(const tw_backend *backend, int index, const tw_device_traits *traits, tw_device_info *info)
{
    *info = (tw_device_info){.memory_size = traits->memory_size,
                             .max_buffer_size = traits->max_buffer_size,
                             .max_shared_size = traits->max_shared_size,
                             .max_private_size = traits->max_private_size,
                             .max_group_items = traits->max_group_items,
                             .compute_units = traits->compute_units,
                             .is_gpu = traits->is_gpu,
                             .has_double = traits->has_double,
                             .has_atomics64 = traits->has_atomics64,
                             .has_fence = traits->has_fence,
                             .exact_float = traits->exact_float};
    if (tw_backend_has_driver(backend))
        snprintf(info->selector, sizeof info->selector, "%s:%d", backend->name, index);
    else
        snprintf(info->selector, sizeof info->selector, "%s", backend->name);
    snprintf(info->backend, sizeof info->backend, "%s", backend->name);
    snprintf(info->name, sizeof info->name, "%s", traits->name);
    snprintf(info->driver, sizeof info->driver, "%s", traits->driver);
}

tw_status tw_hand_over_info(const tw_device_info *info, tw_device_info *to, size_t size)
{
    if (!to)
        return tw_fail(TW_ERR_ARGUMENT, "the tw_device_info to fill is NULL");
    memset(to, 0, size);
    memcpy(to, info, size < sizeof *info ? size : sizeof *info);
    return TW_OK;
}

void tw_note_failure(char *notes, size_t size, const char *subject)
{
    size_t used = strlen(notes);
    snprintf(notes + used, size - used, "%s: %.500s\n", subject, tw_last_error()->message);
}

// A walk over all devices. Backends remember theirs, so the core keeps no list, which a fork would make stale.
typedef struct {
    int wanted, count;
    tw_device_info info; // of the wanted one
    char absences[2048];
} census;

static void count_backend(census *census, const tw_backend *backend)
{
    int count = 0;
    if (tw_backend_device_count(backend, &count) != TW_OK) {
        tw_note_failure(census->absences, sizeof census->absences, backend->name);
        return;
    }
    for (int i = 0; i < count; i++) {
        tw_device_traits traits = {0};
        if (backend->device_describe(i, &traits) != TW_OK)
            tw_note_failure(census->absences, sizeof census->absences, backend->name);
        else if (census->count++ == census->wanted)
            tw_describe_device(backend, i, &traits, &census->info);
    }
}

static census take_census(int wanted)
{
    census census = {.wanted = wanted};
    tw_failure earlier;
    tw_failure_save(&earlier);
#ifndef TW_WITH_CUDA
    strcat(census.absences, "cuda: this build of Twill was made without the toolkit of CUDA 12 or later\n");
#endif
#ifndef TW_WITH_OPENCL
    strcat(census.absences, "opencl: this build of Twill was made without the OpenCL headers\n");
#endif
    for (const tw_backend *const *backend = tw_backends; *backend; backend++)
        count_backend(&census, *backend);
    tw_failure_restore(&earlier);
    return census;
}

int tw_device_count(void)
{
    return take_census(-1).count;
}

tw_status tw_device_info_sized(int index, tw_device_info *info, size_t size)
{
    census census = take_census(index);
    if (index < 0 || index >= census.count)
        return tw_fail(TW_ERR_ARGUMENT, "tw_device_info: there is no device %d, since there are %d", index,
                       census.count);
    return tw_hand_over_info(&census.info, info, size);
}

const char *tw_device_absences(void)
{
    static _Thread_local census latest;
    latest = take_census(-1);
    return latest.absences;
}
