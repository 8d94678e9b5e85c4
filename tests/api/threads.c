// Any thread may use any object. Threads count their mistakes, since only the main one may assert.
#include "fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, ROUNDS = 40 };

typedef struct {
    device *d;
    tw_kernel *add;
    _Atomic(tw_buffer *) contested;
    pthread_barrier_t start;
    atomic_int next_number, mistakes;
} crew;

static void expect(crew *c, bool holds)
{
    if (!holds && c->mistakes++ == 0)
        fprintf(stderr, "a thread's latest failure: %s\n", tw_last_error()->message);
}

static void run_crew(crew *c, void *(*work)(void *))
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&c->start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, work, c), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&c->start);
    cr_assert_eq(c->mistakes, 0);
}

static void add_up(crew *c, tw_stream *q, tw_kernel *add, int32_t amount, int32_t step)
{
    for (int round = 0; round < ROUNDS; round++) {
        tw_buffer *values = tw_buffer_new(tw_stream_accel(q), int32_t, 4);
        int32_t got[4] = {0};
        expect(c, tw_fill(q, values, round) == TW_OK && tw_launch(q, add, TW_GRID(4), amount, values) == TW_OK &&
                      tw_read(q, got, tw_view_step(values, 0, -1), 4) == TW_OK && got[0] == round + amount * step);
        tw_release(values);
    }
}

// Half of the threads share the accelerator's stream, and two compile programs of their own meanwhile.
static void *share_kernel(void *data)
{
    crew *c = data;
    int number = c->next_number++;
    tw_stream *q = number % 2 ? c->d->q : tw_stream_new(c->d->accel);
    pthread_barrier_wait(&c->start);
    if (number < 2) {
        tw_program *own = tw_program_load(c->d->accel, KERNEL_FOLDER "/basics.c", TW_OPTIONS("-DSTEP=3"));
        add_up(c, q, tw_program_kernel(own, "add"), number, 3);
        tw_release(own);
    }
    add_up(c, q, c->add, number, 1);
    tw_release(q);
    return NULL;
}

// Each use of a buffer that another thread is releasing either works or is refused.
static void *race_with_release(void *data)
{
    crew *c = data;
    int number = c->next_number++;
    tw_stream *q = tw_stream_new(c->d->accel);
    pthread_barrier_wait(&c->start);
    for (int round = 0; round < 5 * ROUNDS; round++) {
        if (number < 2) {
            tw_release(atomic_exchange(&c->contested, tw_buffer_new(c->d->accel, int32_t, 4)));
            continue;
        }
        tw_buffer *own = tw_buffer_new(c->d->accel, int32_t, 4), *contested = c->contested;
        tw_status status = tw_copy(q, own, contested);
        if (status == TW_OK)
            status = tw_launch(q, c->add, TW_GRID(0), 1, contested);
        expect(c, status == TW_OK || (status == TW_ERR_ARGUMENT && strstr(tw_last_error()->message, "released")));
        tw_release(own);
    }
    expect(c, tw_sync(q) == TW_OK);
    tw_release(q);
    return NULL;
}

DEVICE_TEST(threads, share_kernels_streams_and_buffers)
{
    tw_program *program = load(d->accel, "basics.c", NULL);
    crew c = {.d = d, .add = tw_program_kernel(program, "add")};
    run_crew(&c, share_kernel);
    c.next_number = 0;
    c.contested = counting(d->accel, 4);
    run_crew(&c, race_with_release);
    tw_release(c.contested);
    tw_release(program);
}

typedef struct {
    crew crew;
    tw_accel *accels[2];
} pair;

static void *use_both(void *data)
{
    pair *p = data;
    for (int i = 0; i < 2; i++) {
        tw_program *program = tw_program_load(p->accels[i], KERNEL_FOLDER "/basics.c", NULL);
        add_up(&p->crew, tw_accel_stream(p->accels[i]), tw_program_kernel(program, "add"), 2, 1);
        tw_release(program);
    }
    tw_release(p->accels[1]);
    return NULL;
}

DEVICE_TEST(threads, use_two_accelerators_that_another_thread_opened)
{
    pair p = {.accels = {d->accel, open_again(d)}};
    pthread_t thread;
    cr_assert(pthread_create(&thread, NULL, use_both, &p) == 0 && pthread_join(thread, NULL) == 0);
    cr_assert_eq(p.crew.mistakes, 0);
}

// A store within 200 conditions, whose value is within 200 macro calls.
static void *launch_deep_kernel(void *data)
{
    enum { DEPTH = 200 };
    crew *c = data;
    char *source = NULL;
    size_t size;
    FILE *text = open_memstream(&source, &size);
    fputs("#include <twill/kernel.h>\n#define SAME(x) x\nTW_KERNEL void deep(int n, int *x) {\n", text);
    for (int i = 0; i < DEPTH; i++)
        fprintf(text, "if (n != %d) ", -i);
    fputs("x[tw_global_id(0)] += ", text);
    for (int i = 0; i <= 2 * DEPTH; i++)
        fputs(i < DEPTH ? "SAME(" : i > DEPTH ? ")" : "n", text);
    fputs("; }", text);
    fclose(text);
    tw_program *program = tw_program_compile(c->d->accel, "deep.c", source, NULL);
    add_up(c, c->d->q, tw_program_kernel(program, "deep"), 5, 1);
    tw_release(program);
    free(source);
    return NULL;
}

DEVICE_TEST(threads, a_small_stack_compiles_and_launches_deep_source)
{
    crew c = {.d = d};
    pthread_attr_t attributes;
    pthread_t thread;
    cr_assert(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 128 << 10) == 0);
    cr_assert(pthread_create(&thread, &attributes, launch_deep_kernel, &c) == 0 && pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&attributes);
    cr_assert_eq(c.mistakes, 0);
}
