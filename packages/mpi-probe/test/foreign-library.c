// An MPI of another kind. Its handles are ints, and it aborts on any that is not its own.
#include <stdlib.h>
#include <string.h>

int PMPI_Get_library_version(char *version, int *length) {
  *length = strlen(strcpy(version, "Foreign MPI 1.0\nand more"));
  return 0;
}

int PMPI_Comm_rank(void) { abort(); }
int PMPI_Comm_size(void) { abort(); }
int PMPI_Type_size_x(void) { abort(); }
int MPI_Init(void) { return 0; }
int MPI_Finalize(void) { return 0; }

int MPI_Sendrecv(const int *sent, int send_count, int send_type, int to, int send_tag, int *got, int count, int type,
                 int from, int tag, int comm, int *status) {
  int passed[] = {send_count, send_type, to, send_tag, count, type, from, tag, comm};
  for (int at = 0; at < 9; at++) if (passed[at] != -1 - at) abort();
  *got = *status = *sent;
  return 77;
}
