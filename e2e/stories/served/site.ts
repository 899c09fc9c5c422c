import type { Page } from '@playwright/test';
import { loaded } from '../../support/browser';
import { type Site, siteOf } from '../../support/site';
import { test as story } from '../story';

export const test = story.extend<{ site: Site }>({ site: ({ serve }, use) => use(siteOf(serve)) });

/** Gives the number of scalar points, once the page has drawn them. */
export async function visit(page: Page, url: string): Promise<number> {
  await page.goto(url);
  return loaded(page);
}

export const outageAlert = (page: Page) => page.locator('.alerts, .start').getByRole('alert');
