// The thread pool. One caller at a time leads it: it deals a job's grains out evenly, opens the gate, and works. Each
// thread takes from the front of its own hand, which keeps repeated jobs on the same caches, and then steals from the
// backs of the others'. The leader waits only for threads that came through the gate, never for one that is asleep.
#include "backends/host/pool.h"

#include "backends/host/float_mode.h"
#include "backends/host/machine.h"
#include "support/thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LINE = 128, // processors fetch cache lines in pairs
    GRAINS_PER_THREAD = 128,
    BITES_PER_HAND = 8,   // a thread takes this fraction of its hand at a time, and leaves the rest to be stolen
    GRAIN_CYCLES = 2000,  // less would not pay for taking it
    THREAD_CYCLES = 8000, // less would not pay for one more thread
    SPIN_NANOSECONDS = 200000,
    STACK_SIZE = 8 << 20,
};

// The gate is one word: the job's number, the threads that it is for, whether it is open, and the workers inside.
enum { GATE_INSIDE = 0x7fff, GATE_OPEN = 0x8000, GATE_THREADS_SHIFT = 16, GATE_NUMBER_SHIFT = 32 };

// Grains from `begin` up to `end`.
typedef struct {
    uint32_t begin, end;
} span;

// Thread 0 is whoever leads.
typedef struct {
    _Alignas(LINE) _Atomic uint64_t hand; // a span
    tw_pool *pool;
    tw_scratch scratch;
    pthread_t handle;
} member;

// Where threads sleep once they have spun for long enough.
typedef struct {
    _Alignas(LINE) atomic_uint sleepers;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} bed;

struct tw_pool {
    _Alignas(LINE) _Atomic uint64_t gate;
    atomic_bool closing;
    // Written by the leader while the gate is shut and nobody is inside.
    tw_job job;
    uint64_t first, grain; // the step at which grain 0 begins, and the steps in a grain

    _Alignas(LINE) atomic_bool led;
    uint32_t threads, started, jobs;
    size_t scratch_size; // that every started worker has
    pid_t process;       // that started the workers

    bed for_work, for_workers;
    member members[];
};

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return (a - 1) / b + 1;
}

bool tw_scratch_reserve(tw_scratch *scratch, size_t size)
{
    if (size <= scratch->size)
        return true;
    void *data;
    if (posix_memalign(&data, LINE, size) != 0)
        return false;
    free(scratch->data);
    *scratch = (tw_scratch){data, size};
    return true;
}

// ---- Waiting ----

typedef bool condition(tw_pool *pool, uint64_t argument);

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

// Yields now and then, in case the thread that it waits for needs this very processor.
static bool spin_until(tw_pool *pool, condition *holds, uint64_t argument)
{
    for (uint64_t deadline = 0;; sched_yield()) {
        for (int i = 0; i < 512; i++) {
            if (holds(pool, argument))
                return true;
            relax();
        }
        uint64_t now = tw_host_nanoseconds();
        if (!deadline)
            deadline = now + SPIN_NANOSECONDS;
        else if (now > deadline)
            return false;
    }
}

// The first to wake wakes the rest, which spares the waker that time.
static void wait_until(tw_pool *pool, bed *bed, condition *holds, uint64_t argument)
{
    if (spin_until(pool, holds, argument))
        return;
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_mutex_lock(&bed->mutex);
    bed->sleepers++;
    bool slept = false;
    for (; !holds(pool, argument); slept = true)
        pthread_cond_wait(&bed->changed, &bed->mutex);
    bool others = --bed->sleepers > 0;
    pthread_mutex_unlock(&bed->mutex);
    if (slept && others)
        pthread_cond_broadcast(&bed->changed);
    pthread_setcancelstate(cancellation, NULL);
}

// Call after making the sleepers' condition hold.
static void wake(bed *bed)
{
    if (!bed->sleepers)
        return;
    pthread_mutex_lock(&bed->mutex);
    pthread_mutex_unlock(&bed->mutex);
    pthread_cond_signal(&bed->changed);
}

// ---- Sharing a job ----

