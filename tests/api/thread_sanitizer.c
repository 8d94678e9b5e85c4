// Lets Criterion start under ThreadSanitizer. Criterion maps memory at addresses that it draws with rand_r, and the
// sanitizer forbids nearly all of them, so this rand_r draws only from a range that it allows on x86-64.
#include <stdlib.h>

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define __SANITIZE_THREAD__ 1
#endif
#endif

#if defined(__SANITIZE_THREAD__) && defined(__x86_64__)

int rand_r(unsigned *seed)
{
    const unsigned long criterion_base = 0x200000000000, allowed_base = 0x550000000000, step = 1 << 24, steps = 4096;
    return (int)((allowed_base - criterion_base) / step + ++*seed % steps);
}

#endif
