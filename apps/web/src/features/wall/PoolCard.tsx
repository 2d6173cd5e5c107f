import {
  formatCount,
  type HostGlance,
  LOAD_TRAIL,
  type LoadStep,
  OVERVIEW_LIMITS,
  type Overview,
  type PoolGlance,
} from '@scansion/protocol';
import type { CSSProperties } from 'react';
import { describeFreeCores, describeHosts } from '../../ui/overviewWords.ts';
import { Blank, Card } from './Card.tsx';
import styles from './pool.module.css';

/** Tiles are about square in a box of this shape. */
const TILES_ASPECT = 3.6;

const SLOTS = Array.from({ length: LOAD_TRAIL.steps }, (_, step) => `M${step},1 V0.96 h0.72 V1 Z`).join('');

function lookOf({ state, draining, jobCount }: HostGlance): { label: string; tone: string } {
  if (state === 'contact-lost') return { label: 'Lost', tone: 'critical' };
  if (state === 'offline') return { label: 'Offline', tone: 'plain' };
  if (draining) return { label: 'Draining', tone: 'plain' };
  if (state === 'busy') return { label: 'Busy', tone: 'warning' };
  return jobCount > 0 ? { label: formatCount(jobCount, 'job'), tone: 'info' } : { label: 'Idle', tone: 'good' };
}

/** Two minutes of load, a bar to a step, with the pool's jobs on top of the owner's work. */
function Trail({ loads }: { loads: LoadStep[] }) {
  const first = LOAD_TRAIL.steps - loads.length;
  const bars = (span: (owner: number, pool: number) => [number, number]) =>
    loads.flatMap((load, index) => {
      const [low, high] = load ? span(...load) : [0, 0];
      return high > low ? `M${first + index},${1 - low} V${1 - Math.min(1, high)} h0.72 V${1 - low} Z` : [];
    });
  return (
    <svg className={styles.trail} viewBox={`0 0 ${LOAD_TRAIL.steps} 1`} preserveAspectRatio="none" aria-hidden>
      <path className={styles.unheard} d={SLOTS} />
      <path className={styles.heard} d={bars(() => [0, 1]).join('')} />
      <path className={styles.owner} d={bars((owner) => [0, owner]).join('')} />
      <path className={styles.pool} d={bars((owner, pool) => [Math.min(1, owner), owner + pool]).join('')} />
    </svg>
  );
}

function HostRow({ host }: { host: HostGlance }) {
  const { label, tone } = lookOf(host);
  return (
    <li data-tone={tone}>
      <span>{host.name}</span>
      <Trail loads={host.loads} />
      <b>{label}</b>
    </li>
  );
}

function Tiles({ hosts }: { hosts: HostGlance[] }) {
  const rows = Math.max(1, Math.round(Math.sqrt(hosts.length / TILES_ASPECT)));
  return (
    <div className={styles.tiles} style={{ '--columns': Math.ceil(hosts.length / rows) } as CSSProperties}>
      {hosts.map((host) => {
        const [owner = 0, pool = 0] = host.loads.at(-1) ?? [];
        const style = { '--owner': owner, '--all': owner + pool } as CSSProperties;
        return (
          <i key={host.name} title={`${host.name}: ${lookOf(host).label}`} data-state={host.state} style={style} />
        );
      })}
    </div>
  );
}

function MachineCard({ machine }: Pick<Overview, 'machine'>) {
  if (!machine) {
    return (
      <Card area="pool" title="Pool">
        <Blank command="scansion agent">Hosts appear here as they join.</Blank>
      </Card>
    );
  }
  const idleCores = Math.max(0, machine.cores * (1 - (machine.loads.at(-1)?.[0] ?? 0)));
  return (
    <Card area="pool" title="This machine" aside={machine.name}>
      <div className={styles.body}>
        <h3>
          {idleCores.toFixed(1)} of {formatCount(machine.cores, 'core')} idle
        </h3>
        <div className={styles.machine}>
          <Trail loads={machine.loads} />
        </div>
        <p className={styles.legend}>Load over the last two minutes</p>
      </div>
    </Card>
  );
}

export function PoolLoads({ pool, isLarge }: { pool: PoolGlance; isLarge?: boolean }) {
  const unseen = pool.hostCount - pool.hosts.length;
  return (
    <div className={styles.body} data-large={isLarge}>
      <h3>{describeHosts(pool)}</h3>
      {pool.hostCount > OVERVIEW_LIMITS.charted ? (
        <Tiles hosts={pool.hosts} />
      ) : (
        <ul className={styles.hosts}>
          {pool.hosts.map((host) => (
            <HostRow key={host.name} host={host} />
          ))}
        </ul>
      )}
      <p className={styles.legend}>
        <span className={styles.owner}>Owner’s work</span>
        <span className={styles.pool}>Pool’s jobs</span>
        {pool.lostCount > 0 && <strong>{pool.lostCount} lost</strong>}
        {unseen > 0 && <em>+{unseen}</em>}
      </p>
    </div>
  );
}

export function PoolCard({ pool, machine }: Pick<Overview, 'pool' | 'machine'>) {
  if (pool.hostCount === 0) return <MachineCard machine={machine} />;
  return (
    <Card area="pool" title="Pool" aside={describeFreeCores(pool)}>
      <PoolLoads pool={pool} />
    </Card>
  );
}
