export const OPEN_MPI = {
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  OMPI_MCA_rmaps_base_oversubscribe: '1',
  // Looking for other networks takes longer than these jobs do.
  OMPI_MCA_pml: 'ob1',
  OMPI_MCA_btl: 'self,vader',
};
export const MPIRUN = ['mpirun', '-np', '2'];
