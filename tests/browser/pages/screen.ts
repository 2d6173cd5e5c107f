import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Locator, type Page } from '@playwright/test';

const PHONE = { width: 320, height: 700 };

/** What every screen has. */
export class Screen {
  protected readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  get awayBanner(): Locator {
    return this.page.getByRole('alert').filter({ hasText: 'The server is away' });
  }

  panel(name: string): Locator {
    return this.page.getByRole('region', { name, exact: true });
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  async signIn(token: string): Promise<void> {
    await this.page.getByLabel('Token').fill(token);
    await this.button('Sign in').click();
  }

  async accessibilityFaults(): Promise<string[]> {
    // No page has a frame, so the second tab that axe would open to join their results is spared.
    const axe = new AxeBuilder({ page: this.page }).setLegacyMode().options({ resultTypes: ['violations'] });
    const { violations } = await axe.analyze();
    return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  }

  /** Checks one theme on a desktop and the other on a phone, which takes half as long as every pairing. */
  async expectSoundLooks(): Promise<void> {
    const desktop = this.page.viewportSize();
    for (const [colorScheme, size] of [
      ['dark', PHONE],
      ['light', desktop],
    ] as const) {
      await this.page.emulateMedia({ colorScheme });
      if (size) await this.page.setViewportSize(size);
      await expect(this.page.locator('html')).toHaveAttribute('data-mantine-color-scheme', colorScheme);
      await expect.poll(() => this.sidewaysScrollPixels()).toBe(0);
      expect(await this.accessibilityFaults(), colorScheme).toEqual([]);
    }
  }

  sidewaysScrollPixels(): Promise<number> {
    return this.page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
  }
}
