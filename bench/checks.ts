import type { Page } from '@playwright/test';
import type { ArgsOf, QueryName, ReplyOf } from '../src/protocol/requests';
import { decodeReply } from '../src/protocol/wire';
import { idAt } from '../src/model/run-id';
import { SPIKE, type Workload } from './workloads';

// A fast wrong answer fails the benchmark.

/** Asks the engine that the page last polled, about the same logdirs. */
export async function ask<Name extends QueryName>(page: Page, name: Name, args: ArgsOf<Name>): Promise<ReplyOf<Name>> {
  const { value, base64, refusal } = await page.evaluate<{ value?; base64?; refusal? }>(
    `bench.ask('${name}', ${JSON.stringify(args)})`,
  );
  if (refusal) throw new Error(`The engine refused ${name}: ${refusal.message}`);
  return base64 ? decodeReply(name, Buffer.from(base64, 'base64')) : value;
}

/** Call as soon as the page says that it has loaded. */
export async function checkFirstChart(page: Page, { name }: Workload): Promise<void> {
  const top = Number(await page.locator('figure[data-y-max]').first().getAttribute('data-y-max'));
  if (!(top >= SPIKE)) throw new Error(`${name}: the first chart ends at ${top}, below the planted spike`);
}

export async function checkContents(
  page: Page,
  points: number,
  { name, runs, tags, steps, runNames, tagNames, sums }: Workload,
): Promise<void> {
  if (points !== runs * tags * steps)
    throw new Error(`${name}: the page holds ${points} points, not ${runs * tags * steps}`);
  const rows = await ask(page, 'runSummaries', {
    runs: runNames.map((run) => idAt(0, run)),
    columns: tagNames.map((tag) => ({ tag, statistic: 'mean' })),
  });
  const means = new Map(rows.map(({ run, values }) => [run, values]));
  sums.forEach((expected, run) => {
    const sum = steps * means.get(idAt(0, runNames[run]))?.reduce((total, mean) => total + mean, 0);
    if (!(Math.abs(sum - expected) <= 1e-9 * expected))
      throw new Error(`${name}: ${runNames[run]} sums to ${sum}, not ${expected}`);
  });
}
