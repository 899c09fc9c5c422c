import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { joinBytes } from '../src/format/bytes';
import { scalarValue, summaryRecord } from '../src/format/encode/events';
import { idAt } from '../src/model/run-id';
import { inBrowser, whenMarked } from './browser';
import { ask } from './checks';
import { withFolder, withServer } from './command';
import { against, printTable, spread } from './figures';
import { bytesOf, NO_LIMIT, type RelayedRequest, withRelay } from './relay';

const RANKS = Array.from({ length: 256 }, (_, rank) => `gpu_${rank}`);
const TAGS = Array.from({ length: 20 }, (_, tag) => `loss/part_${tag}`);
const FIRST_STEPS = 100;
const STEP_MS = 1000;
/** The default of `--reload_interval`. */
const POLL_MS = 5000;
const POLLS = 5;

const CHARTS_ON_SCREEN = `[...document.querySelectorAll('figure[data-y-max]')]
  .map((chart) => chart.getBoundingClientRect()).filter(({ top, bottom }) => top < innerHeight && bottom > 0).length`;

/** Each value is about its step, so that a chart’s height shows how far it has come. */
function writeSteps(dir: string, steps: number[]): void {
  for (const rank of RANKS) {
    const records = steps.flatMap((step) =>
      TAGS.map((tag) => summaryRecord(Date.now() / 1000, step, [scalarValue(tag, step + Math.random())])),
    );
    mkdirSync(path.join(dir, rank), { recursive: true });
    appendFileSync(path.join(dir, rank, 'events.out.tfevents.1'), joinBytes(records));
  }
}

/** A poll is all that is asked between two silences, whatever the requests are called. */
function pollsAmong(requests: RelayedRequest[]): RelayedRequest[][] {
  const polls: RelayedRequest[][] = [];
  requests.forEach((request, at) => {
    if (at === 0 || request.atMs - requests[at - 1].atMs > POLL_MS / 2) polls.push([]);
    polls.at(-1).push(request);
  });
  return polls;
}

function follow(dir: string, url: string) {
  return withRelay(url, NO_LIMIT, (relay) =>
    inBrowser(relay.url, async (page) => {
      await whenMarked(page, 'findings');
      await sleep(POLL_MS / 2);
      let lastStep = FIRST_STEPS;
      writeSteps(dir, [lastStep]);
      relay.take();
      const writer = setInterval(() => writeSteps(dir, [++lastStep]), STEP_MS);
      await sleep(POLLS * POLL_MS);
      clearInterval(writer);
      await sleep(1.5 * POLL_MS);
      const polls = pollsAmong(relay.take()).slice(0, POLLS);
      const rows = await ask(page, 'runSummaries', { runs: RANKS.map((rank) => idAt(0, rank)), columns: [] });
      const current = rows.filter((row) => row.lastStep === lastStep).length;
      if (current !== RANKS.length) throw new Error(`Only ${current} ranks were followed to step ${lastStep}`);
      const shown = Number(await page.locator('figure[data-y-max]').first().getAttribute('data-y-max'));
      if (!(shown >= lastStep)) throw new Error(`The first chart rises to ${shown}, and the job to ${lastStep}`);
      return { polls, charts: await page.evaluate<number>(CHARTS_ON_SCREEN) };
    }),
  );
}

export async function benchFollowing(): Promise<void> {
  console.error(`Following ${RANKS.length} ranks`);
  const { polls, charts } = await withFolder((dir) => {
    writeSteps(dir, [...Array(FIRST_STEPS).keys()]);
    return withServer([dir], ({ url }) => follow(dir, url));
  });
  const [counts, kilobytes] = [polls.map((poll) => poll.length), polls.map((poll) => bytesOf(poll) / 1000)];
  printTable(
    `Following ${RANKS.length} served ranks`,
    ['Polls', 'Charts on screen', 'Per poll', 'Sent per poll'],
    [[polls.length, charts, against(counts, 'requests', 1 + charts), spread(kilobytes, 'kB')]],
  );
}
