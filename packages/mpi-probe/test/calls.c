// Two ranks that use MPI in the way that the first argument names.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define THREADS 4
#define CALLS_EACH 20000

static int rank;

// Passes a null type wherever MPI ignores one.
static void exchange(void) {
  int sent[8] = {rank + 1}, got[8] = {0}, counts[] = {3, 3}, places[] = {0, 3};
  if (rank == 0) MPI_Send(sent, 5, MPI_INT, 1, 0, WORLD);
  else MPI_Recv(got, 5, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Send(sent, 8, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  MPI_Sendrecv(sent, 2, MPI_INT, 1 - rank, 7, got, 2, MPI_INT, 1 - rank, 7, WORLD, MPI_STATUS_IGNORE);
  if (rank == 0) printf("got %d\n", got[0]);
  if (rank == 0) MPI_Gather(MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, got, 1, MPI_INT, 0, WORLD);
  else MPI_Gather(sent, 1, MPI_INT, NULL, 9, MPI_DATATYPE_NULL, 0, WORLD);
  if (rank == 0) MPI_Scatter(sent, 2, MPI_INT, MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, 0, WORLD);
  else MPI_Scatter(NULL, 9, MPI_DATATYPE_NULL, got, 2, MPI_INT, 0, WORLD);
  MPI_Allgather(MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, got, 3, MPI_INT, WORLD);
  MPI_Alltoallv(sent, counts, places, MPI_INT, got, counts, places, MPI_INT, WORLD);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  if (MPI_Bcast(sent, 1, MPI_DATATYPE_NULL, 0, WORLD) != MPI_SUCCESS && rank == 0) puts("refused");
}

static void *send_to_nobody(void *nothing) {
  for (int call = 0; call < CALLS_EACH; call++) MPI_Send(&call, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  return nothing;
}

static void send_from_threads(void) {
  pthread_t threads[THREADS];
  for (int at = 0; at < THREADS; at++) pthread_create(&threads[at], NULL, send_to_nobody, NULL);
  for (int at = 0; at < THREADS; at++) pthread_join(threads[at], NULL);
}

// Rank 1 holds rank 0 up until the file exists.
static void hold_until(const char *path, int polls) {
  MPI_Request request;
  if (rank == 1) while (access(path, F_OK) != 0) usleep(20000);
  if (!polls) MPI_Barrier(WORLD);
  else MPI_Ibarrier(WORLD, &request);
  for (int done = !polls; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(WORLD, &rank);
  if (!strcmp(argv[1], "exchange")) {
    exchange();
  } else if (!strcmp(argv[1], "threads")) {
    send_from_threads();
  } else {
    hold_until(argv[2], !strcmp(argv[1], "poll"));
  }
  MPI_Finalize();
  return 0;
}
