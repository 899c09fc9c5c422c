import { cpSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { writeIndex } from '../../src/cli/write-index';
import { WINDOW } from '../../src/engine/testing/charts';
import { scalarLog, span } from '../../src/format/testing/write-log';
import { PIECE_POINTS } from '../../src/segments/pieces';
import { hostedSource } from '../../src/sources/hosts/hosted';
import { runCommand } from '../hosts/commands';
import { ranged, startStandIn } from '../hosts/stand-in';
import { fixture } from '../support/corpus';
import { scratchFolders } from '../support/scratch';
import { answersOf, freshAnswersOf, opened } from './answers';
import { fileOf, writeSteps } from './job';

const folder = scratchFolders();
beforeAll(() => {
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  vi.spyOn(console, 'log').mockImplementation(() => {});
});

function newJob(shape?: Parameters<typeof writeSteps>[1]) {
  const dir = path.join(folder(), 'job');
  writeSteps(dir, shape);
  return dir;
}
const segmentsIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.segment'))
    .map((name) => path.join(dir, name));
const chartOf = (logs, tag: string) => {
  const runs = logs.first.catalog.runs.map(({ id }) => id);
  const data = {
    series: [{ tag }],
    runs,
    groups: [],
    x: 'step',
    smoothing: { kind: 'exponential', weight: 0 },
    comparison: { mode: 'overlay' },
  };
  return logs.ask('chart', { data, window: WINDOW });
};

describe('a second start', () => {
  it('has the catalog, the findings and the table without reading a point', async () => {
    const [dir, cache] = [newJob(), folder()];
    await (await opened(dir, { cache })).close();
    const logs = await opened(dir, { cache });
    expect(logs.first.findings).toMatchObject([{ kind: 'spike', ranks: [1], step: 777 }]);
    const [, { values }] = await logs.ask('runSummaries', {
      runs: ['0:gpu_0', '0:gpu_1'],
      columns: [{ tag: 'loss', statistic: 'max' }],
    });
    expect([values, logs.reads.map((file) => path.basename(file))]).toEqual([[900], ['summaries']]);
  });

  it('parses only the new bytes, beyond an index and then beyond the cache', async () => {
    const [dir, cache] = [newJob(), folder()];
    await writeIndex(dir, {});
    for (const from of [1000, 1010]) {
      const before = statSync(fileOf(dir, 2)).size;
      writeSteps(dir, { only: 2, from, to: from + 10 });
      const logs = await opened(dir, { cache });
      await logs.close();
      // The first time, the index's samples are compared, and of a small file one is the whole.
      const sampled = from === 1000 ? before + 5000 : 200;
      expect(logs.read.eventBytes).toBeLessThan(statSync(fileOf(dir, 2)).size - before + sampled);
      expect(logs.first.logdirs[0].scalarPoints).toBe(3 * (3000 + from + 10));
    }
  });

  it('keeps what a run filter left out, and serves a tag filter from the whole', async () => {
    const [dir, cache] = [newJob(), folder()];
    await (await opened(dir, { cache })).close();
    writeSteps(dir, { only: 0, from: 1000, to: 1001 });
    await (await opened(dir, { cache, filter: { runs: 'gpu_0' } })).close();
    for (const filter of [{}, { tags: 'loss' }]) expect((await opened(dir, { cache, filter })).read.eventBytes).toBe(0);
  });

  it('has few segments after many', async () => {
    const [dir, cache] = [newJob({ to: 10 }), folder()];
    for (const from of span(10, 410, 10)) {
      writeSteps(dir, { from, to: from + 10 });
      await (await opened(dir, { cache })).close();
    }
    expect(segmentsIn(cache).length).toBeLessThan(8);
    expect(await answersOf(await opened(dir, { cache }))).toEqual(await freshAnswersOf(dir));
  });
});

it('a series longer than a piece, and than the budget, gives the same answers', async () => {
  const [dir, cache] = [folder(), folder()];
  writeFileSync(path.join(dir, 'tfevents'), scalarLog(span(0, PIECE_POINTS + 5000), { loss: Math.sin }));
  const fresh = await freshAnswersOf(dir);
  const logs = await opened(dir, { cache, budget: 500_000 });
  expect(await answersOf(logs)).toEqual(fresh);
  expect(logs.service.engine.heldBytes).toBeLessThan(500_000);
  await writeIndex(dir, { maxMemory: 500_000 });
  expect(await answersOf(await opened(dir))).toEqual(fresh);
});

it('histograms stay on disk until they are shown', async () => {
  const dir = path.join(folder(), 'logs');
  cpSync(fixture('written/torch-every-kind'), dir, { recursive: true });
  await writeIndex(dir, {});
  const { reads, first, ask } = await opened(dir);
  expect(reads.filter((file) => file.endsWith('.segment'))).toEqual([]);
  const { name: tag } = first.catalog.tags.find(({ kind }) => kind === 'histogram');
  const runs = first.catalog.runs.map(({ id }) => id);
  await ask('histograms', { tag, runs, axisRuns: runs, view: 'bars', frame: { step: 0, nth: 0 } });
  expect(reads.filter((file) => file.endsWith('.segment'))).toHaveLength(1);
});

describe('an index is passed over, with a notice, where', () => {
  const flip = (file: string, at: number) =>
    writeFileSync(
      file,
      readFileSync(file).map((byte, index) => (index === at ? byte ^ 1 : byte)),
    );
  const mishaps: Record<string, [(dir: string) => void, RegExp]> = {
    'a segment is damaged': [
      (dir) => flip(segmentsIn(dir)[0], 100),
      /segment of the index is damaged.*rankboard index/,
    ],
    'a segment is cut': [(dir) => truncateSync(segmentsIn(dir)[0], 1000), /segment of the index is cut short/],
    'a segment is missing': [(dir) => rmSync(segmentsIn(dir)[0]), /segment of the index is missing/],
    'the summaries are damaged': [(dir) => flip(`${dir}/rankboard-index/summaries`, 50), /index is damaged/],
    'a file was shortened': [(dir) => truncateSync(fileOf(dir, 1), 5000), /1 file has changed since the index/],
    'a file was changed in place, and its time set back': [
      (dir) => {
        flip(fileOf(dir, 1), 70_000);
        utimesSync(fileOf(dir, 1), 1e9, 1e9);
      },
      /1 file has changed since the index/,
    ],
  };
  it.each(Object.keys(mishaps))('%s, and indexing again mends it', async (name) => {
    const [dir, [mishap, notice]] = [newJob(), mishaps[name]];
    utimesSync(fileOf(dir, 1), 1e9, 1e9);
    await writeIndex(dir, {});
    mishap(dir);
    const fresh = await freshAnswersOf(dir);
    const logs = await opened(dir);
    expect(await answersOf(logs)).toEqual(fresh);
    expect(logs.notices).toEqual([expect.stringMatching(notice)]);
    await writeIndex(dir, {});
    const mended = await opened(dir);
    expect([await answersOf(mended), mended.notices, mended.read.eventBytes]).toEqual([fresh, [], 0]);
  });
});

it('an index serves a copy that kept its times, and not one with new times', async () => {
  const dir = newJob();
  await writeIndex(dir, {});
  for (const preserveTimestamps of [true, false]) {
    const copy = path.join(folder(), 'job');
    cpSync(dir, copy, { recursive: true, preserveTimestamps });
    const logs = await opened(copy);
    expect(logs.first.logdirs[0].indexed?.files).toBe(preserveTimestamps ? 4 : undefined);
    expect(await answersOf(logs)).toEqual(await freshAnswersOf(copy));
  }
});

it('a server goes on when its cache is cleared under it', async () => {
  const [dir, cache] = [newJob(), folder()];
  await (await opened(dir, { cache })).close();
  const logs = await opened(dir, { cache });
  rmSync(cache, { recursive: true });
  expect([await answersOf(logs), logs.notices]).toEqual([await freshAnswersOf(dir), []]);
});

describe('a hosted index', () => {
  async function hosted(dir: string, { hasRanges = true } = {}) {
    await runCommand('index', dir);
    const state = { isDown: false };
    const host = await startStandIn((asked) => {
      const file = path.join(dir, '..', asked.path);
      const bytes = statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file) : undefined;
      return state.isDown ? { status: 400 } : ranged(hasRanges ? asked : { ...asked, headers: {} }, bytes);
    });
    onTestFinished(host.stop);
    return { state, open: () => opened(dir, { source: hostedSource(`${host.url}/job/rankboard.json`) }) };
  }

  it('gives one tag of all runs in one range, and their steps in another', async () => {
    const logs = await (await hosted(newJob({ ranks: 12 }))).open();
    logs.reads.length = 0;
    await chartOf(logs, 'loss');
    await chartOf(logs, 'gauge/02');
    expect(logs.reads.map((url) => path.extname(url))).toEqual(['.segment', '.segment', '.segment']);
  });

  it('is read on from where it ends, and followed', async () => {
    const dir = newJob();
    const host = await hosted(dir);
    writeSteps(dir, { only: 3, from: 1000, to: 1100 });
    const logs = await host.open();
    writeSteps(dir, { from: 1100, to: 1105 });
    expect(await answersOf(logs)).toEqual(await freshAnswersOf(dir));
    expect(logs.read.eventBytes).toBeLessThan(statSync(fileOf(dir, 0)).size / 3);
  });

  it('of version 1 opens whole, with the graph and the mesh that it only names', async () => {
    const dir = path.join(folder(), 'job');
    cpSync(fixture('written/torch-every-kind'), dir, { recursive: true });
    const host = await hosted(dir);
    rmSync(`${dir}/rankboard-index`, { recursive: true });
    cpSync(path.join(import.meta.dirname, 'index-v1'), dir, { recursive: true });
    const logs = await host.open();
    expect(await answersOf(logs)).toEqual(await freshAnswersOf(dir));
    expect(logs.first.catalog.tags).toContainEqual(expect.objectContaining({ name: 'shape', kind: 'mesh' }));
    expect(logs.notices).toEqual([expect.stringContaining('older than graphs and meshes')]);
    expect(logs.first.logdirs[0].indexed.files).toBe(logs.first.logdirs[0].files - 1);
  });

  it('is passed over where the host has no ranges', async () => {
    const dir = newJob();
    const logs = await (await hosted(dir, { hasRanges: false })).open();
    expect(await answersOf(logs)).toEqual(await freshAnswersOf(dir));
    expect(logs.notices).toEqual([expect.stringContaining('only whole files')]);
  });

  it('is kept through an outage, and gives way to a newer one', async () => {
    const dir = newJob();
    const host = await hosted(dir);
    const logs = await host.open();
    host.state.isDown = true;
    await expect(chartOf(logs, 'loss')).rejects.toThrow();
    host.state.isDown = false;
    expect([(await chartOf(logs, 'loss')).lines.length, logs.notices]).toEqual([4, []]);

    writeSteps(dir, { from: 1000, to: 1005 });
    await runCommand('index', dir);
    expect(await answersOf(logs)).toEqual(await freshAnswersOf(dir));
    expect(logs.read.eventBytes).toBeLessThan(statSync(fileOf(dir, 0)).size / 3);
  });
});
