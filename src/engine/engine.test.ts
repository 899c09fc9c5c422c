import { describe, expect, it, vi } from 'vitest';
import { joinBytes } from '../format/bytes';
import { SummaryValue } from '../format/decode/proto';
import { floatTensor, scalarValue, summaryRecord, tensorValue } from '../format/encode/events';
import { imageValue } from '../format/encode/kinds';
import { scalarLog, span, valueLog } from '../format/testing/write-log';
import { inThreadParser, ParserPool } from './ingest/parser-pool';
import { serveParseJobs, ThreadParser } from './ingest/thread-parser';
import { asRanks } from './testing/charts';
import { loaded, memoryEngine, MemoryLogdir, openMemory, stepsOf } from './testing/memory-logdir';

const STEPS = span(0, 20);
const job = (ranks, name) =>
  Object.assign(new MemoryLogdir(asRanks(span(0, ranks).map(() => scalarLog(STEPS))), name), { chunkSizes: [300] });
const whole = (ranks, prefix = '') => Object.fromEntries(span(0, ranks).map((rank) => [`${prefix}gpu_${rank}`, STEPS]));

const reload = (engine) => engine.all.members[0].load.follower.load();

function atChunk(logdir, nth, action) {
  let chunks = 0;
  logdir.beforeChunk = () => (chunks++ === nth ? action() : undefined);
}

describe('Cancel', () => {
  it.each(span(0, 18))(
    'at chunk %d keeps a sound start of each file, and a reload adds exactly the rest',
    async (nth) => {
      const [engine, logdir] = [memoryEngine(), job(6)];
      atChunk(logdir, nth, () => engine.cancel());
      const { loaded } = engine.open(logdir);
      await loaded;
      expect(engine.status()).toMatchObject([
        { isLoading: false, wasCancelled: true, failure: undefined, troubledFiles: 0, filesDone: 6 },
      ]);
      expect(engine.status()[0].scalarPoints).toBeLessThan(6 * STEPS.length);
      for (const steps of Object.values(stepsOf(engine))) expect(steps).toEqual(span(0, steps.length));
      await reload(engine);
      expect([stepsOf(engine), engine.status()[0].wasCancelled]).toEqual([whole(6), false]);
    },
  );

  it.each([false, true])('does not wait for a listing that cannot be interrupted (begun: %s)', async (hasBegun) => {
    const engine = memoryEngine();
    const { loaded } = engine.open({ name: 'slow', pollSeconds: undefined, list: () => new Promise(() => {}) });
    if (hasBegun) await new Promise(setImmediate);
    engine.cancel();
    await loaded;
    expect(engine.status()).toMatchObject([{ name: 'slow', isLoading: false, wasCancelled: true, failure: undefined }]);
  });
});

describe('during a load', () => {
  it('a second logdir of the same name opens beside the first', async () => {
    const [engine, first] = [memoryEngine(), job(3)];
    let second;
    atChunk(first, 2, () => void (second = engine.open(job(2))));
    await engine.open(first).loaded;
    await second.loaded;
    expect(stepsOf(engine)).toEqual({ ...whole(3, 'logs/'), ...whole(2, 'logs (2)/') });
    expect(engine.dataset.groups.map(({ name }) => name)).toEqual(['logs/gpu_*', 'logs (2)/gpu_*']);
  });

  it('a reload takes over, and reads no point twice', async () => {
    const [engine, logdir] = [memoryEngine(), job(6)];
    let again;
    atChunk(logdir, 7, () => void (again = reload(engine)));
    await engine.open(logdir).loaded;
    await again;
    expect([stepsOf(engine), engine.status()[0].isLoading]).toEqual([whole(6), false]);
  });

  it('removing the logdir leaves nothing of it', async () => {
    const [engine, logdir] = [await loaded(job(1, 'kept')), job(6)];
    atChunk(logdir, 7, () => engine.remove(engine.all.members[1].load));
    await engine.open(logdir).loaded;
    expect([stepsOf(engine), engine.status().length]).toEqual([whole(1), 1]);
  });

  it('a file that vanishes is named, keeps its points, and spares the others', async () => {
    const logdir = job(3);
    const bytes = logdir.files.get('gpu_1/tfevents');
    atChunk(logdir, 4, () => void logdir.files.delete('gpu_1/tfevents'));
    const engine = await loaded(logdir);
    expect(engine.status()).toMatchObject([
      { troubledFiles: 1, firstFailed: { path: 'gpu_1/tfevents', failure: { kind: 'not-found' } } },
    ]);
    expect(stepsOf(engine)).toEqual({ ...whole(3), gpu_1: span(0, 7) });
    logdir.files.set('gpu_1/tfevents', bytes);
    await reload(engine);
    expect([stepsOf(engine), engine.status()[0].troubledFiles]).toEqual([whole(3), 0]);
  });
});

