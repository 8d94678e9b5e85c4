// Threads of Twill's own, and room on the stack for work that recurses.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

// The thread takes no signals, which are for the program's own threads.
bool tw_thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *data);

// Calls `job` with `needed` bytes of stack: the caller's if it has so much left, else that of a thread which the caller
// waits for. If no thread can be started, the caller's has to do.
void tw_call_with_stack(size_t needed, void *(*job)(void *), void *data);
