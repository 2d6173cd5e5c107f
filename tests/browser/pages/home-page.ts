import type { Locator } from '@playwright/test';
import { Screen } from './screen.ts';

export class HomePage extends Screen {
  get idleness(): Locator {
    return this.panel('This host').getByRole('heading');
  }

  get search(): Locator {
    return this.page.getByRole('searchbox', { name: 'Search jobs' });
  }

  get stateFilter(): Locator {
    return this.page.getByRole('combobox', { name: 'State' });
  }

  get jobNames(): Locator {
    return this.panel('Jobs').locator('td:has(> code)').getByRole('link');
  }
}
