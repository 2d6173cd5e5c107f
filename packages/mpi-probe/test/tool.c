// A user's own PMPI tool.
#include <mpi.h>
#include <stdio.h>

int MPI_Finalize(void) {
  puts("the tool ran");
  return PMPI_Finalize();
}
