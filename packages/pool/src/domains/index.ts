export { type Candidate, chooseDomain, type Errand } from './choose.ts';
export { conditionsOfOffer, matchForPeer, offeredHostsIn, restrictSpec } from './guest.ts';
export { hasMoved, type QueueState, summariseDomain } from './summary.ts';
