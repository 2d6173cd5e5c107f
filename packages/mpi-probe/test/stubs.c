// Stands in for MPI in a sequential build, as the libmpiseq of MUMPS does.
#include <stdio.h>

int MPI_Init(void) { return puts("stub MPI_Init") < 0; }
int MPI_Barrier(void) { return puts("stub MPI_Barrier") < 0; }
int MPI_Finalize(void) { return puts("stub MPI_Finalize") < 0; }
