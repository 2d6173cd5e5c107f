import type { Locator } from '@playwright/test';
import { Screen } from './screen.ts';

/** The list of rules, and one rule's workbench. */
export class RulePages extends Screen {
  async openList(): Promise<void> {
    await this.page.getByRole('navigation').getByRole('link', { name: 'Rules' }).click();
  }

  row(id: string): Locator {
    return this.page.getByRole('row').filter({ has: this.page.getByRole('link', { name: id, exact: true }) });
  }

  async setMode(id: string, mode: string): Promise<void> {
    await this.button(new RegExp(`^Mode of ${id}:`)).click();
    await this.page.getByRole('menuitem', { name: new RegExp(`^${mode}`) }).click();
  }

  get editor(): Locator {
    return this.page.getByRole('textbox', { name: 'The rule’s text' });
  }

  /** Which version is in force, and how the draft stands. */
  get status(): Locator {
    return this.panel('Rule').getByRole('status');
  }

  get problems(): Locator {
    return this.page.getByRole('list', { name: 'Problems' });
  }

  get underlined(): Locator {
    return this.editor.locator('.cm-lintRange-error');
  }

  get hint(): Locator {
    return this.page.locator('.cm-hint');
  }

  get dialog(): Locator {
    return this.page.getByRole('dialog');
  }

  get replay(): Locator {
    return this.panel('What it would have advised');
  }

  get versions(): Locator {
    return this.panel('Saved versions');
  }

  part(text: string): Locator {
    return this.page.getByRole('list', { name: 'The parts of when' }).getByRole('listitem').filter({ hasText: text });
  }

  value(name: string): Locator {
    return this.panel('On a job').locator(`dt:has(code:text-is("${name}")) + dd`);
  }

  /** Puts a line in the place of the one that starts with this key, and leaves the caret at its end. */
  async rewrite(key: string, value: string): Promise<void> {
    const line = this.editor.locator('.cm-line').filter({ hasText: new RegExp(`^${key}:`) });
    await line.click({ position: { x: 12, y: 8 } });
    const { keyboard } = this.page;
    await keyboard.press('Alt+l');
    await keyboard.insertText(`${key}: ${value}\n`);
    await keyboard.press('ArrowLeft');
  }
}
