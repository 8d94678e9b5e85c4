// The host's thread pool, and what sizes it.
#include "backends/host/host.h"
#include "backends/host/machine.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <ftw.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(cpu_pool, .timeout = 60);

enum { THREADS = 4, SCRATCH_SIZE = 1000 };

// Counts each step's visits through the scratch memory, which would lose some if two threads shared it.
static void visit(const void *data, void *scratch, uint64_t begin, uint64_t end)
{
    unsigned char *visits = (unsigned char *)data;
    volatile uint64_t *step = (uint64_t *)((char *)scratch + SCRATCH_SIZE) - 1;
    for (*step = begin; *step < end; ++*step)
        visits[*step]++;
}

static bool visits_each_once(tw_pool *pool, uint64_t count, uint64_t cost)
{
    tw_scratch scratch = {0};
    unsigned char *visits = calloc(count + 1, 1);
    bool right = visits && tw_scratch_reserve(&scratch, SCRATCH_SIZE);
    if (right)
        tw_pool_run(pool, &(tw_job){visit, visits, count, cost, SCRATCH_SIZE}, scratch.data);
    for (uint64_t i = 0; right && i <= count; i++)
        right = visits[i] == (i < count);
    free(visits);
    free(scratch.data);
    return right;
}

static void *run_many(void *pool)
{
    const uint64_t costs[] = {0, 1, 300, 100000, UINT64_MAX};
    bool right = true;
    for (uint64_t count = 1; count < 200000; count += count / 4 + 1)
        for (size_t i = 0; i < TW_COUNT(costs); i++)
            right &= visits_each_once(pool, count, costs[i]);
    return right ? pool : NULL;
}

Test(cpu_pool, runs_each_step_once_for_several_callers)
{
    tw_pool *pool = tw_pool_new(THREADS);
    cr_assert(run_many(pool));
    pthread_t callers[3];
    for (size_t i = 0; i < TW_COUNT(callers); i++)
        cr_assert_eq(pthread_create(&callers[i], NULL, run_many, pool), 0);
    for (size_t i = 0; i < TW_COUNT(callers); i++) {
        void *result;
        pthread_join(callers[i], &result);
        cr_expect(result);
    }
    tw_pool_free(pool);
}

typedef struct {
    pthread_barrier_t all_present;
    atomic_int rounding_to_nearest, blocking_signals;
} roll_call;

// Ends only if each step has a thread of its own.
static void answer(const void *data, void *scratch, uint64_t begin, uint64_t end)
{
    (void)scratch;
    roll_call *call = (roll_call *)data;
    volatile float one = 1, tiny = 0x1p-40f;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (; begin < end; begin++) {
        call->rounding_to_nearest += one + tiny == 1;
        call->blocking_signals += sigismember(&blocked, SIGINT);
        pthread_barrier_wait(&call->all_present);
    }
}

static void call_roll(tw_pool *pool)
{
    roll_call call = {0};
    pthread_barrier_init(&call.all_present, NULL, THREADS);
    tw_pool_run(pool, &(tw_job){answer, &call, THREADS, UINT32_MAX, 0}, NULL);
    pthread_barrier_destroy(&call.all_present);
    cr_expect_eq(call.rounding_to_nearest, THREADS);
    cr_expect_eq(call.blocking_signals, THREADS - 1);
}

Test(cpu_pool, wakes_every_worker_in_the_default_mode_and_without_signals)
{
    tw_pool *pool = tw_pool_new(THREADS);
    fesetround(FE_UPWARD);
    for (int round = 0; round < 20; round++) {
        call_roll(pool);
        usleep((useconds_t)round * 100);
    }
    volatile float one = 1, tiny = 0x1p-40f;
    cr_expect_gt(one + tiny, 1);
    tw_pool_free(pool);
}

Test(cpu_pool, child_of_a_fork_frees_the_pool_and_makes_another)
{
#ifdef __SANITIZE_THREAD__
    cr_skip_test("ThreadSanitizer forbids threads after a fork");
#endif
    tw_pool *pool = tw_pool_new(THREADS);
    call_roll(pool);
    pid_t child = fork();
    if (child == 0) {
        tw_pool_free(pool);
        _exit(!visits_each_once(tw_pool_new(THREADS), 1000, UINT32_MAX));
    }
    int ending = -1;
    waitpid(child, &ending, 0);
    cr_expect_eq(ending, 0);
    tw_pool_free(pool);
}

Test(cpu_pool, thread_count_follows_its_variable)
{
    setenv("TWILL_THREADS", "7", 1);
    cr_expect_eq(tw_host_thread_count(), 7);
    const char *const wrong[] = {"0", "-1", "4x", "many", "1025"};
    for (size_t i = 0; i < TW_COUNT(wrong); i++) {
        tw_device_traits traits;
        setenv("TWILL_THREADS", wrong[i], 1);
        cr_expect_eq(tw_host_describe(&traits), TW_ERR_ARGUMENT);
        cr_expect(strstr(tw_last_error()->message, "TWILL_THREADS"));
    }
}

static void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    cr_assert(file);
    fputs(text, file);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

Test(cpu_pool, quota_is_the_least_among_ancestors_rounded_up)
{
    char root[] = "/tmp/twill-cgroup-XXXXXX";
    cr_assert(mkdtemp(root) && chdir(root) == 0);
    cr_assert(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0 && mkdir("cpu", 0700) == 0);
    write_text("unified", "0::/a/b\n");
    write_text("a/b/cpu.max", "max 100000\n");
    cr_expect_eq(tw_host_quota("unified", root), UINT32_MAX);
    write_text("a/cpu.max", "250000 100000\n");
    cr_expect_eq(tw_host_quota("unified", root), 3);

    write_text("legacy", "3:cpuset:/a\n2:cpu,cpuacct:/hidden/from/the/container\n");
    write_text("cpu/cpu.cfs_period_us", "100000\n");
    write_text("cpu/cpu.cfs_quota_us", "-1\n");
    cr_expect_eq(tw_host_quota("legacy", root), UINT32_MAX);
    write_text("cpu/cpu.cfs_quota_us", "200000\n");
    cr_expect_eq(tw_host_quota("legacy", root), 2);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

Test(cpu_pool, equal_buffers_start_at_different_places_in_a_page)
{
    const size_t sizes[] = {1 << 16, 1 << 22};
    for (size_t s = 0; s < TW_COUNT(sizes); s++) {
        tw_memory memories[8];
        for (size_t i = 0; i < TW_COUNT(memories); i++) {
            cr_assert_eq(tw_host_memory_new(NULL, sizes[s], &memories[i]), TW_OK);
            cr_expect_eq(memories[i].address % 256, 0);
            ((char *)(uintptr_t)memories[i].address)[sizes[s] - 1] = 1;
            for (size_t j = 0; j < i; j++)
                cr_expect_neq(memories[i].address % 4096, memories[j].address % 4096);
        }
        for (size_t i = 0; i < TW_COUNT(memories); i++)
            tw_host_memory_free(NULL, &memories[i]);
    }
    cr_expect_eq(tw_host_memory_new(NULL, SIZE_MAX - 1, &(tw_memory){0}), TW_ERR_MEMORY);
}
