import { columns, print, printJson } from '@scansion/client/terminal';
import { loadStarter } from '../watching.ts';

export async function doctor(options: { json?: boolean }): Promise<void> {
  const checks = await (await loadStarter('doctor')).examineMachine();
  if (options.json) return printJson({ checks });
  const rows = checks.flatMap(({ measures, available, cause, cure }) =>
    available
      ? [['yes', measures]]
      : [
          ['NO', `${measures}: ${cause}.`],
          ['', `This would allow it: ${cure}`],
        ],
  );
  print('What can be measured here:', ...columns(rows).map((line) => `  ${line}`));
}
