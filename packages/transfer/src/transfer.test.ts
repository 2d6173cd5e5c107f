import {
  chmodSync,
  createWriteStream,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import tar from 'tar-stream';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../tests/support/vitest.ts';
import { listFiles, pack, unpack } from './index.ts';

function folders(context) {
  const root = scratchFolder(context);
  const [from, to, outside] = ['from', 'to', 'outside'].map((name) => join(root, name));
  for (const path of [from, to, outside]) mkdirSync(path);
  const archive = join(root, 'files.tar');
  return {
    root,
    from,
    to,
    outside,
    archive,
    land: (...named) => unpack(archive, { directory: to, named, umask: 0o022, job: 'j' }),
  };
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();

async function forge(archive, ...entries) {
  const packer = tar.pack();
  for (const header of entries) packer.entry(header, header.type ? undefined : 'forged');
  packer.finalize();
  await pipeline(packer, createWriteStream(archive));
}

test('files arrive with their names, contents and modes, and a link as what it leads to', async (context) => {
  const { from, to, outside, archive, land } = folders(context);
  const long = `a/${'żółć '.repeat(20)}\n.txt`;
  mkdirSync(join(from, 'a/empty'), { recursive: true });
  for (const name of [long, 'run', '../outside/far']) writeFileSync(join(from, name), name);
  writeFileSync(join(from, 'a/nothing'), '');
  chmodSync(join(from, 'run'), 0o4777);
  symlinkSync('../run', join(from, 'a/link'));
  symlinkSync('..', join(from, 'a/empty/loop'));
  const listing = await listFiles(from, ['./a/', 'run', 'run', join(outside, 'far'), 'absent']);
  await pack(listing, archive);
  expect([listing.missing, await land('.')]).toEqual([['absent'], []]);
  expect(filesIn(to)).toEqual([long, 'a/link', 'a/nothing', 'far', 'run'].sort());
  expect([readFileSync(join(to, long), 'utf8'), readFileSync(join(to, 'a/link'), 'utf8')]).toEqual([long, 'run']);
  expect(statSync(join(to, 'run')).mode & 0o7777).toBe(0o755);
});

test.for([
  ['a step up', { name: 'out/../../outside/x' }],
  ['a whole path', { name: '/out/x' }],
  ['a file that was not asked for', { name: '.bashrc' }],
  ['a name that only begins alike', { name: 'outer' }],
  ['a link', { name: 'out/link', type: 'symlink', linkname: '../../outside' }],
  ['a hard link', { name: 'out/link', type: 'link', linkname: 'out/good' }],
  ['a way through a link that is there', { name: 'out/away/x' }],
])('an archive with %s lands nothing', async ([, header], context) => {
  const { to, outside, archive, land } = folders(context);
  mkdirSync(join(to, 'out'));
  symlinkSync(outside, join(to, 'out/away'));
  await forge(archive, { name: 'out/good' }, header);
  await expect(land('out')).rejects.toThrow('Cannot unpack');
  expect([filesIn(to), filesIn(outside)]).toEqual([[], []]);
});

test("a link that the user named is followed, and one in a file's place is replaced", async (context) => {
  const { root, to, outside, archive, land } = folders(context);
  writeFileSync(join(root, 'precious'), 'kept');
  symlinkSync(outside, join(to, 'out'));
  symlinkSync(join(root, 'precious'), join(outside, 'x'));
  await forge(archive, { name: 'out/x' });
  expect(await land('out', 'other')).toEqual(['other']);
  expect([readFileSync(join(outside, 'x'), 'utf8'), readFileSync(join(root, 'precious'), 'utf8')]).toEqual([
    'forged',
    'kept',
  ]);
});

test('an archive that is cut short leaves the old files as they were', async (context) => {
  const { from, to, archive, land } = folders(context);
  for (const name of ['a', 'b']) writeFileSync(join(from, name), Buffer.alloc(1 << 20));
  writeFileSync(join(to, 'a'), 'old');
  truncateSync(archive, (await pack(await listFiles(from, ['.']), archive)) - (1 << 19));
  await expect(land('.')).rejects.toThrow('Cannot unpack');
  expect([filesIn(to), readFileSync(join(to, 'a'), 'utf8')]).toEqual([['a'], 'old']);
});

test('too much, or two files of one name, is refused before anything is read', async (context) => {
  const { from, outside } = folders(context);
  for (const folder of [from, outside]) writeFileSync(join(folder, 'x'), '');
  await expect(listFiles(from, ['x', '../outside/x'])).rejects.toThrow('would both arrive as x');
  truncateSync(join(from, 'x'), 5 * 2 ** 30);
  await expect(listFiles(from, ['.'])).rejects.toThrow('past the limit of 4 GiB');
});
