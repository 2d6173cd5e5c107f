// Prints the nanoseconds that a call takes, as one rank sends a number to itself over and over.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define BATCHES 101
#define MESSAGES 5000
#define CALLS_PER_MESSAGE 3

static int by_size(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  double sent = 1, got, seconds[BATCHES];
  MPI_Init(&argc, &argv);
  for (int batch = 0; batch < BATCHES; batch++) {
    double started = MPI_Wtime();
    for (int message = 0; message < MESSAGES; message++) {
      MPI_Request request;
      MPI_Irecv(&got, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &request);
      MPI_Send(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    seconds[batch] = MPI_Wtime() - started;
  }
  // The median leaves out the batches in which another program took the core.
  qsort(seconds, BATCHES, sizeof *seconds, by_size);
  printf("%.2f\n", seconds[BATCHES / 2] * 1e9 / (MESSAGES * CALLS_PER_MESSAGE));
  MPI_Finalize();
  return 0;
}
