program sum
  use mpi_f08
  integer :: total(3) = 1
  call MPI_Init()
  call MPI_Allreduce(MPI_IN_PLACE, total, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Finalize()
  if (total(1) /= 2) error stop
end program
