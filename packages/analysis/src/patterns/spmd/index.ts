// The ranks of an MPI program: how even their work is, and whose fault it is if not.
import { number, type PatternModel, string } from '../pattern.ts';
import { type RankLoad, rankLoadOf } from './ranks.ts';

export const spmd: PatternModel<{ load: RankLoad | undefined }> = {
  fit: ({ state, window, peers }) => ({
    load: peers ? rankLoadOf([...peers, { host: state.host, window }]) : undefined,
  }),
  variables: {
    'spmd.ranks': number('count', 'Ranks that the MPI probe measures.', (_, { load }) => load?.ranks),
    'spmd.loadBalance': number(
      'share',
      "The mean of the ranks' useful time, over the greatest.",
      (_, { load }) => load?.loadBalance,
    ),
    'spmd.communicationEfficiency': number(
      'share',
      'Share of the time that the busiest rank spends outside MPI.',
      (_, { load }) => load?.communicationEfficiency,
    ),
    'spmd.parallelEfficiency': number(
      'share',
      'Share of the time that the ranks spend outside MPI.',
      (_, { load }) => load?.parallelEfficiency,
    ),
    'spmd.slowestRank': string(
      'The rank with the most useful time, such as rank-3.',
      (_, { load }) => load?.slowestRank,
    ),
    'spmd.othersWaitShare': number(
      'share',
      'Share of the time that the other ranks spend inside MPI.',
      (_, { load }) => load && 1 - load.othersUsefulShare,
    ),
    'spmd.hosts': number('count', 'Hosts that the ranks run on.', (_, { load }) => load?.hosts),
    'spmd.slowestHost': string('The host of the slowest rank.', (_, { load }) => load?.slowestHost),
    'spmd.hostRanks': number('count', 'Ranks on that host.', (_, { load }) => load?.hostRanks),
    'spmd.coreWaitShare': number(
      'share',
      'Share of the time that the slowest rank waits for a core.',
      (_, { load }) => load?.coreWaitShare,
    ),
    'spmd.hostSlowdown': number(
      'gain',
      'How many times as long the same work takes on that host as on the others.',
      (_, { load }) => load?.hostSlowdown,
    ),
    'spmd.hostShare': number(
      'share',
      "Share of the slowest rank's lag that its host explains. On one host it is 0.",
      (_, { load }) => load?.hostShare,
    ),
  },
};
