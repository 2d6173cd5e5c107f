// Uses MPI only if it is there.
#include <stdio.h>

int MPI_Init(int *, char ***) __attribute__((weak));

int main(void) { return puts(MPI_Init ? "with MPI" : "without MPI") < 0; }
