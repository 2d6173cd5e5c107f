import { checkWhole } from './checks.ts';
import { planStage, usableCores } from './engine/plan.ts';
import { run } from './engine/run.ts';
import type { FarmOptions } from './farm.ts';
import { plainDial } from './report/dial.ts';
import type { Task } from './task.ts';

/** Enough leaves that uneven ones even out. */
const LEAVES_PER_CORE = 8;

export interface DivideAndConquerOptions<Problem, Solution>
  extends Pick<FarmOptions, 'name' | 'workers' | 'maxWorkers' | 'signal'> {
  /** How large a problem is, in the unit of `cutoff`. */
  size(problem: Problem): number;
  divide(problem: Problem): readonly Problem[];
  /** Solves a leaf. Only this runs on the workers. */
  solve: Task<Problem, Solution>;
  /** Gets the solutions in the order of the parts. */
  combine(solutions: Solution[], problem: Problem): Solution | PromiseLike<Solution>;
  /** A problem of this size or less is a leaf. By default, there are about 8 leaves for each usable core. */
  cutoff?: number;
}

interface Branch<Problem, Solution> {
  problem: Problem;
  size: number;
  /** Its part of the whole problem's size. Leaves differ with the cutoff, so work is reported in this unit. */
  weight: number;
  parent?: Branch<Problem, Solution>;
  place: number;
  solutions: Solution[];
  unsolved: number;
}

/** Divides a problem until its parts are small, solves those in parallel, and combines the solutions. */
export async function divideAndConquer<Problem, Solution>(
  problem: Problem,
  options: DivideAndConquerOptions<Problem, Solution>,
): Promise<Solution> {
  type Node = Branch<Problem, Solution>;
  const nodeOf = (part: Problem, place: number, parent?: Node): Node => {
    const size = options.size(part);
    if (!(Number.isFinite(size) && size >= 0)) throw new RangeError(`size() gave ${size}. Give a number of 0 or more.`);
    return { problem: part, size, weight: size, parent, place, solutions: [], unsolved: 0 };
  };
  const root = nodeOf(problem, 0);
  const whole = Math.min(Math.max(1, Math.ceil(root.size)), Number.MAX_SAFE_INTEGER);
  const first = checkWhole('cutoff', options.cutoff ?? Math.ceil(whole / (LEAVES_PER_CORE * usableCores())), 1);
  const cutoff = plainDial('cutoff', first, 1, Math.max(first, whole));
  const underWay = new Map<number, Node>();

  // Depth first and on demand, so that a new cutoff applies to all that is not yet divided.
  function* leaves(): Generator<Problem> {
    const stack = [root];
    let index = 0;
    for (let node = stack.pop(); node; node = stack.pop()) {
      // A part that is no smaller than its whole would be divided for ever.
      const divisible = node.size > cutoff.value() && node.size < (node.parent?.size ?? Infinity);
      const parts = divisible ? options.divide(node.problem) : [];
      node.unsolved = parts.length;
      const children = parts.map((part, place) => nodeOf(part, place, node));
      const partsSize = children.reduce((total, { size }) => total + size, 0);
      for (const child of children.reverse()) {
        child.weight = node.weight * (partsSize > 0 ? child.size / partsSize : 1 / parts.length);
        stack.push(child);
      }
      if (parts.length > 0) continue;
      underWay.set(index++, node);
      yield node.problem;
    }
  }

  const { name, signal, workers, maxWorkers } = options;
  const weigh = (index: number) => underWay.get(index)?.weight ?? 0;
  const stages = [{ ...planStage(options.solve, { workers, maxWorkers, chunk: 1 }), weigh }];
  const plan = { name, signal, stages, total: root.size, ordered: false, dials: [cutoff] };
  const solved = run(leaves(), { kind: 'divide-and-conquer', ...plan });
  let solution: Solution | undefined;
  for await (const batch of solved) {
    for (const { index, value } of batch) {
      solution = value as Solution;
      for (let node = underWay.get(index); node?.parent; node = node.parent) {
        node.parent.solutions[node.place] = solution;
        if (--node.parent.unsolved > 0) break;
        solution = await options.combine(node.parent.solutions, node.parent.problem);
      }
      underWay.delete(index);
    }
  }
  // The last leaf completes every branch above it.
  return solution as Solution;
}
