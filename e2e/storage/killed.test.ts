import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { beforeAll, expect, it } from 'vitest';
import { CLI, rankboard } from '../support/cli';
import { scratchFolders } from '../support/scratch';
import { answersOf, freshAnswersOf, opened } from './answers';
import { writeSteps } from './job';

const KILLS = 5;
const folder = scratchFolders();
const [dir, cache] = [path.join(folder(), 'job'), folder()];
let steps = 1500;
beforeAll(() => writeSteps(dir, { ranks: 6, to: steps }));

/** Files come and go while it is listed. */
function namesIn(place: string): string {
  try {
    return readdirSync(place, { recursive: true }).join();
  } catch {
    return '';
  }
}

/** Kills the command once the folder has changed so many times. Gives whether it was still running then. */
async function killWhileWriting(args: string[], place: string, changes: number): Promise<boolean> {
  const child = spawn(process.execPath, [CLI, ...args, '--max-memory', '20kB'], { stdio: 'ignore' });
  const ended = once(child, 'exit');
  for (let [seen, last] = [0, namesIn(place)]; seen < changes && child.exitCode === null; await sleep(1)) {
    const now = namesIn(place);
    if (now !== last) [seen, last] = [seen + 1, now];
  }
  child.kill('SIGKILL');
  return (await ended)[1] === 'SIGKILL';
}

it.each([
  { what: 'the cache', args: ['check', dir, '--cache', cache], place: cache },
  { what: 'the index', args: ['index', dir], place: path.join(dir, 'rankboard-index') },
])('a process that is killed while it writes $what leaves the next start right', async ({ args, place }) => {
  let kills = 0;
  for (const [changes, startsAfresh, finishesFirst] of fc.sample(
    fc.tuple(fc.integer({ min: 1, max: 9 }), fc.boolean(), fc.boolean()),
    KILLS,
  )) {
    if (startsAfresh) rmSync(place, { recursive: true, force: true });
    if (finishesFirst) await rankboard([...args, '--max-memory', '20kB']);
    writeSteps(dir, { ranks: 6, from: steps, to: (steps += 100) });
    kills += Number(await killWhileWriting(args, place, changes));
    const logs = await opened(dir, { cache: place === cache ? cache : undefined });
    expect(await answersOf(logs)).toEqual(await freshAnswersOf(dir));
    expect(logs.notices).toEqual([]);
  }
  expect(kills).toBeGreaterThan(0);
  expect((await rankboard(args)).stderr).not.toMatch(/damaged|cut short|missing/);
});
