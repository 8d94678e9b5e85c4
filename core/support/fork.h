// What lets the child of a fork use Twill, whatever the parent's other threads were doing.
#pragma once

// Starts all that follows. It is called before any device is listed or opened.
void tw_watch_forks(void);

// Grows by one in the child of each fork.
extern unsigned tw_process_number;

// A fork waits while any thread is between these two. They surround brief work under a lock that a child would inherit
// and need, such as the dynamic loader's. That work must not fork.
void tw_forks_delay(void);
void tw_forks_allow(void);
