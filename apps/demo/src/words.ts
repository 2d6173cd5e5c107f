// What the server measured, in a sentence. Nothing here claims more than its argument shows.
import {
  type Action,
  type Allocation,
  type Finding,
  format,
  formatBytes,
  formatCount,
  type Host,
  isInTouch,
  type Job,
  type Recommendation,
} from '@scansion/protocol';

export function describeHost(host: Host): string {
  if (!isInTouch(host)) return `${host.name} is out of touch`;
  return `${host.name} is ${host.state}, at ${format(host.load.cpu, 'share')} outside load`;
}

export const describeRoom = ({ cores, memoryBytes }: Allocation) =>
  `${formatCount(cores, 'core')} and ${formatBytes(memoryBytes)}`;

export const describeChange = ({ knob, from, to }: Action | Recommendation) => `${knob} from ${from} to ${to}`;

export const describeEnd = ({ name, state }: Job) => `${name} has ended (${state})`;

export function describeAdvice(advice: Recommendation): string {
  const gain = advice.predictedGain === null ? '' : `, for a predicted gain of ${format(advice.predictedGain, 'gain')}`;
  return `The advice is to change ${describeChange(advice)}${gain}.`;
}

/** The finding that led to the job's advice or first action. */
export function causeOf({ findings, recommendation, actions }: Job): Finding | undefined {
  const id = actions[0]?.rule ?? recommendation?.finding;
  return findings.find((finding) => finding.id === id);
}

export function describeOutcome(action: Action): string {
  const { verdict, measuredGain, predictedGain, before, after, note } = action;
  const change = `Changing ${describeChange(action)}`;
  if (verdict === 'pending') return `${change} has no verdict yet, so no gain is claimed.`;
  if (verdict === 'inconclusive') return `${change} was inconclusive, so no gain is claimed. ${note ?? ''}`.trim();
  const word = { helped: 'helped', hurt: 'hurt', 'no-change': 'made no clear difference' }[verdict];
  const rates =
    before && after ? `, from ${format(before.value, before.unit)} to ${format(after.value, after.unit)}` : '';
  const predicted = predictedGain === null ? '' : ` The prediction was ${format(predictedGain, 'gain')}.`;
  return `${change} ${word}: ${format(measuredGain, 'gain')} measured${rates}.${predicted}`;
}
