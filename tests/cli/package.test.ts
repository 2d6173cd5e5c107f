// The package, installed outside the checkout as users install it.
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { need } from '../support/programs.ts';
import { emptyPlace } from '../support/vitest.ts';

const INSTALL = 'npm install -g --prefix "$PWD/prefix" --prefer-offline --no-audit --no-fund';

// The tarball is of the build under test. The repository is a commit of the files as they are now, and builds itself.
const SOURCES = {
  'npm pack': `cp -r "$ROOT"/{dist,docs,examples,README.md,package.json} . && npm pkg delete scripts.prepare &&
    ${INSTALL} "./$(npm pack --silent)" && rm -r dist`,
  'a git URL': `git init -q source && (cd "$ROOT" && git ls-files -zco --exclude-standard |
    tar --null --ignore-failed-read -T - -c) | tar -C source -x && git -C source add . &&
    git -C source -c user.name=test -c user.email=test@example.org commit -qm test && ${INSTALL} "git+file://$PWD/source"`,
};

test.for(Object.keys(SOURCES))(
  'from %s, it tunes a job and serves the dashboard',
  { timeout: 300_000 },
  async (source, context) => {
    need(context, 'git');
    const place = emptyPlace(context);
    const installed = await place.bash(SOURCES[source], {
      env: { ROOT, NODE_EXTRA_CA_CERTS: process.env.INSTALL_CA_CERTS },
    }).done;
    expect(installed.code, installed.stderr).toBe(0);
    place.command = place.path('prefix/bin/scansion');

    const light = await place.bash('$S starter -o light.cjs && ./light.cjs run --record run -- echo light').done;
    expect(light.stdout, light.stderr).toMatch(/\nlight\n$/);

    const job = place.job(['sh', '-c', 'yes 0.3 | xargs -P 1 -n 1 sleep']);
    await expect
      .poll(async () => (await job.show().catch(() => ({}))).recommendation)
      .toMatchObject({ from: 1, to: 4 });
    expect((await place.scansion(['tune', job.name, 'workers=4', '--wait']).done).stdout).toContain('helped');
    const page = await (await fetch(`${place.url}/jobs/${job.name}`)).text();
    const script = await fetch(new URL(page.match(/<script[^>]* src="([^"]+)"/)[1], place.url));
    expect(script.headers.get('content-type')).toContain('javascript');
  },
);
