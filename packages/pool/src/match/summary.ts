// The one sentence at the head of a match.
import {
  type Filter,
  format,
  formatCount,
  formatNumber,
  formatSeconds,
  type MatchedHost,
  type Resources,
} from '@scansion/protocol';
import { readingOf } from './offer.ts';
import { decidingCriterion, type Ranked, type Ranking } from './ranking.ts';
import { RESOURCES } from './resources/index.ts';

const OF_SEVERAL: Record<Filter, string> = {
  contact: 'are offline or out of contact',
  draining: 'are draining',
  size: 'are too small',
  requirement: 'do not meet a requirement',
  directory: "cannot enter the job's directory",
  idleness: "are busy with their owners' work",
  room: 'have no room now',
  held: 'are held for earlier jobs',
};
const MOST_CAUSES = 2;

/** A reason that no waiting would cure matters more than one that comes before it. */
function chiefCause({ name, failures, reasons }: MatchedHost) {
  const index = Math.max(
    0,
    failures.findIndex(({ never }) => never),
  );
  return { filter: failures[index]?.filter ?? 'room', name, reason: reasons[index] ?? '' };
}

function tell({ name, reason }: ReturnType<typeof chiefCause>): string {
  return name + reason.slice('It'.length, -1);
}

/** The commonest causes, each with one host's numbers. */
export function whyOut(hosts: MatchedHost[]): string {
  const groups = new Map<Filter, { first: ReturnType<typeof chiefCause>; count: number }>();
  for (const first of hosts.map(chiefCause)) {
    const group = groups.get(first.filter) ?? { first, count: 0 };
    group.count++;
    groups.set(first.filter, group);
  }
  const chief = [...groups.values()].sort((a, b) => b.count - a.count).slice(0, MOST_CAUSES);
  const clauses = chief.map(({ first, count }, place) => {
    if (count === 1) return tell(first);
    return `${count} hosts ${OF_SEVERAL[first.filter]}${place === 0 ? ` (for example, ${tell(first)})` : ''}`;
  });
  const rest = chief.reduce((left, { count }) => left - count, hosts.length);
  if (rest > 0) clauses.push(`${rest} more ${rest === 1 ? 'is out for another reason' : 'are out for other reasons'}`);
  return clauses.join('; ');
}

/** Two figures, unless they would read the same. */
function against(ours: string, theirs: string): string {
  return ours === theirs ? `both about ${ours}` : `${ours} against ${theirs}`;
}

function whySooner(winner: Ranked, second: Ranked, { sources }: Ranking): string {
  const [ours, theirs] = [winner.row, second.row];
  const lead = winner.pace < second.pace * 1.01 ? 'a little sooner' : 'sooner';
  const times =
    ours.expectedSeconds !== null && theirs.expectedSeconds !== null
      ? ` (${against(formatSeconds(ours.expectedSeconds), formatSeconds(theirs.expectedSeconds))})`
      : '';
  const idler = `it is more idle (${against(format(winner.idleness, 'share'), format(second.idleness, 'share'))})`;
  const speeds = against(format(winner.speed, 'gain'), format(second.speed, 'gain'));
  const source =
    ours.basis === theirs.basis
      ? sources[ours.basis]
      : `the first ${sources[ours.basis]} and the second ${sources[theirs.basis]}`;
  const isSpeedChief = winner.speed / second.speed > winner.idleness / second.idleness;
  return `should finish ${lead} there${times}, as ${isSpeedChief ? `it is faster (${speeds}, ${source})` : idler}`;
}

function whyBetter(winner: Ranked, second: Ranked, ranking: Ranking): string {
  const { rank } = ranking;
  const criterion = decidingCriterion(winner, second);
  const { name, score } = second.row;
  if (criterion === 'fit') {
    const shares = against(format(winner.fit, 'share'), format(second.fit, 'share'));
    return `it has room for more of what the job is estimated to need (${shares})`;
  }
  if (criterion === 'score' && rank) {
    if (score !== null) {
      // A rank that is just a variable has that variable's unit.
      const unit = rank.variables.find((variable) => variable.name === rank.text)?.unit ?? 'count';
      return `it ranks higher by ${rank.text} (${against(format(winner.row.score, unit), format(score, unit))})`;
    }
    const readings = rank.variables.map((variable) => readingOf(second.offer, variable));
    return `${name} has no value for the rank ${rank.text} (${readings.join(', and ')})`;
  }
  const tie = rank ? `the rank ${rank.text} does not tell them apart` : 'they should finish at the same time';
  if (criterion === 'freeCores') {
    const cores = against(formatNumber(winner.offer.now.cores), formatNumber(second.offer.now.cores));
    return `${tie}, and it has more free cores (${cores})`;
  }
  if (!criterion) return `${tie}, and its name comes first`;
  return `${rank ? `${tie}, and ` : ''}the job ${whySooner(winner, second, ranking)}`;
}

export function whyChosen(winner: Ranked, ranking: Ranking, out: MatchedHost[]): string {
  const { name } = winner.row;
  const second = ranking.ranked[1];
  if (second) return `${name} beat ${second.row.name}: ${whyBetter(winner, second, ranking)}.`;
  if (out.length > 0) return `${name} is the only host that can take the job now: ${whyOut(out)}.`;
  const free = RESOURCES.flatMap(({ key, format }) =>
    winner.offer.size[key] ? format(winner.offer.now[key] ?? 0) : [],
  ).join(' and ');
  return `${name} is the only host in the pool, and has ${free} free.`;
}

/** A second sentence, for a host that is smaller than the job's estimate. */
export function describeShortfall(wanted: Resources, reserved: Resources): string {
  const short = RESOURCES.filter(({ key }) => (reserved[key] ?? 0) < (wanted[key] ?? 0)).map(
    ({ key, format, formatPart = format }) => `${formatPart(reserved[key] ?? 0)} of the ${format(wanted[key] ?? 0)}`,
  );
  return short.length > 0 ? ` It offers only ${short.join(' and ')} that would be set aside on a larger host.` : '';
}

/** `heldName` is the host that the job holds against later ones. */
export function whyWaiting(notNow: MatchedHost[], notEver: MatchedHost[], heldName: string | undefined): string {
  const held = notNow.find(({ name }) => name === heldName);
  if (held) return `The job waits first in line for ${held.name}, ${tell({ ...chiefCause(held), name: 'which' })}.`;
  if (notNow.length > 0) {
    const never = notEver.length > 0 ? `; ${formatCount(notEver.length, 'other host')} can never run it` : '';
    return `The job waits: ${whyOut(notNow)}${never}.`;
  }
  if (notEver.length > 0) return `No host in the pool can ever run the job: ${whyOut(notEver)}.`;
  return 'The job waits, as the pool has no hosts: run "scansion agent" beside the server, or add one on the Hosts screen.';
}
