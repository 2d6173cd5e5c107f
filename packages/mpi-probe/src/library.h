// The program's own MPI library, and whether it is of the kind whose mpi.h the probe was built with.

#if defined(OPEN_MPI)
#define BUILT_FOR "Open MPI"
#elif defined(MPICH_VERSION) || defined(MPICH_NAME)
#define BUILT_FOR "MPICH"
#else
#error "the probe knows only Open MPI, MPICH, and libraries derived from them"
#endif

static struct {
  MPI_Comm world;
  int (*type_size)(MPI_Datatype, MPI_Count *);
  int (*comm_rank)(MPI_Comm, int *);
  int (*comm_size)(MPI_Comm, int *);
  int (*comm_remote_size)(MPI_Comm, int *);
  int (*comm_test_inter)(MPI_Comm, int *);
} mpi;

// Of several, the first that was loaded.
static Object library;

// Whether MPI is in use. Neither call takes a handle.
static int library_is_running(void) {
  int (*initialized)(int *) = find_in(&library, "PMPI_Initialized");
  int (*finalized)(int *) = find_in(&library, "PMPI_Finalized");
  int has_begun = 0, has_ended = 1;
  if (!initialized || !finalized) return 0;
  initialized(&has_begun);
  finalized(&has_ended);
  return has_begun && !has_ended;
}

// Uses only calls that take no handle, since a handle of the wrong kind would crash the program.
static int library_fits(char *description, size_t room) {
  // Larger than any implementation's MPI_MAX_LIBRARY_VERSION_STRING.
  static char version[32768];
  int length, abi_major = -1, abi_minor;
  int (*get_version)(char *, int *) = find_in(&library, "PMPI_Get_library_version");
  if (get_version) get_version(version, &length);
  // Either family can be built with MPI 5's standard handles in place of its own.
  int (*get_abi)(int *, int *) = find_in(&library, "PMPI_Abi_get_version");
  if (get_abi) get_abi(&abi_major, &abi_minor);
  const char *handles = abi_major > 0 ? " with the standard ABI" : "";
  snprintf(description, room, "%.*s%s", (int)strcspn(version, ",\n"), version, handles);
  if (abi_major > 0) return 0;
#ifdef OPEN_MPI
  if (!find_in(&library, "ompi_mpi_comm_world")) return 0;
  // The program may hold the copy of this variable that the library uses.
  mpi.world = find_everywhere("ompi_mpi_comm_world").address;
#else
  if (!strstr(version, "MPICH") && !strstr(version, "MVAPICH") && !strstr(version, "Intel(R) MPI")) return 0;
  mpi.world = MPI_COMM_WORLD;
#endif
  return (mpi.type_size = find_in(&library, "PMPI_Type_size_x")) &&
         (mpi.comm_rank = find_in(&library, "PMPI_Comm_rank")) &&
         (mpi.comm_size = find_in(&library, "PMPI_Comm_size")) &&
         (mpi.comm_remote_size = find_in(&library, "PMPI_Comm_remote_size")) &&
         (mpi.comm_test_inter = find_in(&library, "PMPI_Comm_test_inter"));
}
