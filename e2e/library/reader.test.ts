import { execFile } from 'node:child_process';
import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { EventReadingError, loadLogdir, Logger, readEvents, readSummaries } from '../../src/library/node';
import { corpusCases, DEMO, fixture } from '../support/corpus';
import { scratchFolders } from '../support/scratch';

const newFolder = scratchFolders();
const fileIn = (dir) => path.join(dir, readdirSync(dir)[0]);

async function all(items, into = []) {
  for await (const item of items) into.push(item);
  return into;
}

describe('readEvents', () => {
  const file = fileIn(path.join(fixture('written/melissa-tf'), 'gpu_1'));

  it('gives the same events from every kind of input', async () => {
    const events = await all(readEvents(file));
    expect(events[0]).toMatchObject({ offset: 0, fileVersion: 'brain.Event:2', values: [] });
    expect(events.at(-1).offset + events.at(-1).bytes.length + 16).toBe(readFileSync(file).length);
    expect(events.flatMap(({ values }) => values).find(({ tag }) => tag === 'Loss/train').value).toBeGreaterThan(0);
    const bytes = readFileSync(file);
    const stream = createReadStream(file, { highWaterMark: 37 });
    for (const input of [pathToFileURL(file), bytes, new Blob([bytes]), new Blob([bytes]).stream(), stream]) {
      expect(await all(readEvents(input))).toEqual(events);
    }
  });

  it('throws at damage, after the events before it', async () => {
    const damaged = fileIn(fixture('damaged/flipped-value-bit'));
    const events = [];
    const error = await all(readEvents(damaged), events).catch((thrown) => thrown);
    const offset = events.at(-1).offset + events.at(-1).bytes.length + 16;
    expect(error).toBeInstanceOf(EventReadingError);
    expect(error).toMatchObject({ name: 'EventReadingError', file: damaged, offset, cause: 'bad-payload-checksum' });
    expect(events.flatMap(({ values }) => values)).toHaveLength(10);
  });

  it('takes an unfinished last record for a job that is still writing', async () => {
    const [cut, causes] = [fileIn(fixture('damaged/cut-in-payload')), []];
    expect(await all(readEvents(cut))).toEqual(
      await all(readEvents(cut, { onProblem: ({ cause }) => causes.push(cause) })),
    );
    expect(causes).toEqual(['cut-short']);
  });

  it('says what is wrong with its input', async () => {
    await expect(all(readEvents(fileIn(fixture('damaged/lfs-pointer'))))).rejects.toThrow('git lfs pull');
    await expect(all(readEvents(DEMO))).rejects.toThrow('holds 4 event files');
    await expect(all(readEvents('no-such-file'))).rejects.toThrow('no-such-file');
    await expect(all(readEvents(createReadStream(file, 'utf8')))).rejects.toThrow('text, not bytes');
    await expect(all(readEvents(7))).rejects.toThrow(TypeError);
  });

  it('closes a stream that it leaves early', async () => {
    const stream = createReadStream(file, { highWaterMark: 100 });
    for await (const event of readEvents(stream)) if (event.step > 0) break;
    expect(stream.destroyed).toBe(true);
  });
});

