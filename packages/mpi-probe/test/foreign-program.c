// Uses foreign-library.c, and then waits for the file that its argument names.
#include <stdio.h>
#include <unistd.h>

int MPI_Init(int *, char ***);
int MPI_Finalize(void);
int MPI_Sendrecv(const int *, int, int, int, int, int *, int, int, int, int, int, int *);

int main(int argc, char **argv) {
  int sent = 42, got = 0, status = 0;
  MPI_Init(&argc, &argv);
  int result = MPI_Sendrecv(&sent, -1, -2, -3, -4, &got, -5, -6, -7, -8, -9, &status);
  printf("%d %d %d\n", result, got, status);
  while (access(argv[1], F_OK) != 0) usleep(20000);
  return MPI_Finalize();
}
