// What a page holds on to, and what it has fetched.
import type { Page } from '@playwright/test';

/** The keys of the topics that the page has asked the server for, and not yet given up. */
export function trackWatches(page: Page): Set<string> {
  const keys = new Set<string>();
  page.on('websocket', (socket) =>
    socket.on('framesent', ({ payload }) => {
      const [, event, key = ''] = /\["(watch|unwatch)","(\d+)"/.exec(String(payload)) ?? [];
      if (event === 'watch') keys.add(key);
      if (event === 'unwatch') keys.delete(key);
    }),
  );
  return keys;
}

/** Marks the cards and canvases now on the page. The function that it gives counts those that cannot be collected. */
export async function markElements(page: Page) {
  const marks = await page.evaluateHandle(() =>
    [...document.querySelectorAll('main section, main canvas')].map((element) => new WeakRef(element)),
  );
  return async () => {
    await page.requestGC();
    return marks.evaluate((all) => all.filter((mark) => mark.deref()).length);
  };
}

/** As it came over the network. */
export function scriptBytes(page: Page): Promise<number> {
  return page.evaluate(() =>
    (performance.getEntriesByType('resource') as PerformanceResourceTiming[])
      .filter(({ name }) => name.endsWith('.js'))
      .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0),
  );
}
