// What is typed into the form, and the request that it makes. The server alone reads and checks the values.

import type { SubmitRequest } from '@scansion/protocol';
import { Refusal } from '@scansion/protocol';

export const BLANK_FIELDS = {
  command: '',
  name: '',
  cores: '',
  memory: '',
  gpus: '',
  require: '',
  rank: '',
  benchmark: '',
  directory: '',
};
export type Field = keyof typeof BLANK_FIELDS;

export interface Draft extends Record<Field, string> {
  auto: boolean;
  file: string;
  on: string;
  slurm: Partial<Record<'partition' | 'time' | 'account' | 'qos' | 'constraint' | 'reservation' | 'gres', string>>;
}

export type Source = 'form' | 'file';

export function requestOf({ file, auto, require, on: place, slurm, ...fields }: Draft, source: Source): SubmitRequest {
  const on = place === 'pool' ? {} : { on: place };
  if (source === 'file') return { file: { name: 'job.yaml', text: file }, ...on };
  const given = Object.entries(fields).filter(([, text]) => text.trim() !== '');
  return {
    job: {
      ...Object.fromEntries(given),
      require: require.split('\n').filter((line) => line.trim()),
      auto,
      ...(place === 'slurm' && { slurm }),
    },
    ...on,
  };
}

export function isBegun(draft: Draft, source: Source): boolean {
  return (source === 'file' ? draft.file : draft.command).trim() !== '';
}

export function faultIn(error: Error): { field: Field | 'file' | null; cause: string } {
  const at = error instanceof Refusal ? error.at : undefined;
  const field = (['file', ...Object.keys(BLANK_FIELDS)] as (Field | 'file')[]).find((key) => key === at?.field);
  return at && field ? { field, cause: at.cause } : { field: null, cause: error.message };
}
