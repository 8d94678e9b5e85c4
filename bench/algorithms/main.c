// Times the algorithms beside CUB and Thrust, on the same buffers, and compares their outputs.
#include "rows.h"

#include <twill/interop.h>

#include <dlfcn.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PEERS = 2, MOST_ROUNDS = 101, LEAST_ROUNDS = 3, DIGESTED_PER_ITEM = 16 };

static const char usage[] =
    "usage: twill_bench_algorithms [--table cuda,cpu] [--row NAME,...] [--size POWER,...] [--fresh]\n"
    "--fresh makes new inputs for each call, so that a CPU cannot learn where its branches go.\n"
    "A size is a power of two, from 10. Exit status: 1 if a result differs, 2 on a failure.\n";
static const double seconds_per_figure = 0.04;

typedef bool peer_function(bench_algorithm, const bench_operands *);

typedef struct {
    const char *name;
    const char *peer_names[PEERS];
    const char *main_sizes, *other_sizes;
    bench_stage stage;
    bench_stage second; // Twill's OpenCL on the same GPU, where there is that
    peer_function *peers[PEERS];
    double log_sum;
    int compared;
} table;

// One contestant on one row. `peer` is NULL for Twill.
typedef struct {
    const bench_row *row;
    const bench_stage *stage;
    peer_function *peer;
} entry;

static const char *chosen_rows, *chosen_sizes;
static bool is_fresh, all_agree = true;

static void must(tw_status status)
{
    if (status != TW_OK) {
        fprintf(stderr, "bench: %s\n", tw_last_error()->message);
        exit(2);
    }
}

