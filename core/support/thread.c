#include "support/thread.h"

#include <signal.h>
#include <stdint.h>

// A thread's stack also holds every library's thread-local variables.
enum { SPARE_STACK = 4 << 20 };

bool tw_thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *data)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, stack_size);
    sigset_t all, saved;
    sigfillset(&all);
    // A handler can only report these from the thread that raised them.
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    bool started = pthread_create(thread, &attributes, run, data) == 0;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

// 0 on a stack that is not the thread's own, such as a coroutine's.
static size_t stack_left(void)
{
    // Kept, since the main thread's bounds are read from /proc.
    static _Thread_local void *bottom;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (!size && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom;
    return left < size ? left : 0;
}

void tw_call_with_stack(size_t needed, void *(*job)(void *), void *data)
{
    pthread_t thread;
    if (stack_left() < needed && tw_thread_start(&thread, needed + SPARE_STACK, job, data))
        pthread_join(thread, NULL);
    else
        job(data);
}
