// Secrets in real jobs' commands: the jobs get them, and no file or reader does.
import { writeFileSync } from 'node:fs';
import { describe, test } from 'vitest';
import { agentRig, untilExists } from '../support/agent-rig.ts';
import { filesHolding } from '../support/files-holding.ts';
import { emptyPlace } from '../support/vitest.ts';

const SECRET = 'hunter2';

describe.concurrent('a secret', () => {
  test('in a job, its tool, a child or a title reaches no recording, page or report', async (context) => {
    const { expect } = context;
    const place = emptyPlace(context);
    await place.serve();
    writeFileSync(place.path('titled.js'), `process.title = 'a --pw ${SECRET}t'; setInterval(() => {}, 1000);`);
    writeFileSync(
      place.path('job.sh'),
      `echo "$API_KEY $*" >got
       sh -c 'sleep 300; :' passed-on "$API_KEY" &
       sh -c 'sleep 300; :' fetch https://me:${SECRET}u@host/ &
       node titled.js --room-for-a-longer-title &
       read line; kill $(jobs -p)`,
    );
    const argv = ['env', `API_KEY=${SECRET}k`, 'bash', 'job.sh', '--token', SECRET, '--max-tokens', '100'];
    const job = place.job(argv, { flags: ['--record', 'out.rec', '--tool', `false --password=${SECRET} {pid}`] });
    const commands = async () => (await job.show()).processes?.map(({ command }) => command.replaceAll("'", ''));
    await expect
      .poll(commands)
      .toEqual(
        expect.arrayContaining([
          'bash job.sh --token *** --max-tokens 100',
          expect.stringMatching(/passed-on \*\*\*$/),
          expect.stringMatching(/https:\/\/me:\*\*\*@host\/$/),
          expect.stringMatching(/^a --pw \*\*\*/),
        ]),
      );
    const shown = await job.show();
    expect(shown.command).toEqual(['env', 'API_KEY=***', 'bash', 'job.sh', '--token', '***', '--max-tokens', '100']);
    expect(JSON.stringify(shown)).not.toContain(SECRET);
    await place.post(`/jobs/${job.name}/cancel`);
    expect((await job.done).stderr).not.toContain(SECRET);
    expect(place.read('got')).toBe(`${SECRET}k --token ${SECRET} --max-tokens 100\n`);

    await place.scansion(['report', job.name, '-o', 'report.html']).done;
    await place.scansion(['export', job.name, '-o', 'samples.csv']).done;
    for (const file of ['report.html', 'samples.csv', 'out.rec']) expect(place.read(file)).not.toContain(SECRET);
    expect(place.read('report.html')).toContain('--max-tokens');
    expect(filesHolding(place.home, SECRET)).toEqual([]);
  });

  test('of the environment is masked where the job or a child has it as a bare word', async (context) => {
    const { expect } = context;
    const place = emptyPlace(context);
    await place.serve();
    writeFileSync(place.path('job.sh'), `sh -c 'read line' "$DEPLOY_TOKEN" "$DB_PASSWORD" "$PWD"; :`);
    const env = { DEPLOY_TOKEN: SECRET, DB_PASSWORD: 'postgres' };
    const job = place.job(['sh', 'job.sh', SECRET], { env });
    const commands = async () => (await job.show()).processes?.map(({ command }) => command.replaceAll("'", ''));
    await expect.poll(commands).toContain(`sh -c read line *** postgres ${place.directory}`);
    expect((await job.show()).command).toEqual(['sh', 'job.sh', '***']);
    await place.post(`/jobs/${job.name}/cancel`);
    await job.done;
    expect(filesHolding(place.home, SECRET)).toEqual([]);
  });

  test.for([`API_KEY=${SECRET}`, `deploy --token ${SECRET}`])(
    'is not quoted when %s cannot run',
    async (word, context) => {
      const place = emptyPlace(context);
      await place.serve();
      const { stderr } = await place.job([word, 'true']).done;
      context.expect(stderr).toContain('***: command not found');
      context.expect(stderr).not.toContain(SECRET);
    },
  );

  test("in a pool job is in none of the agent's files once the job runs", async (context) => {
    const { expect } = context;
    const rig = await agentRig(context);
    const { place } = rig;
    await rig.joinAgent();
    const script = `echo "$0" >got; ${untilExists(place, 'gate')}`;
    await rig.launch(rig.order(['sh', '-c', script, `--password=${SECRET}`]));
    await expect.poll(() => place.read('got')).toBe(`--password=${SECRET}\n`);
    expect(filesHolding(place.directory, SECRET)).toEqual(['got']);
    writeFileSync(place.path('gate'), '');
  });
});
