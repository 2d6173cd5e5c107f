// The calls that the probe stands in for: the name, how many arguments it takes, its kind, and which of its arguments
// tell its bytes (see payload.h).
#define CALLS(CALL)                                    \
  CALL(Init, 2, STARTING, NOTHING)                     \
  CALL(Init_thread, 4, STARTING, NOTHING)              \
  CALL(Finalize, 0, COLLECTIVE, NOTHING)               \
  CALL(Send, 6, POINT_TO_POINT, MESSAGE)               \
  CALL(Bsend, 6, POINT_TO_POINT, MESSAGE)              \
  CALL(Rsend, 6, POINT_TO_POINT, MESSAGE)              \
  CALL(Ssend, 6, POINT_TO_POINT, MESSAGE)              \
  CALL(Isend, 7, POINT_TO_POINT, MESSAGE)              \
  CALL(Ibsend, 7, POINT_TO_POINT, MESSAGE)             \
  CALL(Irsend, 7, POINT_TO_POINT, MESSAGE)             \
  CALL(Issend, 7, POINT_TO_POINT, MESSAGE)             \
  CALL(Recv, 7, POINT_TO_POINT, MESSAGE)               \
  CALL(Irecv, 7, POINT_TO_POINT, MESSAGE)              \
  CALL(Mrecv, 5, POINT_TO_POINT, BUFFER)               \
  CALL(Imrecv, 5, POINT_TO_POINT, BUFFER)              \
  CALL(Sendrecv, 12, POINT_TO_POINT, EXCHANGE)         \
  CALL(Sendrecv_replace, 9, POINT_TO_POINT, BUFFER)    \
  CALL(Start, 1, POINT_TO_POINT, NOTHING)              \
  CALL(Startall, 2, POINT_TO_POINT, NOTHING)           \
  CALL(Put, 8, POINT_TO_POINT, MESSAGE)                \
  CALL(Get, 8, POINT_TO_POINT, MESSAGE)                \
  CALL(Accumulate, 9, POINT_TO_POINT, MESSAGE)         \
  CALL(Wait, 2, WAIT, NOTHING)                         \
  CALL(Waitall, 3, WAIT, NOTHING)                      \
  CALL(Waitany, 4, WAIT, NOTHING)                      \
  CALL(Waitsome, 5, WAIT, NOTHING)                     \
  CALL(Probe, 4, WAIT, NOTHING)                        \
  CALL(Mprobe, 5, WAIT, NOTHING)                       \
  CALL(Win_lock, 4, WAIT, NOTHING)                     \
  CALL(Win_unlock, 2, WAIT, NOTHING)                   \
  CALL(Win_unlock_all, 1, WAIT, NOTHING)               \
  CALL(Win_flush, 2, WAIT, NOTHING)                    \
  CALL(Win_flush_all, 1, WAIT, NOTHING)                \
  CALL(Win_complete, 1, WAIT, NOTHING)                 \
  CALL(Win_wait, 1, WAIT, NOTHING)                     \
  CALL(Test, 3, POLL, NOTHING)                         \
  CALL(Testall, 4, POLL, NOTHING)                      \
  CALL(Testany, 5, POLL, NOTHING)                      \
  CALL(Testsome, 5, POLL, NOTHING)                     \
  CALL(Iprobe, 5, POLL, NOTHING)                       \
  CALL(Improbe, 6, POLL, NOTHING)                      \
  CALL(Barrier, 1, COLLECTIVE, NOTHING)                \
  CALL(Ibarrier, 2, COLLECTIVE, NOTHING)               \
  CALL(Bcast, 5, COLLECTIVE, MESSAGE)                  \
  CALL(Ibcast, 6, COLLECTIVE, MESSAGE)                 \
  CALL(Reduce, 7, COLLECTIVE, REDUCE)                  \
  CALL(Ireduce, 8, COLLECTIVE, REDUCE)                 \
  CALL(Allreduce, 6, COLLECTIVE, ALLREDUCE)            \
  CALL(Iallreduce, 7, COLLECTIVE, ALLREDUCE)           \
  CALL(Scan, 6, COLLECTIVE, ALLREDUCE)                 \
  CALL(Exscan, 6, COLLECTIVE, ALLREDUCE)               \
  CALL(Reduce_scatter, 6, COLLECTIVE, NOTHING)         \
  CALL(Reduce_scatter_block, 6, COLLECTIVE, ALLREDUCE) \
  CALL(Gather, 8, COLLECTIVE, GATHER)                  \
  CALL(Igather, 9, COLLECTIVE, GATHER)                 \
  CALL(Gatherv, 9, COLLECTIVE, GATHERV)                \
  CALL(Scatter, 8, COLLECTIVE, SCATTER)                \
  CALL(Iscatter, 9, COLLECTIVE, SCATTER)               \
  CALL(Scatterv, 9, COLLECTIVE, SCATTERV)              \
  CALL(Allgather, 7, COLLECTIVE, ALLGATHER)            \
  CALL(Iallgather, 8, COLLECTIVE, ALLGATHER)           \
  CALL(Allgatherv, 8, COLLECTIVE, ALLGATHERV)          \
  CALL(Alltoall, 7, COLLECTIVE, ALLTOALL)              \
  CALL(Ialltoall, 8, COLLECTIVE, ALLTOALL)             \
  CALL(Alltoallv, 9, COLLECTIVE, ALLTOALLV)            \
  CALL(Ialltoallv, 10, COLLECTIVE, ALLTOALLV)          \
  CALL(Alltoallw, 9, COLLECTIVE, NOTHING)              \
  CALL(Neighbor_allgather, 7, COLLECTIVE, NOTHING)     \
  CALL(Neighbor_alltoall, 7, COLLECTIVE, NOTHING)      \
  CALL(Neighbor_alltoallv, 9, COLLECTIVE, NOTHING)     \
  CALL(Comm_dup, 2, COLLECTIVE, NOTHING)               \
  CALL(Comm_split, 4, COLLECTIVE, NOTHING)             \
  CALL(Win_fence, 2, COLLECTIVE, NOTHING)

// MPI 4's large-count forms, such as MPI_Send_c, which mpi4py prefers.
#define LARGE_CALLS(CALL)                              \
  CALL(Send, 6)                                        \
  CALL(Ssend, 6)                                       \
  CALL(Isend, 7)                                       \
  CALL(Issend, 7)                                      \
  CALL(Recv, 7)                                        \
  CALL(Irecv, 7)                                       \
  CALL(Mrecv, 5)                                       \
  CALL(Sendrecv, 12)                                   \
  CALL(Bcast, 5)                                       \
  CALL(Reduce, 7)                                      \
  CALL(Allreduce, 6)                                   \
  CALL(Iallreduce, 7)                                  \
  CALL(Gather, 8)                                      \
  CALL(Scatter, 8)                                     \
  CALL(Allgather, 7)                                   \
  CALL(Alltoall, 7)
