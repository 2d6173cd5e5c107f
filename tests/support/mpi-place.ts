// A served place that builds and runs MPI programs.
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, vi } from 'vitest';
import { OPEN_MPI } from './open-mpi.ts';
import { ROOT } from './paths.ts';
import { need } from './programs.ts';
import { servedPlace } from './vitest.ts';

export const until = (check) => vi.waitFor(check, { timeout: 45_000, interval: 100 });
export const tally = (row) => Object.fromEntries(row.calls.map(({ name, count, bytes }) => [name, [count, bytes]]));
export const countsOf = (job, name) => job.ranks.map((row) => row.calls && tally(row)[name]?.[0]);

export async function finish(run) {
  const { code, stdout, stderr } = await run.done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return { ...(await run.show()), stdout };
}

export function mpiPlace() {
  const place = servedPlace();
  beforeEach((context) => need(context, 'mpicc', 'libopenmpi-dev'));

  function build(name, compiler, source, ...flags) {
    const path = join(ROOT, source.includes('/') ? '' : 'packages/mpi-probe/test', source);
    if (!existsSync(place.path(name))) execFileSync(compiler, ['-o', name, path, ...flags], { cwd: place.directory });
    return place.path(name);
  }

  function script(name, text) {
    writeFileSync(place.path(name), text, { mode: 0o755 });
    return place.path(name);
  }

  const start = (argv, env = {}) => place.job(argv, { env: { ...OPEN_MPI, ...env } });

  /** Runs a command whose ranks wait for a file, which is made once the check passes. */
  async function whileHeld(argv, env, check) {
    const gate = place.path(`gate-${place.newName()}`);
    const run = start([...argv, gate], env);
    await until(async () => check(await run.show(), run)).finally(() => writeFileSync(gate, ''));
    return finish(run);
  }

  const heat = () => build('heat', 'mpicc', 'examples/heat.c', '-O1');
  const calls = () => build('calls', 'mpicc', 'calls.c', '-pthread');
  return { place, build, heat, calls, script, start, whileHeld };
}
