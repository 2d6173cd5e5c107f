// The nodes that a job's own options leave to it. Slurm enforces them; they are read here so that the ranking and the
// choice of a partition are of nodes that the job can get.
import type { ClusterHost, SlurmOptions } from '@scansion/protocol';

/** What Slurm shows of the reservations that a job names. */
export interface Reserved {
  nodes: string[];
  partition: string | undefined;
}

interface Condition {
  holds(node: ClusterHost): boolean;
  /** For a node where it does not. */
  reason: string;
}

/** Slurm's operators have no precedence. On a single node, brackets only group, and counts say nothing. */
function meetsConstraint(constraint: string, has: (feature: string) => boolean): boolean {
  const tokens = constraint.replace(/\*\d+/g, '').match(/[()[\]&|,]|[^()[\]&|,\s]+/g) ?? [];
  const readGroup = (): boolean => {
    let [holds, operator] = [true, '&'];
    for (let token = tokens.shift(); token && token !== ')' && token !== ']'; token = tokens.shift()) {
      if ('&|,'.includes(token)) operator = token;
      else {
        const next = '(['.includes(token) ? readGroup() : has(token);
        holds = operator === '|' ? holds || next : holds && next;
      }
    }
    return holds;
  };
  return readGroup();
}

export function conditionsOf({ constraint, gres, reservation }: SlurmOptions, reserved?: Reserved): Condition[] {
  const conditions: Condition[] = [];
  if (constraint) {
    conditions.push({
      holds: ({ labels }) => meetsConstraint(constraint, (feature) => Object.hasOwn(labels, feature)),
      reason: `It does not meet the constraint ${constraint}.`,
    });
  }
  for (const name of gres?.split(',').map((each) => each.replace(/:.*/, '')) ?? []) {
    conditions.push({ holds: ({ labels }) => Object.hasOwn(labels, name), reason: `It has no ${name}.` });
  }
  if (reserved) {
    const nodes = new Set(reserved.nodes);
    conditions.push({ holds: ({ name }) => nodes.has(name), reason: `It is not in the reservation ${reservation}.` });
  }
  return conditions;
}
