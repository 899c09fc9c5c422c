import { describe, expect, it } from 'vitest';
import { openBytes, readRange } from '../open-bytes';
import { eventBytes, EVENTS, failureFrom, NEVER, readSource } from '../testing/logdirs';
import { droppedSource } from './dropped';

const dropped = (path: string, bytes: Buffer | string = eventBytes(3), lastModified = 0) => ({
  path,
  file: new File([bytes], path, { lastModified }),
});
const sourceOf = (files, more = {}) =>
  droppedSource({ name: 'job', areLoose: false, list: async () => files, ...more });

describe('a drop', () => {
  it('keeps event files, notes artifacts, and never touches the rest', async () => {
    const untouchable = { path: 'model.ckpt', file: new Proxy({}, { get: () => expect.unreachable() }) };
    const names = [
      `b/${EVENTS}`,
      `.a/${EVENTS}`,
      `._${EVENTS}`,
      'tfevents/notes',
      'b/projector_config.pbtxt',
      'x.pth.tar',
    ];
    expect(await sourceOf([...names.map((name) => dropped(name)), untouchable]).list(NEVER)).toMatchObject({
      files: [{ path: `.a/${EVENTS}` }, { path: `b/${EVENTS}` }],
      artifacts: [{ path: 'b/projector_config.pbtxt', role: 'projector' }],
      failures: [],
    });
  });

  it('takes a file picked singly by its content', async () => {
    const files = [dropped('run.bin'), dropped('notes.txt', 'Nothing to see in here'), dropped('empty', '')];
    expect(await readSource(sourceOf(files, { areLoose: true }))).toEqual({ 'run.bin': eventBytes(3) });
    expect(await readSource(sourceOf(files))).toEqual({});
  });

  it('is a snapshot unless its files can be renewed', async () => {
    const source = sourceOf([dropped(`new/${EVENTS}`, 'x', Date.now()), dropped(`old/${EVENTS}`)]);
    expect((await source.list(NEVER)).files.map((file) => file.isFleeting)).toEqual([true, false]);
    expect(source.pollSeconds).toBeUndefined();
  });

  it('renews a file by the path that the page gave, accents and all', async () => {
    const given = `e\u0301/${EVENTS}`;
    const source = sourceOf([dropped(given)], {
      renew: async (path) => (path === given ? dropped(path, 'grown').file : undefined),
    });
    const [{ path }] = (await source.list(NEVER)).files;
    expect(path).toBe(`\u00e9/${EVENTS}`);
    expect(await source.renew?.(path)).toMatchObject({ path, size: 5 });
  });

  it('fails if the folder cannot be read, or holds too many files', async () => {
    const gone = sourceOf([], { list: () => Promise.reject(new Error('NotFoundError')) });
    expect(await failureFrom(() => gone.list(NEVER))).toMatchObject({ kind: 'unreadable' });
    const { file } = dropped(EVENTS);
    const many = sourceOf(Array.from({ length: 100_001 }, (_, run) => ({ path: `${run}/${EVENTS}`, file })));
    expect((await failureFrom(() => many.list(NEVER))).cause).toContain('100,000 event files');
  });
});

describe('reading a Blob', () => {
  const bytes = Buffer.from(Array.from({ length: 2_500_000 }, (_, at) => at % 251));
  const read = async (blob, range) => Buffer.from(await readRange(openBytes, { kind: 'blob', blob }, range, NEVER));

  it.each([{ start: 0 }, { start: 7, end: 2_200_000 }, { start: 9, end: 9e9 }, { start: 3e6 }])(
    'gives the range %j',
    async (range) => {
      expect((await read(new Blob([bytes]), range)).equals(bytes.subarray(range.start, range.end))).toBe(true);
    },
  );

  it('does without a BYOB reader, and cancels when its consumer stops', async () => {
    let isCancelled = false;
    const stream = () =>
      new ReadableStream({ pull: (it) => it.enqueue(Uint8Array.of(1)), cancel: () => void (isCancelled = true) });
    const { chunks } = await openBytes({ kind: 'blob', blob: { size: 9, stream } }, { start: 0 }, NEVER);
    for await (const chunk of chunks) if (chunk[0] === 1) break;
    expect(isCancelled).toBe(true);
  });

  it('says that a file has changed', async () => {
    const stream = () => new ReadableStream({ type: 'bytes', pull: (it) => it.error(new TypeError('network error')) });
    expect(await failureFrom(() => read({ size: 9, stream }, { start: 0 }))).toMatchObject({ kind: 'file-changed' });
  });
});
