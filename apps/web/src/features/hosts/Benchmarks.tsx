import { Button } from '@mantine/core';
import { type ClusterName, formatScore, type Host, MICRO_BENCHMARKS } from '@scansion/protocol';
import { IconRefresh } from '@tabler/icons-react';
import { useCanOperate } from '../../api/identity.ts';
import { useRunBenchmarks } from '../../api/poolCommands.ts';
import { Meter } from '../../ui/Meter.tsx';
import { Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import styles from './Benchmarks.module.css';

const MICRO: readonly string[] = MICRO_BENCHMARKS;

type Measured = Pick<Host, 'name' | 'benchmarks'>;

const resultOf = (host: Measured, name: string) => host.benchmarks.results.find((result) => result.name === name);

function namesIn(hosts: Measured[], always: readonly string[]): string[] {
  const names = hosts.flatMap(({ benchmarks: { results, due, running } }) => [
    ...results.map(({ name }) => name),
    ...due,
    ...(running === null ? [] : [running]),
  ]);
  return [
    ...new Set([
      ...MICRO.filter((name) => always.includes(name) || names.includes(name)),
      ...names.filter((name) => name !== 'micro').sort(),
    ]),
  ];
}

function Score({ host, name, best }: { host: Measured; name: string; best: number }) {
  const result = resultOf(host, name);
  const { running, due } = host.benchmarks;
  const progress = running === name ? 'running' : due.includes(name) ? 'due' : null;
  return (
    <li>
      <span title={host.name}>{host.name}</span>
      <Meter
        share={(result?.score ?? 0) / (best || 1)}
        colour={result?.score === best ? 'series-first' : 'series-faint'}
      />
      <span data-tone={result?.score === null ? 'critical' : undefined}>
        {result && <b>{formatScore(result)}</b>} {progress ?? (!result && '–')}
      </span>
      {result?.note && <small>{result.note}</small>}
    </li>
  );
}

export function RunAgain({ host, on, label }: { host?: string; on?: ClusterName; label: string }) {
  const run = useRunBenchmarks(host, on);
  return (
    <>
      <Button
        size="xs"
        variant="default"
        leftSection={<IconRefresh size={15} />}
        loading={run.isPending}
        onClick={() => run.mutate()}
      >
        {label}
      </Button>
      <Refused error={run.error} />
    </>
  );
}

/** Each bar is against the best of the whole `pool`, so that pages of `hosts` compare. `always` are shown with no score too. */
export function Scores({ hosts, pool, always }: { hosts: Measured[]; pool: Measured[]; always: readonly string[] }) {
  const names = namesIn(pool, always);
  if (names.length === 0) return null;
  return (
    <div className={styles.benchmarks}>
      {names.map((name) => {
        const best = Math.max(0, ...pool.map((host) => resultOf(host, name)?.score ?? 0));
        return (
          <div key={name}>
            <h3>
              {name} <small>{MICRO.includes(name) ? 'micro' : 'application'}</small>
            </h3>
            <ul aria-label={name}>
              {hosts.map((host) => (
                <Score key={host.name} host={host} name={name} best={best} />
              ))}
            </ul>
          </div>
        );
      })}
    </div>
  );
}

export function Benchmarks({ hosts, pool }: { hosts: Host[]; pool: Host[] }) {
  const canOperate = useCanOperate();
  const names = namesIn(pool, MICRO);
  return (
    <Panel title="Benchmarks" aside={canOperate && <RunAgain label="Run again" />}>
      <Scores hosts={hosts} pool={pool} always={MICRO} />
      <Quiet>
        Higher is better. One that is due waits until its host is idle.{' '}
        {names.length === MICRO.length && (
          <>
            To compare hosts on your own program, run <code>scansion benchmark add NAME -- COMMAND</code>.
          </>
        )}
      </Quiet>
    </Panel>
  );
}
