// The bytes that a rank handed to a call that succeeded. MPI ignores some arguments on some ranks, and a program may
// pass rubbish in those. Asking for the size of such a type would abort it, so only those that count are read.

typedef enum {
  NOTHING, BUFFER, MESSAGE, EXCHANGE, REDUCE, ALLREDUCE, GATHER, GATHERV,
  SCATTER, SCATTERV, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV,
} Payload;

static uint64_t bytes_of(int64_t count, Word type) {
  MPI_Count size = 0;
  if (count > 0) mpi.type_size((MPI_Datatype)type, &size);
  return size > 0 ? (uint64_t)count * size : 0;
}

// A count, and the type that follows it.
#define BLOCK(at) bytes_of(is_large ? args[at] : (int)args[at], args[(at) + 1])

static int peers_of(Word comm) {
  int is_inter = 0, peers = 0;
  mpi.comm_test_inter((MPI_Comm)comm, &is_inter);
  (is_inter ? mpi.comm_remote_size : mpi.comm_size)((MPI_Comm)comm, &peers);
  return peers;
}

static int64_t sum(const int *counts, int length) {
  int64_t total = 0;
  while (length-- > 0) total += counts[length];
  return total;
}

static int is_nobody(Word rank) { return (int)rank == MPI_PROC_NULL; }

// Whether a rank's own block is in this buffer. In the root's group of an intercommunicator, `root` is negative.
static int has_block(Word buffer, Word root) { return (void *)buffer != MPI_IN_PLACE && (int)root >= 0; }

static uint64_t payload_bytes(Payload payload, int is_large, const Word *args) {
  switch (payload) {
    case BUFFER: return BLOCK(1);
    case MESSAGE: return is_nobody(args[3]) ? 0 : BLOCK(1);
    case EXCHANGE: return (is_nobody(args[3]) ? 0 : BLOCK(1)) + (is_nobody(args[8]) ? 0 : BLOCK(6));
    case REDUCE: return is_nobody(args[5]) ? 0 : BLOCK(2);
    case ALLREDUCE: return BLOCK(2);
    case GATHER: return is_nobody(args[6]) ? 0 : BLOCK(has_block(args[0], args[6]) ? 1 : 4);
    case GATHERV: return has_block(args[0], args[7]) ? BLOCK(1) : 0;
    case SCATTER: return is_nobody(args[6]) ? 0 : BLOCK(has_block(args[3], args[6]) ? 4 : 1);
    case SCATTERV: return has_block(args[4], args[7]) ? BLOCK(5) : 0;
    case ALLGATHER: return BLOCK(4);
    case ALLGATHERV: return has_block(args[0], 0) ? BLOCK(1) : 0;
    case ALLTOALL: return BLOCK(4) * peers_of(args[6]);
    case ALLTOALLV: return bytes_of(sum((const int *)args[5], peers_of(args[8])), args[7]);
    default: return 0;
  }
}
