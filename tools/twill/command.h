// The subcommands. To add one, define it in a file of its own and list it in main.c.
#pragma once

#include "request.h"
#include "scope.h"

typedef enum {
    TW_EXIT_FINE,
    TW_EXIT_FINDING, // a fault, a disagreement or a finding
    TW_EXIT_REFUSED, // wrong usage, a refused argument or a compile error
    TW_EXIT_NO_DEVICE,
} tw_exit;

typedef struct {
    const char *name, *summary;
    const char *usage; // what --help says before the options
    uint64_t takes;    // options, other than --help
    bool needs_file;
    // A failure that it raises is printed, and decides the exit status.
    tw_exit (*run)(tw_scope *scope, const tw_request *request);
} tw_command;

extern const tw_command tw_devices_command, tw_run_command, tw_compile_command, tw_conform_command, tw_explain_command;
