import type { Locator } from '@playwright/test';
import { Screen } from './screen.ts';

export class JobPage extends Screen {
  get header(): Locator {
    return this.panel('Job');
  }

  get headline(): Locator {
    return this.panel('Verdict').getByRole('heading', { level: 2 });
  }

  get recommendation(): Locator {
    return this.panel('Recommendation');
  }

  get latestAction(): Locator {
    return this.panel('Latest action');
  }

  get actions(): Locator {
    return this.panel('Actions').getByRole('listitem');
  }

  get autoSwitch(): Locator {
    return this.page.getByRole('switch', { name: 'Tune automatically' });
  }

  stage(name: string): Locator {
    return this.panel('Pipeline').getByRole('listitem', { name });
  }

  tab(name: string): Locator {
    return this.page.getByRole('tab', { name });
  }

  link(name: string): Locator {
    return this.page.getByRole('link', { name });
  }

  /** A node of the search, or a frame of the flame graph. */
  treeItem(name: string | RegExp): Locator {
    return this.page.getByRole('treeitem', { name });
  }

  rank(rank: number): Locator {
    return this.panel('Ranks').getByRole('radio', { name: `Rank ${rank}` });
  }

  /** Types into one of the explorer's pickers, and takes the first match. */
  async pick(picker: 'Focus' | 'Metric', text: string): Promise<void> {
    await this.page.getByRole('combobox', { name: picker }).fill(text);
    await this.page.getByRole('option', { name: text }).first().click();
  }

  get output(): Locator {
    return this.panel('Output').locator('pre');
  }

  get tooltip(): Locator {
    return this.page.getByTestId('chart-tooltip');
  }

  /** The value that is written beside a name. */
  figure(within: Locator, name: string): Locator {
    return within.locator(`:is(dt:text-is("${name}"), dt:has(:text-is("${name}"))) + dd`);
  }

  knob(name: string): Locator {
    return this.page.getByRole('form', { name });
  }

  async setKnob(name: string, value: number): Promise<void> {
    await this.knob(name).getByRole('spinbutton').fill(String(value));
    await this.knob(name).getByRole('button', { name: 'Set' }).click();
  }

  chart(title: string): Locator {
    return this.page.getByRole('figure', { name: title, exact: true });
  }

  plot(title: string): Locator {
    return this.chart(title).getByRole('slider');
  }

  pixels(title: string): Promise<string> {
    return this.chart(title)
      .locator('canvas')
      .first()
      .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  }

  /** What a chart says of one moment, reached with the keyboard. */
  async readingAt(title: string, seconds: number): Promise<string | null> {
    await this.plot(title).press('Home');
    for (let step = 0; step < seconds; step++) await this.page.keyboard.press('ArrowRight');
    return this.plot(title).getAttribute('aria-valuetext');
  }

  /** Drags between two shares of a chart's width. */
  async drag(title: string, from: number, to: number): Promise<void> {
    const width = await this.plot(title).evaluate((plot) => plot.clientWidth);
    const at = (share: number) => ({ x: width * share, y: 20 });
    await this.plot(title).dragTo(this.plot(title), { sourcePosition: at(from), targetPosition: at(to) });
  }
}
