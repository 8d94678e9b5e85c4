#include "support/fork.h"

#include <pthread.h>

unsigned tw_process_number;

// Those who delay forks are its readers, so they never wait for each other, whatever other locks they hold.
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;

void tw_forks_delay(void)
{
    pthread_rwlock_rdlock(&gate);
}

void tw_forks_allow(void)
{
    pthread_rwlock_unlock(&gate);
}

static void before_fork(void)
{
    pthread_rwlock_wrlock(&gate);
}

// The lock knows its writer by a thread id, which the fork has changed, so the child cannot unlock it.
static void enter_child(void)
{
    tw_process_number++;
    pthread_rwlock_init(&gate, NULL);
}

static void add_handlers(void)
{
    pthread_atfork(before_fork, tw_forks_allow, enter_child);
}

void tw_watch_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_handlers);
}
