import type { Locator } from '@playwright/test';
import { Screen } from './screen.ts';

/** Hosts, Matches and Submit, and the match wherever it is shown. */
export class PoolPages extends Screen {
  async open(place: 'Overview' | 'Hosts' | 'Matches' | 'Submit'): Promise<void> {
    await this.page.getByRole('navigation').getByRole('link', { name: place }).click();
  }

  host(name: string): Locator {
    return this.panel('Hosts').getByRole('row', { name });
  }

  /** The sentence at the head of a card. */
  answer(card: 'Pool' | 'Why' | 'Dry run'): Locator {
    return this.panel(card).getByRole('heading');
  }

  items(list: string): Locator {
    return this.page.getByRole('list', { name: list, exact: true }).getByRole('listitem');
  }

  field(name: string): Locator {
    return this.page.getByRole('textbox', { name, exact: true });
  }

  get refusal(): Locator {
    return this.panel('Submit a job').getByRole('alert');
  }

  /** Goes through "Add a host", and gives the environment that its command sets. */
  async invite(): Promise<Record<string, string>> {
    await this.button('Add a host').click();
    await this.button('Make the command').click();
    const command = await this.page
      .getByRole('dialog')
      .getByText(/^SCANSION_URL=.* scansion agent$/)
      .innerText();
    await this.button('Done').click();
    return Object.fromEntries([...command.matchAll(/(\w+)=(\S+)/g)].map(([, name, value]) => [name, value]));
  }
}
