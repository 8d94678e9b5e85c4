// What Criterion needs in order to run under a sanitiser. It is part of every suite.
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <stdlib.h>

static bool is_runner;

ReportHook(PRE_ALL)(struct criterion_test_set *tests)
{
    (void)tests;
    is_runner = true;
}

// Criterion's runner leaks a little. Each test has a process of its own, which is still searched.
int __lsan_is_turned_off(void)
{
    return is_runner;
}

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define __SANITIZE_THREAD__ 1
#endif
#endif

#if defined(__SANITIZE_THREAD__) && defined(__x86_64__)

// Criterion maps memory at addresses that it draws with rand_r. ThreadSanitizer forbids nearly all of them, so this one
// draws only from a range that it allows.
int rand_r(unsigned *seed)
{
    const unsigned long criterion_base = 0x200000000000, allowed_base = 0x550000000000, step = 1 << 24, steps = 4096;
    return (int)((allowed_base - criterion_base) / step + ++*seed % steps);
}

#endif
