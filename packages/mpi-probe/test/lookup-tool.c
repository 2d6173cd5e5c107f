// A tool that finds the library's MPI_Init by looking it up, as I/O profilers do.
#define _GNU_SOURCE
#include <dlfcn.h>

int MPI_Init(int *argc, char ***argv) {
  int (*next)(int *, char ***) = dlsym(RTLD_NEXT, "PMPI_Init");
  return next(argc, argv);
}
