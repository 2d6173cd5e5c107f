import { columns } from '@scansion/client/terminal';
import { format, formatInterval, formatValues, noteOnSetting, type Sweep } from '@scansion/protocol';
import { describeAccount } from '../account-text.ts';

export function describeSweep(sweep: Sweep): string[] {
  const { names, settings, economical, headline } = sweep;
  const rows = settings.map((setting) => [
    ...names.map((name) => setting.values[name] ?? ''),
    String(setting.jobs.length),
    format(setting.medianSeconds, 'seconds'),
    format(setting.gain, 'gain'),
    formatInterval(setting),
    setting.account?.coreSeconds ? describeAccount(setting.account) : '',
    noteOnSetting(setting, sweep),
  ]);
  return [
    ...columns([[...names, 'RUNS', 'MEDIAN', 'GAIN', '95% INTERVAL', 'CORES', ''], ...rows]),
    '',
    headline.text,
    ...(economical ? [`The most economical is ${formatValues(economical.values)}.`] : []),
  ];
}
