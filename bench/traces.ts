import { createWriteStream, existsSync, mkdirSync, renameSync, statSync } from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { open } from '../e2e/support/browser';
import { type TracedJob, tracePieces, traceText } from '../src/format/testing/write-trace';
import { browserMb, inBrowser, longestTaskSince } from './browser';
import { runCommand, runWithPeak, withFolder, withServer } from './command';
import { printTable, spread } from './figures';
import { BENCH_DIR } from './workloads';

const STEPS = Array.from({ length: 20 }, (_, step) => step);
const ZOOMS = 12;
const UNITS = ['ms', 'MB', 'ms', 'ms', 'ms', 'ms', 'MB'];

async function traceOf(megabytes: number): Promise<string> {
  const file = path.join(BENCH_DIR, `trace-${megabytes}`, 'node_1.pt.trace.json');
  if (existsSync(file)) return file;
  const job: TracedJob = { ranks: 1, gpu: 'cuda', steps: STEPS };
  const bytesEach = traceText({ ...job, operators: 100 }, 0).length / 100;
  mkdirSync(path.dirname(file), { recursive: true });
  await pipeline(
    tracePieces({ ...job, operators: Math.round((1e6 * megabytes) / bytesEach) }, 0),
    createWriteStream(`${file}.part`),
  );
  renameSync(`${file}.part`, file);
  return file;
}

function byCommand(file: string): Promise<number[]> {
  return withFolder(async (cache) => {
    const { stdout, ms, peakMb } = await runWithPeak(['profile', file, '--json'], cache);
    if (JSON.parse(stdout).ranks[0].steps.length !== STEPS.length) throw new Error(`profile lost steps of ${file}`);
    return [ms, peakMb, (await runCommand(['profile', file, '--json'], { cache })).ms];
  });
}

function byDrop(url: string, file: string): Promise<number[]> {
  return inBrowser(url, async (page, browser) => {
    const startMs = performance.now();
    await open(page, file);
    await page.getByRole('img', { name: 'Timeline of rank 0' }).waitFor({ timeout: 600_000 });
    const [shownAtMs, since] = [performance.now(), await page.evaluate(() => performance.now())];
    await page.getByRole('group', { name: 'Timeline of the ranks' }).focus();
    for (let zoom = 0; zoom < ZOOMS; zoom++) {
      await page.keyboard.press('+');
      await page.evaluate(() => new Promise(requestAnimationFrame));
    }
    const zoomMs = (performance.now() - shownAtMs) / ZOOMS;
    return [shownAtMs - startMs, zoomMs, await longestTaskSince(page, since), await browserMb(browser)];
  });
}

export async function benchTraces(rounds: number, largeMb: number): Promise<void> {
  const rows: string[][] = [];
  for (const megabytes of [largeMb / 10, largeMb]) {
    const [file, figures]: [string, number[][]] = [await traceOf(megabytes), []];
    for (let round = 0; round < rounds; round++)
      figures.push([...(await byCommand(file)), ...(await withServer([], ({ url }) => byDrop(url, file)))]);
    const columns = UNITS.map((unit, at) =>
      spread(
        figures.map((own) => own[at]),
        unit,
      ),
    );
    rows.push([`${Math.round(statSync(file).size / 1e6)} MB`, ...columns]);
  }
  const heads = [
    'Trace',
    'profile',
    'Its peak',
    'From the cache',
    'Dropped, to the timeline',
    'A zoom',
    'Longest task',
    'Browser',
  ];
  printTable('One profiler trace', heads, rows);
}
