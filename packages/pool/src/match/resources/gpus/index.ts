import { formatCount, freeOn, reservedOn } from '@scansion/protocol';
import { type Free, type Resource, SOURCES } from '../resource.ts';

const format = (amount: number) => formatCount(amount, 'GPU');
const freeOf = (amount: number): Free => ({ amount, most: [amount, amount, amount] });

export const gpus: Resource = {
  key: 'gpus',
  format,
  formatPart: String,

  askOf: ({ allocation: { gpus: amount = 0 } }) => ({
    amount,
    source: SOURCES.request,
    least: 0,
    text: format(amount),
  }),

  supplyOf(host) {
    const [size, reserved, now] = [host.gpus ?? 0, reservedOn(host).gpus ?? 0, freeOn(host).gpus ?? 0];
    const owners = size - reserved - now;
    const takers = [reserved > 0 && `pool jobs have ${reserved}`, owners > 0 && `its owner uses ${owners}`];
    return {
      now: freeOf(now),
      emptied: freeOf(Math.min(size, now + reserved)),
      freeText: `${now} of ${format(size)} free (${takers.filter(Boolean).join(', and ')})`,
    };
  },

  needed: ({ amount }) => amount,
  formatNeed: String,
};
