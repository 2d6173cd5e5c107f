import type { Finding } from '@scansion/protocol';

/** Any job that computes also has the information `cpu-bound`. */
export const faultsOf = ({ findings }: { findings: Finding[] }) =>
  findings.filter(({ severity }) => severity !== 'info');
