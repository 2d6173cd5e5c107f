// What a farm's curve may look like before anything is measured. Throughput grows in proportion to the workers until they
// fill the free cores. Something unseen, such as a server or a lock, may also hold it back from some count on.

const MOST_KNEE = 256;
/** A fall of 1 is a plateau, and one of 2 a fall as 1/n. */
const FALL = { levelShare: 0.3, least: 0.7, most: 3 };
const SHARPNESS = { range: 200, most: 40 };
const DROP = { share: 0.3, most: 1.5, width: 0.2 };
/** Each pair is for tasks that wait, and for tasks that compute. */
const BENT_SHARE = [0.85, 0.25] as const;
/** How far a real curve strays from its shape, in the logarithm, over a factor of e in the count. A few stray far. */
const STRAY = { usual: [0.05, 0.025], far: 0.3, farShare: [0.04, 0.03] } as const;
/** Someone who chose a count of 3 or more may have known why. */
const CHOSEN = { least: 3, share: 0.4, width: 0.5 };

export interface Prior {
  /** The count that fills the free cores. */
  filling: number;
  /** From 0 for tasks that only wait to 1 for tasks that only compute. */
  computing: number;
  /** The count that the job began with. */
  own: number;
}

/** Past its knee, throughput loses the power `fall` of the count, and `drop` of its logarithm at once. */
export interface Shape {
  logKnee: number;
  fall: number;
  /** 1 is Amdahl's law, 2 the Universal Scalability Law, and more a fixed capacity. */
  sharpness: number;
  drop: number;
  logFilling: number;
  stray: number;
}

/** On an arbitrary scale. */
export function logRateOf({ logKnee, fall, sharpness, drop, logFilling }: Shape, logCount: number): number {
  const past = logCount - logKnee;
  const distance = sharpness * Math.abs(past);
  const rounding = distance < 6 ? Math.log1p(Math.exp(-distance)) / sharpness : 0;
  return (
    Math.min(logCount, logFilling) -
    fall * (Math.max(0, past) + rounding) -
    drop * Math.min(1, Math.max(0, past / DROP.width))
  );
}

/** A shape is drawn by so many numbers between 0 and 1. The first places its knee. */
export const DRAWS = 6;

/** Uniform draws give each shape as often as it is expected. */
export function shapeFrom({ filling, computing, own }: Prior): (draws: readonly number[]) => Shape {
  const blend = ([waiting, working]: readonly [number, number]) => waiting + computing * (working - waiting);
  const [bentShare, farShare, usual] = [blend(BENT_SHARE), blend(STRAY.farShare), blend(STRAY.usual)];
  const [logFilling, logOwn, logMost] = [Math.log(filling), Math.log(own), Math.log(MOST_KNEE)];
  const chosenShare = own >= CHOSEN.least ? CHOSEN.share : 0;
  return ([knee = 0, bent = 0, fall = 0, sharp = 0, drop = 0, stray = 0]) => {
    const isChosen = bent < bentShare * chosenShare;
    const logKnee = isChosen ? logOwn + CHOSEN.width * (knee - 0.3) : knee * logMost;
    return {
      logKnee: bent < bentShare ? logKnee : Infinity,
      fall:
        fall < FALL.levelShare
          ? 1
          : FALL.least * (FALL.most / FALL.least) ** ((fall - FALL.levelShare) / (1 - FALL.levelShare)),
      sharpness: Math.min(SHARPNESS.most, SHARPNESS.range ** sharp),
      drop: drop < DROP.share ? (DROP.most * drop) / DROP.share : 0,
      logFilling,
      stray: stray < farShare ? STRAY.far : usual,
    };
  };
}
