// What the machine gives this process.
#pragma once

#include <stdint.h>

enum { TW_HOST_MAX_THREADS = 1024 };

// The processors in the affinity mask, or fewer where a cgroup's quota is lower. TWILL_THREADS overrides both.
// Returns 0 if that variable is not a number from 1 to TW_HOST_MAX_THREADS.
uint32_t tw_host_thread_count(void);

// The whole processors that quotas allow, or UINT32_MAX. `memberships` is a file like /proc/self/cgroup, and `root` a
// folder like /sys/fs/cgroup.
uint32_t tw_host_quota(const char *memberships, const char *root);

uint64_t tw_host_memory_size(void);

// A monotonic clock.
uint64_t tw_host_nanoseconds(void);
