// `twill devices`
#include "command.h"

static void print_device(const tw_device_info *info)
{
    const double gibibyte = 1 << 30;
    printf("%-10s %s (%s; %u unit%s, %.1f GiB)", info->selector, info->name, info->driver, info->compute_units,
           info->compute_units == 1 ? "" : "s", (double)info->memory_size / gibibyte);
    printf("%s%s%s%s\n", info->has_double ? "" : ", no double", info->has_atomics64 ? "" : ", no 64-bit atomics",
           info->has_fence ? "" : ", no fence", info->exact_float ? "" : ", inexact float");
}

static tw_exit list_devices(tw_scope *scope, const tw_request *request)
{
    if (request->file)
        TW_REFUSE(scope->arena, "'twill devices' takes no arguments, and got '%.60s'", request->file);
    int count = tw_device_count();
    for (int i = 0; i < count; i++) {
        tw_device_info info;
        tw_require(scope, tw_device_info(i, &info));
        print_device(&info);
    }
    fflush(stdout);
    tw_strings absences = tw_strings_split(scope->arena, tw_device_absences(), "\n");
    for (size_t i = 0; i < absences.count; i++)
        fprintf(stderr, "%s\n", absences.items[i]);
    return count ? TW_EXIT_FINE : TW_EXIT_NO_DEVICE;
}

const tw_command tw_devices_command = {
    .name = "devices",
    .summary = "list the devices that can run kernels",
    .usage = "Usage: twill devices\n\n"
             "Prints a line for each usable device, beginning with the selector that --on takes.\n"
             "Then it says, on standard error, why a backend has none.\n",
    .run = list_devices,
};
