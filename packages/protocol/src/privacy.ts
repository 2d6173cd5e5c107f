// Marks each field of the API's answers that holds text, by its name, for links that hide commands. The types refuse an
// answer with a field that has no mark, and the server hides any such field, so a new one cannot leak by default.
import type { Answers } from './api.ts';
import type { TopicData } from './live.ts';

/** Text itself, or a list or a map of it. */
type HoldsText<Value> = Value extends string
  ? true
  : Value extends readonly (infer Item)[]
    ? HoldsText<Item>
    : string extends keyof Value
      ? HoldsText<Value[keyof Value]>
      : never;

type TextFieldOf<Value, Depth extends unknown[] = []> = Depth['length'] extends 9
  ? never
  : Value extends readonly (infer Item)[]
    ? TextFieldOf<Item, [...Depth, 0]>
    : Value extends object
      ? string extends keyof Value
        ? TextFieldOf<Value[keyof Value], [...Depth, 0]>
        : {
            [Name in keyof Value]-?:
              | (true extends HoldsText<Value[Name]> ? Name : never)
              | TextFieldOf<Value[Name], [...Depth, 0]>;
          }[keyof Value]
      : never;

type TextField = TextFieldOf<Answers[keyof Answers] | TopicData[keyof TopicData]>;

type WordsOf<Text> = Text extends `${infer Word} ${infer Rest}` ? Word | WordsOf<Rest> : Text;

/** The private names that such a field quotes are still replaced. */
const SHOWN = [
  'a about account after analysis ids nativeState request allowed before arch author b basis benchmark bootId builtInText change chosen cluster constraint',
  'coresFrom cpus doing due explains family fault filter finding fixes flags focus from gres group host hosts hypothesis id job',
  'jobId jobs key kind knob label latestSummary launcher level machine meaning measuring memoryFrom message',
  'method metric metrics mode name needs node note notes origin outOfScope outcome parent partition partitions path',
  'pattern patternProgram patterns precision preferred presenter problem processor profile program qos rank',
  'reason reasons recommendation redactedLatestSummary redactedSummary redactedText requested require reservation',
  'role rule running saved serverUrl session severity slurmState stages state step summary task text ticket title',
  'cards model throttle uuid sweep to tone type unavailable unchanged unit unmeasured usage user value verdict warning warnings who why',
] as const;

/** Maps whose keys are the user's, and that are shown whole. */
const SHOWN_MAPS = 'labels values variables';
const HIDDEN = 'advice command directory env fetch missing names send place token tools';

type Marked = WordsOf<(typeof SHOWN)[number] | typeof SHOWN_MAPS | typeof HIDDEN>;
type Unmarked = Exclude<TextField, Marked>;

const mark = (privacy: Privacy, ...lines: string[]) =>
  lines.flatMap((line) => line.split(' ').map((field): [string, Privacy] => [field, privacy]));

export type Privacy = 'shown' | 'shown-map' | 'hidden';

/** If this line does not compile, the error names the field that needs a mark. */
export const FIELD_PRIVACY: ReadonlyMap<string, Privacy> & Record<Unmarked, Privacy> = new Map([
  ...mark('shown', ...SHOWN),
  ...mark('shown-map', SHOWN_MAPS),
  ...mark('hidden', HIDDEN),
]);
