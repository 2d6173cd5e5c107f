export { runAgent } from './agent.ts';
export type { AgentOptions } from './offer.ts';
