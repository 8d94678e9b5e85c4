// Twill, through its public calls. Only dropping the checks needs a private one.
#include "bench.h"

#include "private.h"

#include <limits.h>

typedef struct {
    tw_program *program;
    tw_kernel *kernel;
    tw_buffer *buffers[BENCH_MAX_ARGS];
    tw_arg args[BENCH_MAX_ARGS];
    tw_graph *graph;
} loaded_job;

static tw_accel *accel;
static tw_stream *stream;
static bool unchecked;
static loaded_job current;

static void check(bool failed)
{
    if (failed)
        bench_fail("%s", tw_last_error()->message);
}

static void open_twill(const bench_contestant *contestant, char *description, size_t size)
{
    tw_device_info info;
    accel = tw_accel_open(contestant->selector);
    check(!accel || tw_accel_info(accel, &info));
    if (contestant->on_gpu && !info.is_gpu)
        bench_fail("%s has no GPU", contestant->selector);
    stream = tw_accel_stream(accel);
    unchecked = contestant->unchecked;
    snprintf(description, size, "%s, %u compute units, %s", info.name, info.compute_units,
             unchecked ? "with no checks" : info.driver);
}

static tw_element element_of(const bench_arg *arg)
{
    static const tw_element_kind kinds[] = {[BENCH_U8] = TW_ELEMENT_UINT,
                                            [BENCH_I32] = TW_ELEMENT_INT,
                                            [BENCH_U32] = TW_ELEMENT_UINT,
                                            [BENCH_F32] = TW_ELEMENT_FLOAT,
                                            [BENCH_F64] = TW_ELEMENT_FLOAT};
    size_t size = bench_type_size(arg->type);
    return arg->fields ? (tw_element){TW_ELEMENT_STRUCT, (uint32_t)size, size * (size_t)arg->fields}
                       : (tw_element){kinds[arg->type], (uint32_t)size, size};
}

static loaded_job prepare(const bench_job *job)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/kernels/%s.c", BENCH_SOURCE_DIR, job->name);
    loaded_job self = {0};
    if (unchecked) {
        tw_unit *unit = tw_unit_from_options((tw_unit_input){.name = path, .unchecked = true}, NULL);
        check(!unit);
        self.program = tw_program_from_unit(accel, unit);
    } else {
        self.program = tw_program_load(accel, path, NULL);
    }
    check(!self.program || !(self.kernel = tw_program_kernel(self.program, job->name)));
    for (int i = 0; i < job->arg_count; i++) {
        const bench_arg *arg = &job->args[i];
        if (arg->rank > 0)
            check(!(self.buffers[i] = tw_buffer_new_shaped(accel, element_of(arg), arg->rank, arg->shape)));
        self.args[i] = arg->rank > 0            ? TW_ARG(self.buffers[i])
                       : arg->type == BENCH_F32 ? TW_ARG(arg->value.f)
                                                : TW_ARG(arg->value.i);
    }
    return self;
}

static void queue(const loaded_job *self, const bench_job *job)
{
    tw_grid grid = TW_GRID(job->grid[0], job->grid[1], job->grid[2]);
    check(tw_launch_args(stream, self->kernel, grid, self->args, (size_t)job->arg_count));
}

static void release(loaded_job *self)
{
    tw_release(self->graph);
    for (int i = 0; i < BENCH_MAX_ARGS; i++)
        tw_release(self->buffers[i]);
    tw_release(self->program);
}

// Which variant is compiled depends on the launch, so this makes one, on zeros.
static void precompile(const bench_job *job)
{
    loaded_job self = prepare(job);
    queue(&self, job);
    release(&self);
}

static int load(const bench_job *job)
{
    current = prepare(job);
    return 1;
}

static void unload(const bench_job *job)
{
    (void)job;
    release(&current);
}

static void upload(int arg, const void *host, size_t size)
{
    check(tw_write_bytes(stream, current.buffers[arg], host, size));
}

static void download(void *host, int arg, size_t size)
{
    check(tw_read_bytes(stream, host, current.buffers[arg], size));
}

static void launch(const bench_job *job, int way, int count)
{
    (void)way;
    for (int i = 0; i < count; i++)
        queue(&current, job);
}

static void launch_graph(const bench_job *job)
{
    if (!current.graph) {
        check(tw_graph_begin(stream));
        launch(job, 0, BENCH_GRAPH_NODES);
        check(!(current.graph = tw_graph_end(stream)));
    }
    check(tw_graph_launch(stream, current.graph));
}

static void wait_for_all(void)
{
    check(tw_sync(stream));
}

const bench_runtime bench_twill = {open_twill, precompile, load,         unload,      upload,
                                   download,   launch,     launch_graph, wait_for_all};
