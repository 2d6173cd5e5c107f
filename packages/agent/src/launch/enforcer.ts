// Finds where the jobs' cgroups can be made: inside the agent's own, in version 1 or a delegated version 2.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { findCgroups, findCgroupsOutwards, readQuotaCores } from '@scansion/procfs';
import type { HostFacts, LaunchOrder } from '@scansion/protocol/schemas';
import { type Controller, type JobCgroup, makeCgroup, removeCgroup } from '@scansion/starter/system';

/** Version 2 gives controllers only to the children of a cgroup that has no process, so the agent moves into this. */
const OWN_LEAF = 'scansion-agent';
const TRIAL_LIMITS = { memory: 2 ** 30, cpu: 0.01 };

const wordsOf = (cgroup: string, file: string) => readFileSync(join(cgroup, file), 'utf8').split(/\s+/).filter(Boolean);
const write = (cgroup: string, file: string, text: string) => writeFileSync(join(cgroup, file), text, { flag: 'r+' });

/** Returns the cgroup whose children have the controller. Throws if it has not been delegated to us. */
function handDown(own: string, controller: Controller): string {
  const parent = basename(own) === OWN_LEAF ? dirname(own) : own;
  if (wordsOf(parent, 'cgroup.subtree_control').includes(controller)) return parent;
  if (!wordsOf(parent, 'cgroup.controllers').includes(controller)) throw new Error(`No ${controller} controller.`);
  const others = wordsOf(parent, 'cgroup.procs').filter((pid) => Number(pid) !== process.pid);
  if (others.length > 0) throw new Error('Other processes share the cgroup, and are not ours to move.');
  mkdirSync(join(parent, OWN_LEAF), { recursive: true });
  write(join(parent, OWN_LEAF), 'cgroup.procs', String(process.pid));
  write(parent, 'cgroup.subtree_control', `+${controller}`);
  return parent;
}

/** A place counts only once a cgroup with a limit has really been made there. */
function findParent(controller: Controller, trialName: string): string | undefined {
  const cgroups = findCgroupsOutwards(process.pid, controller);
  const isVersion2 = (cgroup: string) => existsSync(join(cgroup, 'cgroup.controllers'));
  // Where both versions are mounted, a controller that version 1 has is not in version 2.
  const own = cgroups.find((cgroup) => !isVersion2(cgroup)) ?? cgroups[0];
  let path: string | undefined;
  try {
    if (!own) return undefined;
    const parent = isVersion2(own) ? handDown(own, controller) : own;
    path = join(parent, trialName);
    makeCgroup({ controller, path, limit: TRIAL_LIMITS[controller] });
    return parent;
  } catch {
    return undefined;
  } finally {
    if (path) removeCgroup(path);
  }
}

export class Enforcer {
  /** Marks this agent's cgroups among those of others on the machine. */
  readonly #prefix: string;
  readonly #parents: Record<Controller, string | undefined>;

  constructor(agentId: string) {
    this.#prefix = `scansion-${agentId.slice(0, 8)}-`;
    const trial = `${this.#prefix}trial`;
    this.#parents = { memory: findParent('memory', trial), cpu: findParent('cpu', trial) };
  }

  get enforces(): HostFacts['enforces'] {
    return { memory: this.#parents.memory !== undefined, cores: this.#parents.cpu !== undefined };
  }

  cgroupsFor({ starter, limits }: LaunchOrder): JobCgroup[] {
    // Version 1 refuses a quota that is larger than the parent's.
    const cores = limits.cores && Math.min(limits.cores, readQuotaCores(findCgroups(process.pid, 'cpu')));
    const wanted = { memory: limits.memoryBytes, cpu: cores };
    return (['memory', 'cpu'] as const).flatMap((controller) => {
      const [parent, limit] = [this.#parents[controller], wanted[controller]];
      return parent && limit ? { controller, path: join(parent, this.#prefix + starter), limit } : [];
    });
  }

  /** Removes the cgroups of ended jobs, which a process that one left behind may have kept until now. */
  sweep(isOpen: (starter: string) => boolean): void {
    for (const parent of new Set(Object.values(this.#parents))) {
      if (!parent || !existsSync(parent)) continue;
      for (const name of readdirSync(parent)) {
        if (name.startsWith(this.#prefix) && !isOpen(name.slice(this.#prefix.length))) removeCgroup(join(parent, name));
      }
    }
  }
}
