// Stands between the host and a vendor's driver or compiler, which take liberties with the process: they install
// signal handlers, raise limits and read numbers by the locale. Inside a guard the thread has the C locale and the
// default floating-point mode, which threads started there inherit. Leaving it undoes what the vendor's code changed.
// A guard costs some microseconds, so it surrounds start-up and compilation, never a launch.
#pragma once

#include <fenv.h>
#include <locale.h>
#include <signal.h>
#include <sys/resource.h>

typedef struct {
    struct sigaction actions[NSIG];
    stack_t signal_stack;
    struct rlimit stack_limit, file_limit;
    fenv_t float_mode;
    locale_t c_locale, thread_locale;
} tw_guard;

void tw_guard_enter(tw_guard *guard);
void tw_guard_leave(const tw_guard *guard);
