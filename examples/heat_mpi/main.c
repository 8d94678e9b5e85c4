// Heat spreads over a plate that MPI ranks share by rows, each on an accelerator of its own. Rank 0 then does the whole
// plate alone, and compares. The bits agree even where the ranks' devices are of different kinds.
//
//     mpirun -n 2 build/examples/heat_mpi examples/heat_mpi/heat.c
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twill/twill.h>

enum { ROWS = 201, COLUMNS = 300, STEPS = 200 };

// A rank's rows of the plate. Its buffers have a halo too: a row above these and one below.
typedef struct {
    MPI_Comm ranks;
    int first, rows;
    int above, below; // ranks, or MPI_PROC_NULL at the plate's edges, whose halos stay at 0
} strip;

static void check(bool failed)
{
    if (failed) {
        fprintf(stderr, "heat_mpi: %s\n", tw_last_error()->message);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static int rank_in(MPI_Comm ranks)
{
    int rank;
    MPI_Comm_rank(ranks, &rank);
    return rank;
}

static int size_of(MPI_Comm ranks)
{
    int size;
    MPI_Comm_size(ranks, &size);
    return size;
}

// The nth rank of a machine takes its nth GPU, or the CPU if there are too few.
static tw_accel *open_own_accel(void)
{
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    char selector[32];
    snprintf(selector, sizeof selector, "cuda:%d,cpu", rank_in(machine));
    MPI_Comm_free(&machine);
    return tw_accel_open(getenv("TWILL_DEVICE") ? NULL : selector);
}

static strip own_strip(MPI_Comm ranks)
{
    int rank = rank_in(ranks), size = size_of(ranks), first = ROWS * rank / size;
    return (strip){.ranks = ranks,
                   .first = first,
                   .rows = ROWS * (rank + 1) / size - first,
                   .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                   .below = rank + 1 < size ? rank + 1 : MPI_PROC_NULL};
}

// Sends a row to one neighbour, and fills a halo from the other.
static void shift(tw_stream *q, MPI_Comm ranks, tw_view row, int to, tw_view halo, int from)
{
    float out[COLUMNS], in[COLUMNS];
    check(to != MPI_PROC_NULL && tw_read(q, out, row, COLUMNS));
    MPI_Sendrecv(out, COLUMNS, MPI_FLOAT, to, 0, in, COLUMNS, MPI_FLOAT, from, 0, ranks, MPI_STATUS_IGNORE);
    check(from != MPI_PROC_NULL && tw_write(q, halo, in, COLUMNS));
}

static void exchange_halos(tw_stream *q, strip s, tw_buffer *heat)
{
    shift(q, s.ranks, tw_view_index(heat, 0, 1), s.above, tw_view_index(heat, 0, s.rows + 1), s.below);
    shift(q, s.ranks, tw_view_index(heat, 0, s.rows), s.below, tw_view_index(heat, 0, 0), s.above);
}

// Rank 0's own rows are in place already.
static void gather(strip s, float plate[ROWS][COLUMNS])
{
    int size = size_of(s.ranks);
    if (rank_in(s.ranks) > 0) {
        MPI_Send(plate[s.first], s.rows * COLUMNS, MPI_FLOAT, 0, 0, s.ranks);
        return;
    }
    for (int rank = 1; rank < size; rank++) {
        int first = ROWS * rank / size;
        MPI_Recv(plate[first], (ROWS - first) * COLUMNS, MPI_FLOAT, rank, 0, s.ranks, MPI_STATUS_IGNORE);
    }
}

// Takes the plate's first state in every rank, and leaves its last in rank 0.
static void solve(MPI_Comm ranks, tw_accel *accel, tw_kernel *step, float plate[ROWS][COLUMNS])
{
    strip s = own_strip(ranks);
    tw_stream *q = tw_accel_stream(accel);
    tw_buffer *heat[2] = {tw_buffer_new(accel, float, s.rows + 2, COLUMNS),
                          tw_buffer_new(accel, float, s.rows + 2, COLUMNS)};
    check(tw_write(q, tw_view_slice(heat[0], 0, 1, s.rows), &plate[s.first], s.rows * COLUMNS) ||
          tw_copy(q, heat[1], heat[0]));
    for (int i = 0; i < STEPS; i++) {
        tw_buffer *old = heat[i % 2], *next = heat[1 - i % 2];
        exchange_halos(q, s, old);
        check(tw_launch(q, step, TW_GRID(COLUMNS - 2, s.rows), s.rows + 2, COLUMNS, old, next));
    }
    check(tw_read(q, &plate[s.first], tw_view_slice(heat[STEPS % 2], 0, 1, s.rows), s.rows * COLUMNS));
    gather(s, plate);
    tw_release(heat[0]);
    tw_release(heat[1]);
}

// Slanting hot bands, which cross every border between ranks.
static void warm(float plate[ROWS][COLUMNS])
{
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            plate[y][x] = (x + 2 * y) % 90 < 30 ? 100 : 0;
}

static bool same_bits(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

int main(int count, char **words)
{
    static float together[ROWS][COLUMNS], alone[ROWS][COLUMNS];
    MPI_Init(&count, &words);
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    if (count != 2 || size > ROWS) {
        fprintf(stderr, "usage: mpirun -n RANKS heat_mpi PATH/heat.c, with at most %d ranks\n", ROWS);
        MPI_Finalize();
        return EXIT_FAILURE;
    }
    tw_accel *accel = open_own_accel();
    tw_program *program = tw_program_load(accel, words[1], NULL);
    tw_kernel *step = tw_program_kernel(program, "step");
    check(!step);
    printf("rank %d is on %s\n", rank, tw_accel_selector(accel));

    warm(together);
    solve(MPI_COMM_WORLD, accel, step, together);
    bool agree = true;
    if (rank == 0) {
        warm(alone);
        solve(MPI_COMM_SELF, accel, step, alone);
        agree = same_bits(together, alone, sizeof alone);
        printf("the centre is at %g; %d ranks and one give %s bits\n", together[ROWS / 2][COLUMNS / 2], size,
               agree ? "the same" : "different");
    }
    tw_release(program);
    tw_release(accel);
    MPI_Finalize();
    return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
