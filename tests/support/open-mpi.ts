const MPI_AS_ROOT = { OMPI_ALLOW_RUN_AS_ROOT: '1', OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1' };

export const OPEN_MPI = {
  ...MPI_AS_ROOT,
  OMPI_MCA_rmaps_base_oversubscribe: '1',
  // Looking for other networks takes longer than these jobs do.
  OMPI_MCA_pml: 'ob1',
  OMPI_MCA_btl: 'self,vader',
};
export const MPIRUN = ['mpirun', '-np', '2'];

/** Open MPI between the two nodes. Shared memory would take them for one, and each would bind to the same core. */
export const MPI_ON_CLUSTER = {
  ...MPI_AS_ROOT,
  // Under srun, ob1 of Open MPI 5 at times crashes in MPI_Init: github.com/open-mpi/ompi/issues/12495.
  OMPI_MCA_pml: 'ucx',
  OMPI_MCA_pml_ucx_tls: 'any',
  OMPI_MCA_pml_ucx_devices: 'any',
  UCX_TLS: 'self,tcp',
  UCX_NET_DEVICES: 'lo',
  OMPI_MCA_btl: 'self,tcp',
  OMPI_MCA_btl_tcp_if_include: 'lo',
  OMPI_MCA_oob_tcp_if_include: 'lo',
  OMPI_MCA_hwloc_base_binding_policy: 'none',
  // Open MPI 5 leaves binding to its launcher.
  PRTE_MCA_hwloc_default_binding_policy: 'none',
};