static uint64_t pack(span grains)
{
    return (uint64_t)grains.end << 32 | grains.begin;
}

static span unpack(uint64_t hand)
{
    return (span){(uint32_t)hand, (uint32_t)(hand >> 32)};
}

static bool take_front(member *from, span *taken)
{
    uint64_t hand = atomic_load_explicit(&from->hand, memory_order_relaxed);
    for (span all = unpack(hand); all.begin < all.end; all = unpack(hand)) {
        *taken = (span){all.begin, all.begin + (uint32_t)divide_up(all.end - all.begin, BITES_PER_HAND)};
        if (atomic_compare_exchange_weak(&from->hand, &hand, pack((span){taken->end, all.end})))
            return true;
    }
    return false;
}

static bool take_back_half(member *from, span *taken)
{
    uint64_t hand = atomic_load_explicit(&from->hand, memory_order_relaxed);
    for (span all = unpack(hand); all.begin < all.end; all = unpack(hand)) {
        *taken = (span){all.begin + (all.end - all.begin) / 2, all.end};
        if (atomic_compare_exchange_weak(&from->hand, &hand, pack((span){all.begin, taken->begin})))
            return true;
    }
    return false;
}

// Gives one stolen grain, and puts the others in the thief's hand, which is empty.
static bool steal(tw_pool *pool, uint32_t thief, uint32_t threads, span *taken)
{
    for (uint32_t victim = thief + 1; victim != thief + threads; victim++) {
        span loot;
        if (take_back_half(&pool->members[victim < threads ? victim : victim - threads], &loot)) {
            *taken = (span){loot.begin, loot.begin + 1};
            atomic_store_explicit(&pool->members[thief].hand, pack((span){taken->end, loot.end}), memory_order_relaxed);
            return true;
        }
    }
    return false;
}

static void work(tw_pool *pool, uint32_t index, uint32_t threads, void *scratch)
{
    tw_job job = pool->job;
    uint64_t first = pool->first, grain = pool->grain;
    for (span s; take_front(&pool->members[index], &s) || steal(pool, index, threads, &s);)
        job.run(job.data, scratch, first + s.begin * grain, lesser(first + s.end * grain, job.count));
}

// ---- Workers ----

static bool has_news(tw_pool *pool, uint64_t seen)
{
    return pool->gate >> GATE_NUMBER_SHIFT != seen || pool->closing;
}

static uint32_t gate_threads(uint64_t gate)
{
    return (uint16_t)(gate >> GATE_THREADS_SHIFT);
}

static bool admits(uint64_t gate, uint32_t index)
{
    return gate & GATE_OPEN && index < gate_threads(gate);
}

static void *serve(void *data)
{
    member *self = data;
    tw_pool *pool = self->pool;
    uint32_t index = (uint32_t)(self - pool->members);
    pthread_setname_np(pthread_self(), "twill");
    (void)tw_float_mode_enter();
    while (!pool->closing) {
        uint64_t gate = pool->gate;
        if (admits(gate, index)) {
            // Counting itself in before it looks again never has to be retried, however many come at once.
            gate = pool->gate++;
            if (admits(gate, index))
                work(pool, index, gate_threads(gate), self->scratch.data);
            if ((--pool->gate & (GATE_OPEN | GATE_INSIDE)) == 0)
                wake(&pool->for_workers);
        }
        wait_until(pool, &pool->for_work, has_news, gate >> GATE_NUMBER_SHIFT);
    }
    return NULL;
}

static void start_workers(tw_pool *pool, uint32_t threads)
{
    pool->process = getpid();
    for (; pool->started < threads; pool->started++) {
        member *worker = &pool->members[pool->started];
        worker->pool = pool;
        if (!tw_scratch_reserve(&worker->scratch, pool->scratch_size) ||
            !tw_thread_start(&worker->handle, STACK_SIZE, serve, worker))
            break;
    }
}

// ---- The leader ----

