// A fix and a rerun, in the lines of a terminal.
import { type Fix, format, provenRerunOf, type Rerun } from '@scansion/protocol';

export function describeFix(fix: Fix, reruns: Rerun[] | undefined): string {
  const proven = provenRerunOf({ reruns }, fix);
  if (proven) return `${fix.summary} That measured ${format(proven.gain, 'gain')} in run ${proven.after}.`;
  if (fix.predictedGain === null) return fix.summary;
  return `${fix.summary} Predicted: ${fix.kind === 'code' ? 'up to ' : ''}${format(fix.predictedGain, 'gain')}.`;
}

export const commandToTry = (job: string, { kind }: Fix) =>
  kind === 'rerun' ? `scansion rerun ${job} --fix` : undefined;

export function describeRerun({ gain, predictedGain, verdict }: Rerun): string {
  const facts = [
    predictedGain !== null && `predicted ${format(predictedGain, 'gain')}`,
    gain !== null && `measured ${format(gain, 'gain')}`,
    verdict,
  ];
  return facts.filter(Boolean).join(', ');
}