static bool is_listed(const char *list, const char *name)
{
    for (size_t length; list && *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return !list;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// ---- Stages ----

static bool open_stage(bench_stage *s, const char *selector)
{
    s->accel = tw_accel_open(selector);
    if (!s->accel)
        return false;
    s->q = tw_accel_stream(s->accel);
    s->program = tw_program_load(s->accel, BENCH_SOURCE_DIR "/kernels.c", NULL);
    s->greater_of = tw_op_new(s->program, "greater_of", 0);
    s->is_odd = tw_function_new(s->program, "is_odd");
    s->is_less = tw_function_new(s->program, "is_less");
    s->count = tw_buffer_new(s->accel, int64_t, 1);
    s->digest = tw_buffer_new(s->accel, uint64_t, 1);
    return true;
}

static void make_input(const bench_stage *s, tw_buffer *buffer, bench_input kind, int seed)
{
    must(tw_launch(s->q, tw_program_kernel(s->program, "make"), TW_GRID(s->n), (int)kind, seed, buffer));
}

static void resize_stage(bench_stage *s, int64_t n)
{
    tw_buffer **rows[] = {&s->a, &s->b, &s->out, &s->more};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        tw_release(*rows[i]);
        *rows[i] = tw_buffer_new(s->accel, uint32_t, n);
    }
    s->n = n;
}

static void make_inputs(const bench_stage *s, const bench_row *row, int seed)
{
    must(tw_launch(s->q, tw_program_kernel(s->program, "make_offsets"), TW_GRID(s->segments + 1), s->n / s->segments,
                   row->segments == BENCH_UNEVEN, seed, s->offsets));
    make_input(s, s->a, row->input, 2 * seed + 1);
    make_input(s, s->b, BENCH_RANDOM, 2 * seed + 2);
}

static void cut_into_segments(bench_stage *s, const bench_row *row)
{
    s->segments = s->n / (row->segments == BENCH_TINY ? 8 : 1024);
    tw_release(s->offsets);
    s->offsets = tw_buffer_new(s->accel, int32_t, s->segments + 1);
}

static void *address_of(tw_buffer *buffer)
{
    tw_native_view native;
    must(tw_view_native(tw_view_of(buffer), &native));
    return native.memory;
}

static uint64_t digest_of_outputs(const entry *e)
{
    const bench_stage *s = e->stage;
    tw_view outputs[] = {tw_view_slice(s->out, 0, 0, e->row->out_count ? e->row->out_count : s->n),
                         tw_view_cast(s->count, uint32_t), tw_view_of(s->more)};
    uint64_t digest = 0;
    for (int i = 0; i < 3 - e->row->ignores_more; i++) {
        uint64_t part;
        must(tw_fill(s->q, s->digest, 0));
        tw_grid grid = TW_GRID(tw_view_count(outputs[i]) / DIGESTED_PER_ITEM + 1);
        must(tw_launch(s->q, tw_program_kernel(s->program, "digest"), grid, s->digest, outputs[i]));
        must(tw_read(s->q, &part, s->digest, 1));
        digest = digest * 3 + part;
    }
    return digest;
}

// ---- Timing ----

// The seconds of one call and the wait for it, or NaN if the peer lacks the algorithm.
static double run_once(const entry *e, bool is_checked)
{
    const bench_stage *s = e->stage;
    if (e->row->starts_as_input) {
        must(tw_copy(s->q, s->out, s->a));
        must(tw_copy(s->q, s->more, s->b));
    } else if (is_checked) {
        must(tw_fill(s->q, s->out, 0));
        must(tw_fill(s->q, s->more, 0));
    }
    must(is_checked ? tw_fill(s->q, s->count, 0) : TW_OK);
    must(tw_sync(s->q));
    bench_operands operands = {0};
    if (e->peer)
        operands = (bench_operands){s->n,
                                    s->segments,
                                    address_of(s->a),
                                    address_of(s->b),
                                    address_of(s->offsets),
                                    address_of(s->out),
                                    address_of(s->more),
                                    address_of(s->count),
                                    is_checked};
    double start = now();
    if (e->peer && !e->peer(e->row->algorithm, &operands))
        return NAN;
    if (!e->peer) {
        must(bench_twill_run(e->row->algorithm, s));
        must(tw_sync(s->q));
    }
    return now() - start;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The median, in microseconds, after a first call whose outputs give `digest`.
static double measure(entry e, uint64_t *digest)
{
    make_inputs(e.stage, e.row, 0);
    if (isnan(run_once(&e, true)))
        return NAN;
    *digest = digest_of_outputs(&e);
    if (strcmp(tw_accel_selector(e.stage->accel), "cpu") == 0)
        usleep(10000); // lets the last contestant's threads stop spinning
    double times[MOST_ROUNDS], start = now();
    size_t rounds = 0;
    while (rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && now() - start < seconds_per_figure)) {
        if (is_fresh)
            make_inputs(e.stage, e.row, (int)rounds + 1);
        times[rounds++] = run_once(&e, false);
    }
    qsort(times, rounds, sizeof *times, compare_doubles);
    return times[rounds / 2] * 1e6;
}

// Prints a contestant's cell, and gives its time.
static double compete(entry e, uint64_t wanted)
{
    uint64_t digest = wanted;
    double time = measure(e, &digest);
    all_agree &= digest == wanted;
    if (isnan(time))
        printf(" - |");
    else
        printf(" %.1f%s |", time, digest == wanted ? "" : " DIFFERS");
    return time;
}

static void run_row(table *t, const bench_row *row, int power)
{
    uint64_t digest = 0;
    cut_into_segments(&t->stage, row);
    double own = measure((entry){row, &t->stage, NULL}, &digest), best = NAN;
    printf("| %s | 2^%d | %.1f |", row->name, power, own);
    for (int p = 0; p < PEERS; p++)
        if (t->peers[p])
            best = fmin(best, compete((entry){row, &t->stage, t->peers[p]}, digest));
    printf(isnan(best) ? " - |" : " %.2f |", best / own);
    t->log_sum += isnan(best) ? 0 : log(best / own);
    t->compared += !isnan(best);
    if (t->second.accel) {
        cut_into_segments(&t->second, row);
        printf(" %.2f |", own / compete((entry){row, &t->second, NULL}, digest));
    }
    printf("\n");
}

// ---- The error of floating sums ----

// The largest relative error among the results of a reduction or a scan of `terms`.
static double error_of(entry e, const float *terms, float *sums)
{
    const bench_stage *s = e.stage;
    bool is_scan = e.row->algorithm == BENCH_SCAN;
    int64_t count = is_scan ? s->n : 1;
    run_once(&e, true);
    must(tw_read(s->q, sums, tw_view_cast(tw_view_slice(s->out, 0, 0, count), float), count));
    double exact = 0, worst = 0;
    for (int64_t i = 0; i < s->n; i++) {
        exact += terms[i];
        if ((is_scan || i == s->n - 1) && fabs(sums[is_scan ? i : 0] - exact) > worst * exact)
            worst = fabs(sums[is_scan ? i : 0] - exact) / exact;
    }
    return worst;
}

static void print_errors(table *t)
{
    const bench_stage *s = &t->stage;
    float *terms = malloc(2 * (size_t)s->n * sizeof *terms);
    if (!terms)
        return;
    make_input(s, s->a, BENCH_FRACTIONS, 1);
    must(tw_read(s->q, terms, tw_view_cast(s->a, float), s->n));
    for (const bench_row *row = bench_rows; row->algorithm <= BENCH_SCAN; row++)
        printf("Largest relative error in a %s of %lld fractions: Twill %.1e, %s %.1e\n", row->name, (long long)s->n,
               error_of((entry){row, s, NULL}, terms, terms + s->n), t->peer_names[0],
               error_of((entry){row, s, t->peers[0]}, terms, terms + s->n));
    free(terms);
}

// ---- Tables ----

static void open_opencl_beside(table *t)
{
    tw_device_info own, other;
    must(tw_accel_info(t->stage.accel, &own));
    for (int i = 0; own.is_gpu && !t->second.accel && i < tw_device_count(); i++) {
        must(tw_device_info(i, &other));
        if (strcmp(other.backend, "opencl") == 0 && strcmp(other.name, own.name) == 0)
            open_stage(&t->second, other.selector);
    }
    printf("\n%s: %s, %u units. Microseconds for a call and the wait for it.\n", t->name, own.name, own.compute_units);
}

static void begin_table(table *t)
{
    open_opencl_beside(t);
    char heading[256] = "| algorithm | elements | Twill |", rule[256] = "|---|---|---|---|";
    for (int p = 0; p < PEERS; p++) {
        char path[4096];
        snprintf(path, sizeof path, BENCH_BINARY_DIR "/%s.so", t->peer_names[p]);
        void *library = dlopen(path, RTLD_NOW);
        if (!library) {
            printf("skipped %s: %s\n", t->peer_names[p], dlerror());
            continue;
        }
        *(void **)&t->peers[p] = dlsym(library, "bench_peer_run");
        snprintf(heading + strlen(heading), sizeof heading - strlen(heading), " %s |", t->peer_names[p]);
        snprintf(rule + strlen(rule), sizeof rule - strlen(rule), "---|");
    }
    bool has_second = t->second.accel;
    printf("\n%s Twill's speed-up |%s\n%s%s\n", heading,
           has_second ? " Twill on OpenCL | its share of CUDA's speed |" : "", rule, has_second ? "---|---|" : "");
}

static void run_size(table *t, int power, const char *size)
{
    bool is_resized = false;
    for (const bench_row *row = bench_rows; row->name; row++) {
        const char *sizes = chosen_sizes ? chosen_sizes : row->is_main ? t->main_sizes : t->other_sizes;
        if (!is_listed(sizes, size) || !is_listed(chosen_rows, row->name))
            continue;
        for (bench_stage *s = &t->stage; !is_resized && s; s = s == &t->stage && t->second.accel ? &t->second : NULL)
            resize_stage(s, (int64_t)1 << power);
        is_resized = true;
        run_row(t, row, power);
    }
}

static void run_table(table *t)
{
    if (!open_stage(&t->stage, t->name)) {
        printf("\nskipped %s: %s\n", t->name, tw_last_error()->message);
        return;
    }
    begin_table(t);
    for (int power = 10; power <= 30; power++) {
        char size[8];
        snprintf(size, sizeof size, "%d", power);
        run_size(t, power, size);
    }
    if (t->compared)
        printf("\nGeometric mean of the speed-ups over the faster peer: %.2f\n", exp(t->log_sum / t->compared));
    if (t->peers[0] && !chosen_rows && t->stage.n)
        print_errors(t);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"table", required_argument, NULL, 't'},
                                            {"row", required_argument, NULL, 'r'},
                                            {"size", required_argument, NULL, 's'},
                                            {"fresh", no_argument, NULL, 'f'},
                                            {NULL, 0, NULL, 0}};
    static table tables[] = {
        {.name = "cuda", .peer_names = {"cub", "thrust"}, .main_sizes = "10,12,20,24,28", .other_sizes = "26"},
        {.name = "cpu",
         .peer_names = {"thrust_openmp", "thrust_tbb"},
         .main_sizes = "12,16,22,26",
         .other_sizes = "12,16,22"},
    };
    const char *chosen_tables = NULL;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == '?') {
            fputs(usage, stderr);
            return 2;
        }
        if (option == 'f')
            is_fresh = true;
        else
            *(option == 't' ? &chosen_tables : option == 'r' ? &chosen_rows : &chosen_sizes) = optarg;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        if (is_listed(chosen_tables, tables[i].name))
            run_table(&tables[i]);
    return all_agree ? 0 : 1;
}
