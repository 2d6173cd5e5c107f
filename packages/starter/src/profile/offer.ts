// A job's Node programs get the agent only if its caller asks for that: it changes their environment, adds a thread,
// and Node ends a program that cannot read it.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withAgent, withoutAgent } from '../../node-agent/option.cjs';
import { changeVariable, type Inheritance } from '../process/inheritance.ts';

/** The agents count their starts in this file. */
const startsFile = (directory: string) => join(directory, 'node-starts');

/** `directory` is the job's private one, and `agentDirectory` is where the agent is installed. */
export function offerNodeAgent(inheritance: Inheritance, directory: string | undefined, agentDirectory: string): void {
  // Inside another job, the variable may still name that job's agent.
  inheritance.environment = inheritance.environment.flatMap((entry) => {
    if (entry.toString('latin1', 0, 13) !== 'NODE_OPTIONS=' || !entry.includes('/node-agent/')) return [entry];
    const own = withoutAgent(entry.toString('latin1'));
    return own === 'NODE_OPTIONS=' ? [] : [Buffer.from(own, 'latin1')];
  });
  if (process.env.SCANSION_NODE_AGENT !== '1' || !directory || !existsSync(join(agentDirectory, 'preload.cjs'))) return;
  try {
    writeFileSync(startsFile(directory), '');
  } catch {
    return;
  }
  changeVariable(inheritance, 'NODE_OPTIONS', (own) => withAgent(own, agentDirectory));
}
