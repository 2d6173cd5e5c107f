// Why the threads of an OpenMP team do not all work: serial code, or uneven work. What is left is the runtime's own cost.

export interface Member {
  id: number;
  /** In cores: its useful work inside parallel regions, and outside them. */
  parallel: number;
  serial: number;
  /** How many samples these rest on. */
  samples: number;
}

export interface TeamLoss {
  serialCores: number;
  unevenCores: number;
  busiest: Member;
  /** Its part of the team's parallel work. */
  busiestShare: number;
}

/** `members` has at least one. */
export function lossOf(members: readonly Member[]): TeamLoss {
  const count = members.length;
  const busiest = members.reduce((most, each) => (each.parallel > most.parallel ? each : most));
  const parallel = members.reduce((total, each) => total + each.parallel, 0);
  // The greatest of many noisy figures lies above their mean even when the work is even.
  const share = Math.min(1, busiest.parallel);
  const noise =
    Math.sqrt((share * (1 - share)) / Math.max(1, busiest.samples)) * Math.sqrt(2 * Math.log(count / 2 || 1));
  return {
    serialCores: members.reduce((total, { serial }) => total + serial, 0) * (count - 1),
    unevenCores: Math.max(0, count * (busiest.parallel - (noise || 0)) - parallel),
    busiest,
    busiestShare: parallel > 0 ? busiest.parallel / parallel : 0,
  };
}