describe('readSummaries', () => {
  it.each(corpusCases())('agrees with loadLogdir and the expected file on $name', async ({ dir, expectedPath }) => {
    const { series, unreadBytes } = JSON.parse(readFileSync(expectedPath, 'utf8'));
    const problems = [];
    const types = ['scalar', 'histogram', 'text', 'pr_curve'];
    const summaries = await all(readSummaries(dir, { types, onProblem: (problem) => problems.push(problem) }));
    const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
    expect(types.map((wanted) => summaries.filter(({ type }) => type === wanted).length)).toEqual(
      types.map((wanted) => sum(series.filter(({ kind }) => kind === wanted).map(({ points }) => points))),
    );
    expect(sum(problems.map(({ length }) => length))).toBe(sum(Object.values(unreadBytes)));

    const logdir = await loadLogdir(dir);
    const loaded = logdir.runs.flatMap(({ name, rank, tags, scalars }) =>
      tags.flatMap((tag) => {
        const { step, wallTime, value } = scalars(tag);
        return Array.from(step, (_, at) => [name, rank, tag, step[at], wallTime[at], value[at], 'scalar'].join());
      }),
    );
    const streamed = summaries
      .filter(({ type }) => type === 'scalar')
      .map(({ run, rank, tag, step, wallTime, value, type }) => [run, rank, tag, step, wallTime, value, type].join());
    expect(streamed.sort().join('\n') === loaded.sort().join('\n')).toBe(true);
    expect(sum(logdir.problems.map(({ length }) => length))).toBe(sum(Object.values(unreadBytes)));
  });

  it.each([['^Loss/'], [/^loss\//gi], [['Loss/train', 'Loss/valid', 'Loss']]])('filters tags by %o', async (tags) => {
    const summaries = await all(readSummaries(DEMO, { tags }));
    expect(new Set(summaries.map(({ tag }) => tag))).toEqual(new Set(['Loss/train', 'Loss/valid']));
    expect((await loadLogdir(DEMO, { tags })).runs[0].tags).toEqual(['Loss/train', 'Loss/valid']);
  });

  it('gives an image its own bytes, type and size', async () => {
    const images = await all(readSummaries(fixture('written/tensorboardx-every-kind'), { types: ['image'] }));
    expect(new Set(images.map(({ value }) => value.mimeType))).toEqual(new Set(['image/png', 'image/gif']));
    const { bytes, width, height } = images.find(({ value }) => value.mimeType === 'image/png').value;
    expect([width, height]).toEqual([16, 20].map((at) => Buffer.from(bytes).readUint32BE(at)));
    expect(bytes.buffer.byteLength).toBe(bytes.length);
  });

  it('refuses bad options at once, and damage by default', async () => {
    expect(() => readSummaries(DEMO, { types: ['scalars'] })).toThrow('The types are scalar, histogram');
    expect(() => readSummaries(DEMO, { tags: '(' })).toThrow('is not valid');
    await expect(all(readSummaries(newFolder()))).rejects.toThrow('holds no event files');
    await expect(all(readSummaries(fixture('damaged/block-of-zeros')))).rejects.toThrow(EventReadingError);
    await expect(all(readSummaries(DEMO, { signal: AbortSignal.abort() }))).rejects.toThrow(/abort/);
  });

  it('holds no more memory for a long log than for a short one', async () => {
    const values = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`t${index}`, index / 7]));
    const script = `
      import { readSummaries } from 'rankboard';
      const held = () => (gc(), gc(), process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers);
      let [count, peak] = [0, 0];
      for await (const summary of readSummaries(process.argv[1])) if (count++ % 99_000 === 0) peak = Math.max(peak, held());
      console.log(JSON.stringify({ count, peak }));`;
    const measure = async (steps) => {
      const logger = new Logger(newFolder());
      for (let step = 0; step < steps; step++) logger.dictionary(values, step);
      logger.close();
      const args = ['--expose-gc', '--input-type=module', '-e', script, logger.path];
      return JSON.parse((await promisify(execFile)(process.execPath, args, { cwd: import.meta.dirname })).stdout);
    };
    const [short, long] = [await measure(5_000), await measure(25_000)];
    expect(long.count - short.count).toBe(1_000_000);
    // Even as columns, the million further points would take over 4 MB.
    expect(long.peak - short.peak).toBeLessThan(3e6);
  });
});

describe('loadLogdir', () => {
  it('gives ranks, columns that are its own copies, and findings', async () => {
    const { runs, findings } = await loadLogdir(DEMO);
    expect(runs.map(({ name, rank, group }) => [name, rank, group])).toEqual(
      [0, 1, 2, 3].map((n) => [`gpu_${n}`, n, 'gpu_*']),
    );
    runs[0].scalars('get_time').step.fill(-5);
    expect(runs[0].scalars('get_time').step).not.toContain(-5);
    expect(runs[0].scalars('nope').value).toEqual(new Float64Array(0));
    expect((await findings())[0]).toMatchObject({
      group: 'gpu_*',
      ranks: [2],
      tags: expect.arrayContaining(['get_time']),
    });
  });

  it('selects runs exactly, and can leave out replaced points', async () => {
    const { runs } = await loadLogdir(fixture('written/resumed'), { runs: ['plain'] });
    expect(runs.map((run) => [false, true].map((latest) => run.scalars('loss', { latest }).step.length))).toEqual([
      [70, 60],
    ]);
  });

  it('fails past its memory limit, and for a logdir that is not there', async () => {
    await expect(loadLogdir(DEMO, { maxMemoryBytes: 1000 })).rejects.toThrow('limit');
    await expect(loadLogdir('no-such-logdir')).rejects.toThrow('no-such-logdir');
  });
});
