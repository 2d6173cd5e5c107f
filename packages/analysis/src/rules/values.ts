// The value of each variable over a window of readings. Only those that are asked for are worked out.
import { isCountKnob, type Metric } from '@scansion/protocol';
import type { JobModel } from '../patterns/job-model.ts';
import { meanOf, type Reading } from '../reading.ts';
import { countKnobOf, limitOf, type StarterState } from '../starter-state.ts';
import { own } from './catalogue.ts';
import { VARIABLES, type Value, type Variables } from './variables.ts';

interface Group {
  names(moment: JobModel): string[];
  read(moment: JobModel, name: string): number | undefined;
}

function knobGroup(read: (state: StarterState, name: string) => number | undefined): Group {
  return {
    names: ({ state }) => state.knobs.filter(isCountKnob).map(({ name }) => name),
    read: ({ state }, name) => (countKnobOf(state, name)?.available ? read(state, name) : undefined),
  };
}

function regionGroup(metric: string): Group {
  const ownOf = (window: readonly Reading[], name: string) =>
    window.map((reading) => ({ ...reading, values: reading.regions.get(name) ?? {} }));
  return {
    names: ({ window }) => window.flatMap(({ regions }) => [...regions.keys()]),
    read: ({ window }, name) => meanOf(ownOf(window, name), metric as Metric),
  };
}

const GROUPS = new Map<string, Group>([
  ['knob', knobGroup((state, name) => countKnobOf(state, name)?.value)],
  ['knobMin', knobGroup((state, name) => countKnobOf(state, name)?.min)],
  ['knobMax', knobGroup(limitOf)],
  [
    'metric',
    {
      names: ({ window }) => window.flatMap(({ values }) => Object.keys(values)),
      read: ({ window }, name) => meanOf(window, name as Metric),
    },
  ],
  ['region', regionGroup('region.busyThreads')],
  ['regionCalls', regionGroup('region.callsPerSecond')],
]);

function read(moment: JobModel, name: string): Value | undefined {
  const variable = own(VARIABLES, name);
  if (variable) return variable.read(moment, moment.of(variable.model));
  const dot = name.indexOf('.');
  return GROUPS.get(name.slice(0, dot))?.read(moment, name.slice(dot + 1));
}

const finite = (value: Value | undefined) => (typeof value === 'number' && !Number.isFinite(value) ? undefined : value);

function allNames(moment: JobModel): Set<string> {
  const open = [...GROUPS].flatMap(([group, { names }]) => names(moment).map((name) => `${group}.${name}`));
  return new Set([...Object.keys(VARIABLES), ...open]);
}

/** By default, all that have a value. */
export function valuesOf(moment: JobModel, names: Iterable<string> = allNames(moment)): Variables {
  const variables: Variables = {};
  for (const name of names) {
    const value = finite(read(moment, name));
    if (value !== undefined) variables[name] = value;
  }
  return variables;
}

/** For rules to read by name, and not to list. */
function readable(get: (name: string) => Value | undefined): Variables {
  return new Proxy({}, { get: (_, name: string) => get(name), has: (_, name: string) => get(name) !== undefined });
}

/** Each is worked out when it is first read, since most rules stop at their first condition. */
export function valuesOnDemand(moment: JobModel): Variables {
  const known = new Map<string, Value | undefined>();
  return readable((name) => {
    if (!known.has(name)) known.set(name, finite(read(moment, name)));
    return known.get(name);
  });
}

/** The same, but for these. */
export const withValues = (variables: Variables, changed: Variables): Variables =>
  readable((name) => changed[name] ?? variables[name]);
