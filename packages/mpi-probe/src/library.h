// Finds the program's own MPI library, and checks that it is of the kind whose mpi.h the probe was built with.

// The probe is linked with no library at all, and an older glibc has these only in processes that load libdl.
#pragma weak dladdr
#pragma weak dlclose
#pragma weak dlopen
#pragma weak dlsym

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

typedef struct {
  int skip;
  char path[PATH_MAX];
} Loaded;

static int copy_path(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  Loaded *loaded = data;
  if (loaded->skip-- > 0) return 0;
  snprintf(loaded->path, sizeof loaded->path, "%s", info->dlpi_name);
  return 1;
}

static int is_ours(void *symbol) {
  Dl_info theirs, ours;
  return dladdr(symbol, &theirs) && dladdr(&mpi, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

// The definition that the program would have reached without the probe. That may be another PMPI tool's.
static void *find_next(const char *name) {
  void *symbol = dlsym(RTLD_NEXT, name);
  // An interpreter opens MPI late, and out of RTLD_NEXT's sight. The loader is locked while it lists what is loaded,
  // so each library is opened only after a listing of its own.
  for (int position = 1; !symbol; position++) {
    Loaded loaded = {.skip = position};
    if (!dl_iterate_phdr(copy_path, &loaded)) break;
    void *handle = loaded.path[0] ? dlopen(loaded.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle) continue;
    symbol = dlsym(handle, name);
    if (symbol && is_ours(symbol)) symbol = NULL;
    // The library that has it stays open, so that the address stays good.
    if (!symbol) dlclose(handle);
  }
  return symbol;
}

// Uses only calls that take no handle, since a handle of the wrong kind would crash the program.
static int library_fits(char *description, size_t room) {
  // Larger than any implementation's MPI_MAX_LIBRARY_VERSION_STRING.
  static char version[32768];
  int length, abi_major = -1, abi_minor;
  int (*get_version)(char *, int *) = find_next("PMPI_Get_library_version");
  if (get_version) get_version(version, &length);
  // Either family can be built with MPI 5's standard handles in place of its own.
  int (*get_abi)(int *, int *) = find_next("PMPI_Abi_get_version");
  if (get_abi) get_abi(&abi_major, &abi_minor);
  const char *handles = abi_major > 0 ? " with the standard ABI" : "";
  snprintf(description, room, "%.*s%s", (int)strcspn(version, ",\n"), version, handles);
  if (abi_major > 0) return 0;
#ifdef OPEN_MPI
  // The program may hold the copy of this variable that the library uses, and it comes before the probe.
  mpi.world = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world");
  if (!mpi.world) mpi.world = find_next("ompi_mpi_comm_world");
  if (!mpi.world) return 0;
#else
  if (!strstr(version, "MPICH") && !strstr(version, "MVAPICH") && !strstr(version, "Intel(R) MPI")) return 0;
  mpi.world = MPI_COMM_WORLD;
#endif
  return (mpi.type_size = find_next("PMPI_Type_size_x")) && (mpi.comm_rank = find_next("PMPI_Comm_rank")) &&
         (mpi.comm_size = find_next("PMPI_Comm_size")) && (mpi.comm_remote_size = find_next("PMPI_Comm_remote_size")) &&
         (mpi.comm_test_inter = find_next("PMPI_Comm_test_inter"));
}
