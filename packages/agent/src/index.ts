export { runAgent } from './agent.ts';
export { measureNode } from './benchmarks/node.ts';
export type { AgentOptions } from './offer.ts';
