// A module for modules.c, to be linked with MPI or with stubs.c. Optimised, it jumps to MPI and leaves no return address.
#include <mpi.h>
#include <stddef.h>

#ifdef SEQUENTIAL
#undef MPI_COMM_WORLD
#define MPI_COMM_WORLD 0
#endif

int begin(void) { return MPI_Init(NULL, NULL); }
int meet(void) { return MPI_Barrier(MPI_COMM_WORLD); }
int end(void) { return MPI_Finalize(); }
