// mpi-solver SECONDS: the example solver's loop, in short turns through the probe and past it. Prints the seconds of
// each pair of turns, bare then probed. Turns this short see the same machine, however its speed wanders.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>

#define STEPS_A_TURN 50

static int is_probed;
// The probe stands in for the PMPI names too, but not for an address that is looked up.
static void *bare_MPI_Irecv, *bare_MPI_Isend, *bare_MPI_Waitall, *bare_MPI_Allreduce;
#define EITHER(call) (is_probed ? call : (__typeof__(P##call) *)bare_##call)
#define LOOK_UP(call) bare_##call = dlsym(RTLD_DEFAULT, #call)
#define MPI_Irecv EITHER(MPI_Irecv)
#define MPI_Isend EITHER(MPI_Isend)
#define MPI_Waitall EITHER(MPI_Waitall)
#define main example_main
#include "../examples/heat.c"
#undef main

enum { SIZE = 256 };

static double time_turn(double *band, double *next, int above, int below) {
  double started = PMPI_Wtime();
  for (int step = 0; step < STEPS_A_TURN; step++) {
    double *from = step % 2 ? next : band, *to = step % 2 ? band : next, greatest;
    swap_edges(from, SIZE, SIZE, above, below);
    double change = relax(from, to, SIZE, SIZE);
    EITHER(MPI_Allreduce)(&change, &greatest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  return PMPI_Wtime() - started;
}

int main(int argc, char **argv) {
  int rank, ranks;
  LOOK_UP(MPI_Irecv), LOOK_UP(MPI_Isend), LOOK_UP(MPI_Waitall), LOOK_UP(MPI_Allreduce);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int above = rank == 0 ? MPI_PROC_NULL : rank - 1, below = rank == ranks - 1 ? MPI_PROC_NULL : rank + 1;
  double *band = new_band(SIZE, SIZE, rank == 0), *next = new_band(SIZE, SIZE, rank == 0);
  double until = PMPI_Wtime() + atof(argv[1]), seconds[2];
  for (int pair = 0, goes_on = 1; goes_on; pair++) {
    for (int turn = 0; turn < 2; turn++) {
      is_probed = (pair + turn) % 2;
      seconds[is_probed] = time_turn(band, next, above, below);
    }
    if (rank == 0) printf("%.9f %.9f\n", seconds[0], seconds[1]);
    goes_on = PMPI_Wtime() < until;
    PMPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
