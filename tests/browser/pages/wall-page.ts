import type { Locator } from '@playwright/test';
import { Screen } from './screen.ts';

export class WallPage extends Screen {
  get spotlight(): Locator {
    return this.panel('Spotlight');
  }

  get staleBanner(): Locator {
    return this.page.getByRole('alert').filter({ hasText: 'Not live' });
  }

  /** The page if it scrolls, and each card that leaves the screen or holds more than it shows. */
  overflowing(): Promise<string[]> {
    return this.page.evaluate(() =>
      [document.documentElement, ...document.querySelectorAll('main section')]
        .filter((box) => {
          const { right, bottom } = box.getBoundingClientRect();
          const spills = box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight;
          return spills || right > innerWidth || bottom > innerHeight;
        })
        .map((box) => box.textContent.slice(0, 60)),
    );
  }

  /** As a share of the screen's height. */
  smallestText(): Promise<number> {
    return this.page.evaluate(() => {
      const leaves = [...document.querySelectorAll('main *')].filter(
        (each) => !each.children.length && each.textContent,
      );
      return Math.min(...leaves.map((each) => Number.parseFloat(getComputedStyle(each).fontSize))) / innerHeight;
    });
  }

  async faultsInBothThemes(): Promise<string[]> {
    const faults = [];
    for (const colorScheme of ['dark', 'light'] as const) {
      await this.page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
      await this.page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor({ state: 'attached' });
      faults.push(...(await this.accessibilityFaults()));
    }
    return faults;
  }
}
