// Jobs that run until a test lets them end, wherever they run.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

/** The place's folder must be open to the job's user. */
export function gate(place, status = 0, first = ':') {
  const path = place.path(place.newName());
  return {
    command: [
      '--',
      'sh',
      '-c',
      `${first}; echo start >>${path}.log; until [ -e ${path}.gate ]; do sleep 0.1; done; exit ${status}`,
    ],
    starts: () => (existsSync(`${path}.log`) ? readFileSync(`${path}.log`, 'utf8').split('\n').length - 1 : 0),
    open: () => writeFileSync(`${path}.gate`, ''),
  };
}

/** Answers with the job's id. */
export const submitFrom = async (place, args, options?) =>
  (await place.scansion(['submit', ...args], options).output()).trim();
