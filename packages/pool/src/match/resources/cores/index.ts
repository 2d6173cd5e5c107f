import { formatCount, formatNumber, freeOn, ownerCoresOf, reservedOn } from '@scansion/protocol';
import { type Free, type Resource, SOURCES } from '../resource.ts';

const format = (amount: number) => formatCount(amount, 'core');

export const cores: Resource = {
  key: 'cores',
  format,
  formatPart: String,

  askOf: ({ allocation: { cores: amount, coresFrom } }) => ({
    amount,
    source: SOURCES[coresFrom],
    least: 0,
    text: format(amount),
  }),

  supplyOf(host) {
    const [reserved, owners] = [reservedOn(host).cores, ownerCoresOf(host)];
    const [now, emptied] = [freeOn(host).cores, freeOn({ ...host, jobs: [] }).cores];
    const freeOf = (amount: number): Free => ({
      amount,
      most: [amount, amount, amount >= Math.max(1, emptied) ? Number.POSITIVE_INFINITY : amount],
    });
    const takers = [
      ...(reserved > 0 ? [`pool jobs have ${formatNumber(reserved)}`] : []),
      ...(owners > 0 ? [`its owner uses ${owners}`] : []),
    ];
    return {
      now: freeOf(now),
      emptied: freeOf(emptied),
      freeText: `${formatNumber(now)} of ${format(host.cores)} free (${takers.join(', and ')})`,
    };
  },

  needed: ({ amount, source }, _host, { emptied }) =>
    source === SOURCES.request ? amount : Math.min(amount, Math.max(1, emptied.amount)),

  formatNeed: String,
};
