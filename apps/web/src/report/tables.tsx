// The parts of a job's page that need a pointer there, as plain tables.
import {
  type Action,
  format,
  formatCount,
  formatNumber,
  type Job,
  type JobNeeds,
  type Match,
  markCpuBound,
  usefulShareOf,
} from '@scansion/protocol';
import type { ReactNode } from 'react';
import { Comparison } from '../features/needs/Comparison.tsx';
import { describeGrounds } from '../ui/allocation.ts';
import { Figures } from '../ui/Facts.tsx';
import { formatChange } from '../ui/knobValue.ts';
import { Meter } from '../ui/Meter.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Panel, Quiet } from '../ui/Panel.tsx';
import { Tag } from '../ui/Tag.tsx';
import { formatMoment } from '../ui/time.ts';
import { VERDICT_LOOKS, VerdictTag } from '../ui/VerdictTag.tsx';

const MOST = { programs: 8, hosts: 20, ranks: 32 };

function More({ count, noun }: { count: number; noun: string }) {
  return count > 0 && <Quiet>And {formatCount(count, `more ${noun}`)}.</Quiet>;
}

function Bars({ bars }: { bars: { name: string; share: number; figure: ReactNode }[] }) {
  return (
    <ul className="bars">
      {bars.map(({ name, share, figure }) => (
        <li key={name}>
          <span>{name}</span>
          <span>{figure}</span>
          <Meter share={share} colour="state-running" />
        </li>
      ))}
    </ul>
  );
}

function ActionRow({ action }: { action: Action }) {
  const { before, after, interval, verdict } = action;
  const grounds = [
    before && after && `${format(before.value, before.unit)} → ${format(after.value, after.unit)}`,
    interval && `95% interval ${format(interval[0], 'gain')} to ${format(interval[1], 'gain')}`,
  ].filter(Boolean);
  return (
    <li>
      <div>
        <h3>
          {formatChange(action)} <VerdictTag verdict={verdict} />
        </h3>
        <Quiet>
          At {formatMoment(action.atSeconds)} by {action.who}: {action.why}
        </Quiet>
        {grounds.length > 0 && <Quiet>{grounds.join(' · ')}</Quiet>}
        {action.note && <Quiet>{action.note}</Quiet>}
      </div>
      <Figures
        figures={{
          'Predicted gain': format(action.predictedGain, 'gain'),
          'Measured gain': <span data-tone={VERDICT_LOOKS[verdict].tone}>{format(action.measuredGain, 'gain')}</span>,
        }}
      />
    </li>
  );
}

export function ActionTable({ actions }: { actions: Action[] }) {
  if (actions.length === 0) return null;
  return (
    <Panel title="Actions" aside="A gain of 2× is twice the throughput">
      <ol className="rows actions">
        {actions.map((action) => (
          <ActionRow key={action.id} action={action} />
        ))}
      </ol>
    </Panel>
  );
}

export function RankTable({ job: { ranks, efficiency } }: { job: Job }) {
  if (!efficiency) return null;
  const shares = ranks.map((row) => ({ name: `rank ${row.rank}`, share: usefulShareOf(row) ?? 0 }));
  const busiest =
    shares.length > MOST.ranks ? shares.toSorted((a, b) => b.share - a.share).slice(0, MOST.ranks) : shares;
  return (
    <Panel title="Ranks" aside="Useful time is time outside MPI">
      <Figures
        figures={{
          'Parallel efficiency': efficiency.parallelEfficiency.toFixed(2),
          'Load balance': efficiency.loadBalance.toFixed(2),
          'Communication efficiency': efficiency.communicationEfficiency.toFixed(2),
        }}
      />
      <Bars bars={busiest.map((bar) => ({ ...bar, figure: `${format(bar.share, 'share')} useful` }))} />
      <More count={shares.length - busiest.length} noun="rank" />
    </Panel>
  );
}

export function ProgramTable({ programs, totals }: Pick<Job, 'programs' | 'totals'>) {
  const totalSeconds = programs.reduce((sum, { cpuSeconds }) => sum + cpuSeconds, 0);
  if (totalSeconds === 0) return null;
  const bars = programs
    .toSorted((a, b) => b.cpuSeconds - a.cpuSeconds)
    .map(({ program, cpuSeconds }) => ({
      name: program,
      share: cpuSeconds / totalSeconds,
      figure: markCpuBound(totals, format(cpuSeconds, 'seconds')),
    }));
  return (
    <Panel title="CPU by program">
      <Bars bars={bars.slice(0, MOST.programs)} />
      <More count={bars.length - MOST.programs} noun="program" />
    </Panel>
  );
}

export function MatchTable({ match: { summary, hosts, chosen } }: { match: Match }) {
  return (
    <Panel title="Match">
      <p>{summary}</p>
      <ol className="rows hosts">
        {hosts.slice(0, MOST.hosts).map(({ name, eligible, score, parts, reasons }) => (
          <li key={name}>
            <h3>
              {name}{' '}
              <Tag tone={name === chosen ? 'good' : 'plain'}>
                {name === chosen ? 'Chosen' : eligible ? 'Eligible' : 'Ruled out'}
              </Tag>
            </h3>
            <Quiet>
              {eligible
                ? [
                    `Score ${score === null ? '–' : formatNumber(score)}`,
                    ...parts.map((part) => `${part.name} ${format(part.value, part.unit)}`),
                  ].join(' · ')
                : reasons.join(' ')}
            </Quiet>
          </li>
        ))}
      </ol>
      <More count={hosts.length - MOST.hosts} noun="host" />
    </Panel>
  );
}

export function NeedsTable({ needs, soFar, totals }: { needs: JobNeeds; soFar: boolean; totals: Job['totals'] }) {
  const { predicted, requested, warnings } = needs;
  if (!predicted && requested.cores === null && requested.memoryBytes === null) return null;
  return (
    <Panel title="Needs" aside={predicted && `Predicted from ${describeGrounds(predicted)}`}>
      <Comparison {...needs} soFar={soFar} totals={totals} />
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
    </Panel>
  );
}
