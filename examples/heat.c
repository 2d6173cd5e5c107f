// Heat spreading through a plate, by Jacobi iteration. Each MPI rank owns a band of rows, swaps its edge rows with
// its neighbours, and agrees with all on how much the plate changed. It knows nothing of Scansion.
//
//   mpicc -O2 -o heat examples/heat.c
//   scansion run -- mpirun -np 2 ./heat --seconds 30 --skew 3
//
//   --seconds S      how long to run (10)
//   --iterations N   run this many steps instead
//   --size N         columns, and rows for each rank (256)
//   --skew F         the last rank gets F times as many rows (1)
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  double seconds, iterations, size, skew;
} Options;

static int read_options(int argc, char **argv, Options *options) {
  for (int at = 1; at < argc; at += 2) {
    double *option = !strcmp(argv[at], "--seconds")      ? &options->seconds
                     : !strcmp(argv[at], "--iterations") ? &options->iterations
                     : !strcmp(argv[at], "--size")       ? &options->size
                     : !strcmp(argv[at], "--skew")       ? &options->skew
                                                         : NULL;
    char *end;
    if (!option || at + 1 == argc) return 0;
    *option = strtod(argv[at + 1], &end);
    if (*end || !(*option > 0)) return 0;
  }
  return options->size >= 3 && options->size <= 8192 && options->skew >= 1 && options->skew <= 100;
}

// Rows 0 and `rows + 1` are copies of the neighbours' edges.
static void swap_edges(double *band, size_t rows, size_t columns, int above, int below) {
  MPI_Request requests[4];
  MPI_Status statuses[4];
  MPI_Irecv(band, columns, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(band + (rows + 1) * columns, columns, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(band + columns, columns, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(band + rows * columns, columns, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, statuses);
}

// Returns the greatest change of any cell. It is kept out of line, so that a profile names it.
__attribute__((noinline)) static double relax(const double *from, double *to, size_t rows, size_t columns) {
  double greatest = 0;
  for (size_t row = 1; row <= rows; row++) {
    for (size_t cell = row * columns + 1; cell < (row + 1) * columns - 1; cell++) {
      to[cell] = (from[cell - 1] + from[cell + 1] + from[cell - columns] + from[cell + columns]) / 4;
      double change = to[cell] - from[cell];
      if (change > greatest) greatest = change;
    }
  }
  return greatest;
}

// The plate starts at 20 degrees, and its top edge is held at 100.
static double *new_band(size_t rows, size_t columns, int is_top) {
  double *band = malloc((rows + 2) * columns * sizeof *band);
  if (!band) {
    fputs("heat: out of memory. Use a smaller --size or --skew.\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  for (size_t cell = 0; cell < (rows + 2) * columns; cell++) band[cell] = is_top && cell < columns ? 100 : 20;
  return band;
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Options options = {.seconds = 10, .size = 256, .skew = 1};
  if (!read_options(argc, argv, &options)) {
    if (rank == 0) fputs("usage: heat [--seconds S | --iterations N] [--size 3..8192] [--skew 1..100]\n", stderr);
    MPI_Finalize();
    return 2;
  }
  int is_top = rank == 0, is_bottom = rank == ranks - 1;
  size_t columns = options.size, rows = options.size * (is_bottom ? options.skew : 1);
  double *band = new_band(rows, columns, is_top), *next = new_band(rows, columns, is_top);

  // The ranks' clocks differ, so the wish to stop travels with the change, and all stop at the same step.
  struct {
    double change, stop;
  } own, all = {0, 0};
  long steps = 0;
  double started = MPI_Wtime();
  while (!all.stop) {
    swap_edges(band, rows, columns, is_top ? MPI_PROC_NULL : rank - 1, is_bottom ? MPI_PROC_NULL : rank + 1);
    own.change = relax(band, next, rows, columns);
    double *old = band;
    band = next;
    next = old;
    steps++;
    own.stop = options.iterations ? steps >= options.iterations : MPI_Wtime() - started >= options.seconds;
    MPI_Allreduce(&own, &all, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  if (is_top) printf("%ld steps in %.6f s, last change %.6g\n", steps, MPI_Wtime() - started, all.change);
  free(band);
  free(next);
  MPI_Finalize();
  return 0;
}
