// A farm of async calls that gets worse past its best: the site, which this program serves itself, slows in a crowd.
//   node examples/crawler.mjs [--pages 6000] [--workers 2]
import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { counter, farm } from 'scansion/skeletons';

const { values: flags } = parseArgs({
  options: { pages: { type: 'string', default: '6000' }, workers: { type: 'string', default: '2' } },
});
const pages = Number(flags.pages);
const QUIET_MS = 40;
/** With this many clients the site serves the most pages a second. */
const BEST_CLIENTS = 16;

let clients = 0;
const site = createServer((request, response) => {
  const page = Number(request.url.slice(1));
  const links = [0, ...Array.from({ length: 8 }, (_, child) => page * 8 + child + 1)].filter((link) => link < pages);
  const answer = () => {
    clients--;
    response.end(`<h1>Page ${page}</h1>${links.map((link) => `<a href="/${link}">${link}</a>`).join('')}`);
  };
  setTimeout(answer, QUIET_MS * (1 + (++clients / BEST_CLIENTS) ** 2));
});
await once(site.listen(0, '127.0.0.1'), 'listening');

const linksSeen = counter('crawler.links');
async function visit(path, { signal }) {
  const [response] = await once(get({ host: '127.0.0.1', port: site.address().port, path, signal }), 'response');
  const links = [...(await text(response)).matchAll(/href="([^"]+)"/g)].map(([, link]) => link);
  linksSeen.add(links.length);
  return links;
}

// The results feed the input, which ends when every page that was found has been visited.
const found = new Set(['/0']);
let visited = 0;
let wake = () => {};
async function* frontier() {
  let given = 0;
  // A set's iterator also reaches what is added while it runs.
  for (const path of found) {
    yield path;
    given++;
    while (given === found.size && visited < given) await new Promise((resolve) => (wake = resolve));
  }
}

const options = { name: 'crawler', workers: Number(flags.workers), ordered: false, total: pages };
for await (const links of farm(frontier(), visit, options)) {
  for (const link of links) found.add(link);
  visited++;
  wake();
}
site.close();
console.log(`Visited ${visited} pages.`);
