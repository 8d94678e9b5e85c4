// Asks Linux what the machine gives this process.
#include "backends/host/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

// Reads the numbers that begin a file. Those that are missing, or are words such as "max", come out as 0.
static void read_numbers(const char *folder, const char *name, long long *numbers, int count)
{
    char path[PATH_MAX], line[64] = "";
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = 0;
        fclose(file);
    }
    char *rest = line;
    for (int i = 0; i < count; i++)
        numbers[i] = strtoll(rest, &rest, 10);
}

static uint32_t folder_quota(const char *folder, bool unified)
{
    long long share[2]; // of the first number of microseconds in each period of the second
    if (unified) {
        read_numbers(folder, "cpu.max", share, 2);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &share[0], 1);
        read_numbers(folder, "cpu.cfs_period_us", &share[1], 1);
    }
    if (share[0] <= 0 || share[1] <= 0 || share[0] / share[1] >= UINT32_MAX)
        return UINT32_MAX;
    return (uint32_t)((share[0] - 1) / share[1] + 1);
}

// Every ancestor's quota binds too. A container may see only the top of the path, so folders may be missing.
static uint32_t group_quota(const char *root, const char *group, bool unified)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, unified ? "" : "/cpu", group) >= PATH_MAX)
        return UINT32_MAX;
    uint32_t quota = UINT32_MAX;
    for (char *end = folder + strlen(folder); end && end >= folder + strlen(root); end = strrchr(folder, '/')) {
        *end = 0;
        quota = lesser(quota, folder_quota(folder, unified));
    }
    return quota;
}

static bool lists_cpu(char *controllers)
{
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return true;
    return false;
}

uint32_t tw_host_quota(const char *memberships, const char *root)
{
    uint32_t quota = UINT32_MAX;
    FILE *file = fopen(memberships, "re");
    if (!file)
        return quota;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) { // number:controllers:path
        line[strcspn(line, "\n")] = 0;
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        bool unified = !*controllers;
        if (unified || lists_cpu(controllers))
            quota = lesser(quota, group_quota(root, group, unified));
    }
    fclose(file);
    return quota;
}

static uint32_t processor_count(void)
{
    cpu_set_t mask[8]; // Linux has at most 8192 processors
    if (sched_getaffinity(0, sizeof mask, mask) != 0)
        return 1;
    return (uint32_t)CPU_COUNT_S(sizeof mask, mask);
}

uint32_t tw_host_thread_count(void)
{
    const char *wanted = getenv("TWILL_THREADS");
    if (wanted && *wanted) {
        char *end;
        long count = strtol(wanted, &end, 10);
        return *end || count < 1 || count > TW_HOST_MAX_THREADS ? 0 : (uint32_t)count;
    }
    uint32_t quota = tw_host_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    return lesser(lesser(processor_count(), quota), TW_HOST_MAX_THREADS);
}

uint64_t tw_host_memory_size(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t tw_host_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
