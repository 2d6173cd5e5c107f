// A rank's counters, in a file that it maps. The layout is also in packages/starter/src/drivers/mpi/counters.ts, its reader.

// The monitor knows the first three. A poll is a wait that returns at once.
typedef enum { POINT_TO_POINT, WAIT, COLLECTIVE, POLL, STARTING } Kind;

#define AS_NUMBER(name, ...) CALL_##name,
enum { CALLS(AS_NUMBER) CALL_COUNT };

// `time` holds the nanoseconds spent in the call, above the number of threads now inside it. A thread takes the
// clock off as it enters, and adds it as it leaves. So one word, read at any moment, tells of unfinished calls too.
#define INSIDE_BITS 10

typedef struct {
  uint64_t time, count, bytes;
  uint32_t kind;
  char name[36];
} Counter;

typedef struct {
  // By CLOCK_MONOTONIC. `ended_ns` is 0 until MPI_Finalize returns.
  uint64_t started_ns, ended_ns;
  int32_t pid;
  // `fits` is 0 if the program's MPI is not the probe's. Nothing is counted then, and its rank is not known.
  uint16_t fits, call_count;
  int32_t rank, ranks;
  char program[16], built_for[16], library[64];
  Counter calls[CALL_COUNT];
} Counters;

_Static_assert(sizeof(Counters) == 128 + 64 * CALL_COUNT, "the layout that the monitor reads");

// NULL if it cannot be done, as on another host than the starter's.
static Counters *publish(const Counters *initial) {
  const char *directory = getenv("SCANSION_MPI_COUNTERS");
  if (!directory) return NULL;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%020llu-%d", directory, (unsigned long long)initial->started_ns, initial->pid);
  int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return NULL;
  // Written in full, because a store to a hole on a full disk would kill the rank. The monitor skips a short file.
  int is_whole = write(fd, initial, sizeof *initial) == sizeof *initial;
  void *mapped = is_whole ? mmap(NULL, sizeof *initial, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
  close(fd);
  if (mapped != MAP_FAILED) return mapped;
  unlink(path);
  return NULL;
}