describe('a parser that dies', () => {
  /** Threads in all but name. The first dies on delivering a batch, before it can say how far it got. */
  function frailEngine() {
    const deaths = [];
    const parser = new ThreadParser((onMessage, onDeath) => {
      const isFrail = deaths.push(onDeath) === 1;
      let isAlive = true;
      const receive = serveParseJobs(openMemory, (message) => {
        if (isAlive) onMessage(isFrail ? { ...message, result: undefined } : message);
        if (isAlive && isFrail) onDeath('out of memory');
      });
      return { post: receive, terminate: () => (isAlive = false) };
    });
    return { engine: memoryEngine({ pool: new ParserPool([parser]) }), deaths };
  }

  it('fails only the files that it held, and a reload reads them once', async () => {
    const { engine } = frailEngine();
    await engine.open(job(6)).loaded;
    expect(engine.fileRows().map(({ state }) => state)).toEqual([...Array(4).fill('failed'), 'read', 'read']);
    expect(engine.status()[0].firstFailed.failure.cause).toContain('the parser stopped (out of memory)');
    await reload(engine);
    expect([stepsOf(engine), engine.status()[0].troubledFiles]).toEqual([whole(6), 0]);
  });

  it('does not take its successor with it', async () => {
    const { engine, deaths } = frailEngine();
    const logdir = job(1);
    await engine.open(logdir).loaded;
    atChunk(logdir, 1, () => deaths[0]('a late error'));
    await reload(engine);
    expect([stepsOf(engine), engine.status()[0].troubledFiles]).toEqual([whole(1), 0]);
  });
});

it('shares one large file among the parsers, and reads all of it in order', async () => {
  const picture = imageValue('image', { width: 1, height: 1 }, new Uint8Array(2 ** 20));
  const log = joinBytes(span(0, 40).map((step) => summaryRecord(step, step, [picture, scalarValue('loss', step)])));
  const busy = new Set();
  const watched = (parser) => ({ ...parser, run: (...args) => (busy.add(parser), parser.run(...args)) });
  const pool = new ParserPool([openMemory, openMemory].map(inThreadParser).map(watched));
  const engine = await loaded(new MemoryLogdir({ tfevents: log }), { pool });
  expect([busy.size, stepsOf(engine), engine.status()[0].bytesRead]).toEqual([2, { logs: span(0, 40) }, log.length]);
});

it('makes Node print no warning on a machine with many cores', async () => {
  const warn = vi.spyOn(process, 'emitWarning');
  const thread = (onMessage) => ({ post: serveParseJobs(openMemory, onMessage), terminate() {} });
  const engine = await loaded(job(40), { pool: new ParserPool(span(0, 8).map(() => new ThreadParser(thread))) });
  expect([stepsOf(engine), warn.mock.calls]).toEqual([whole(40), []]);
});

it('names logdirs that have no name apart', async () => {
  const engine = await loaded(job(1, ''));
  await engine.open(job(1, '')).loaded;
  expect(engine.status().map(({ name }) => name)).toEqual(['logs', 'logs (2)']);
});

it('lists numbers under a tag of another kind as present', async () => {
  const values = ['made_up', undefined].map((plugin) => tensorValue('a', plugin, floatTensor(1)));
  const engine = await loaded(new MemoryLogdir({ tfevents: valueLog(values) }));
  expect([engine.dataset.catalog.tags, engine.fileRows()[0].present]).toEqual([
    [],
    [
      { what: 'made_up', bytes: SummaryValue.encode(values[0]).finish().length },
      { what: 'made_up in an unknown form', bytes: 0 },
    ],
  ]);
});

describe('the limits', () => {
  const withTags = (count) => valueLog(span(0, count).map((index) => scalarValue(`tag${index}`, 1)));

  it('on memory stop the logdir that passes it, and leave the rest usable', async () => {
    const engine = await loaded(job(1, 'small'), { maxMemoryBytes: 5000 });
    await engine.open(job(50, 'large')).loaded;
    const [small, large] = engine.status();
    expect([small.failure, stepsOf(engine)['small/gpu_0']]).toEqual([undefined, STEPS]);
    expect(large.failure).toMatchObject({
      kind: 'limit',
      cause: expect.stringMatching(/“large”.*5.0 kB/),
      cure: expect.stringContaining('filter'),
      offersFilter: true,
      needsMemory: true,
    });
    expect(large.scalarPoints).toBeLessThan(15 * STEPS.length);
    engine.remove(engine.all.members[1].load);
    await engine.open(job(2, 'next')).loaded;
    expect(engine.status()[1].failure).toBeUndefined();
  });

  it('are still named if the user cancels while the load winds down', async () => {
    const onChange = () => engine.status()[0]?.failure && engine.cancel();
    const engine = memoryEngine({ maxMemoryBytes: 1, onChange });
    await engine.open(job(1)).loaded;
    expect(engine.status()[0].failure.kind).toBe('limit');
  });

  it.each([
    ['11 tags', { tfevents: withTags(11) }, {}, true],
    ['two ranks of 6 tags in one folder', { 'tfevents.rank_0': withTags(6), 'tfevents.rank_1': withTags(6) }, {}, true],
    ['10 tags and a restart', { 'tfevents.1': withTags(10), 'tfevents.2': withTags(10) }, {}, false],
    ['100 tags, filtered as the message suggests', { tfevents: withTags(100) }, { tags: '^tag.$' }, false],
  ])('at 10 series judge %s', async (_, files, filter, isRefused) => {
    const engine = memoryEngine({ maxSeries: 10 });
    await engine.open(new MemoryLogdir(files), { filter }).loaded;
    expect(engine.status()[0].failure?.cause).toEqual(
      isRefused ? expect.stringContaining('limit of 10 series') : undefined,
    );
  });
});