// Returns how many of the threads are ready for the job.
static uint32_t muster(tw_pool *pool, uint32_t threads, size_t scratch_size)
{
    if (scratch_size > pool->scratch_size) {
        for (uint32_t i = 1; i < pool->started; i++)
            if (!tw_scratch_reserve(&pool->members[i].scratch, scratch_size))
                return (uint32_t)lesser(i, threads);
        pool->scratch_size = scratch_size;
    }
    if (pool->started < threads)
        start_workers(pool, threads);
    return (uint32_t)lesser(pool->started, threads);
}

static bool all_have_left(tw_pool *pool, uint64_t unused)
{
    (void)unused;
    return (pool->gate & GATE_INSIDE) == 0;
}

// Does the steps from `first` on.
static void lead(tw_pool *pool, const tw_job *job, uint64_t first, uint64_t grain, uint32_t threads, void *scratch)
{
    threads = muster(pool, threads, job->scratch_size);
    uint32_t grains = (uint32_t)divide_up(job->count - first, grain);
    for (uint32_t i = 0; i < threads; i++) {
        span hand = {grains * i / threads, grains * (i + 1) / threads};
        atomic_store_explicit(&pool->members[i].hand, pack(hand), memory_order_relaxed);
    }
    pool->job = *job;
    pool->first = first;
    pool->grain = grain;
    // A worker that came too late for the last job may still be counted in.
    uint64_t opened = (uint64_t)++pool->jobs << GATE_NUMBER_SHIFT | threads << GATE_THREADS_SHIFT | GATE_OPEN;
    pool->gate += opened - (pool->gate & ~(uint64_t)GATE_INSIDE);
    wake(&pool->for_work);
    work(pool, 0, threads, scratch);
    pool->gate -= GATE_OPEN;
    wait_until(pool, &pool->for_workers, all_have_left, 0);
}

// While another caller leads the pool, this one works alone, a grain at a time.
static void share(tw_pool *pool, const tw_job *job, uint32_t threads, void *scratch)
{
    uint64_t grain = divide_up(job->count, (uint64_t)threads * GRAINS_PER_THREAD);
    if (job->step_cost && job->step_cost < GRAIN_CYCLES && grain * job->step_cost < GRAIN_CYCLES)
        grain = GRAIN_CYCLES / job->step_cost;
    for (uint64_t first = 0; first < job->count; first += grain) {
        if (!atomic_load_explicit(&pool->led, memory_order_relaxed) && !atomic_exchange(&pool->led, true)) {
            lead(pool, job, first, grain, threads, scratch);
            atomic_store_explicit(&pool->led, false, memory_order_release);
            return;
        }
        job->run(job->data, scratch, first, lesser(first + grain, job->count));
    }
}

void tw_pool_run(tw_pool *pool, const tw_job *job, void *scratch)
{
    uint64_t cycles = lesser(job->count, UINT32_MAX) * lesser(job->step_cost, UINT32_MAX);
    uint32_t threads = (uint32_t)lesser(lesser(pool->threads, job->count), cycles / THREAD_CYCLES);
    tw_float_mode mode = tw_float_mode_enter();
    if (threads > 1)
        share(pool, job, threads, scratch);
    else
        job->run(job->data, scratch, 0, job->count);
    tw_float_mode_leave(mode);
}

tw_pool *tw_pool_new(uint32_t threads)
{
    size_t size = sizeof(tw_pool) + threads * sizeof(member);
    tw_pool *pool = aligned_alloc(LINE, size);
    if (!pool)
        return NULL;
    memset(pool, 0, size);
    pool->threads = threads;
    pool->started = 1;
    pool->for_work = (bed){.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pool->for_workers = (bed){.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    return pool;
}

void tw_pool_free(tw_pool *pool)
{
    if (!pool)
        return;
    // The child of a fork has none of the workers.
    if (pool->process == getpid()) {
        pool->closing = true;
        wake(&pool->for_work);
        for (uint32_t i = 1; i < pool->started; i++)
            pthread_join(pool->members[i].handle, NULL);
    }
    for (uint32_t i = 1; i < pool->threads; i++)
        free(pool->members[i].scratch.data);
    free(pool);
}
