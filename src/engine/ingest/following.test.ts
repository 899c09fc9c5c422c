import { describe, expect, it } from 'vitest';
import { floatTensor, summaryRecord, tensorValue } from '../../format/encode/events';
import { scalarLog, span, START_TIME } from '../../format/testing/write-log';
import { chartsIn } from '../testing/charts';
import { loaded, MemoryLogdir, stepsOf } from '../testing/memory-logdir';

const PATH = 'gpu_0/tfevents';

async function following(bytes = scalarLog(span(0, 10))) {
  const logdir = new MemoryLogdir({ [PATH]: bytes });
  const engine = await loaded(logdir);
  return { logdir, engine, poll: () => engine.logdirs[0].sync('poll') };
}

it('fetches only the new bytes and a small overlap, and nothing of an unchanged file', async () => {
  const { logdir, engine, poll } = await following();
  const more = scalarLog(span(10, 20));
  logdir.bytesSent = 0;
  await poll();
  logdir.append(PATH, more);
  await poll();
  await poll();
  expect(logdir.bytesSent).toBe(more.length + 64);
  expect(stepsOf(engine)).toEqual({ gpu_0: span(0, 20) });
});

it('notes a cut record without alarm, until the rest arrives', async () => {
  const log = scalarLog([0, 1]);
  const { logdir, engine, poll } = await following(log.subarray(0, -5));
  expect([engine.files[0].problems[0].kind, engine.status()[0].troubledFiles]).toEqual(['cut-short', 0]);
  logdir.append(PATH, log.subarray(-5));
  await poll();
  expect([stepsOf(engine), engine.files[0].problems]).toEqual([{ gpu_0: [0, 1] }, []]);
});

it.each([
  ['longer', span(100, 130)],
  ['equally long', span(100, 110)],
  ['shorter', span(100, 103)],
  ['cut', span(0, 4)],
])('starts over when the file is replaced by a %s one', async (_, steps) => {
  const { logdir, engine, poll } = await following();
  logdir.files.set(PATH, scalarLog(steps));
  await poll();
  expect([stepsOf(engine), engine.status()[0].scalarPoints]).toEqual([{ gpu_0: steps }, steps.length]);
});

it('forgets the points of a file that is emptied', async () => {
  const { logdir, engine, poll } = await following();
  logdir.files.set(PATH, new Uint8Array(0));
  await poll();
  expect([engine.dataset.catalog.tags, engine.files[0].problems[0].kind]).toEqual([[], 'empty-file']);
});

it('keeps the points of a deleted file, and adds none twice when it comes back', async () => {
  const { logdir, engine, poll } = await following();
  logdir.files.delete(PATH);
  await poll();
  expect([stepsOf(engine), engine.fileRows()[0].state]).toEqual([{ gpu_0: span(0, 10) }, 'gone']);
  logdir.files.set(PATH, scalarLog(span(0, 15)));
  await poll();
  expect([stepsOf(engine), engine.fileRows()[0].state]).toEqual([{ gpu_0: span(0, 15) }, 'read']);
});

it('reads a file anew that was rewritten in place, with the same size and last bytes', async () => {
  const logWith = (first) => scalarLog([first, ...span(5, 10)]);
  const { logdir, engine, poll } = await following(logWith(1));
  const list = logdir.list.bind(logdir);
  const [{ identity }] = (await list()).files;
  logdir.list = async () => ({ ...(await list()), files: [{ ...(await list()).files[0], identity }] });
  logdir.files.set(PATH, logWith(2));
  await poll();
  expect(stepsOf(engine)).toEqual({ gpu_0: [2, ...span(5, 10)] });
});

it.each(['gpu_', 'node'])('keeps the runs that it has built while settled ranks %s* are appended to', async (word) => {
  const paths = span(0, 4).map((rank) => `${word}${rank}/tfevents`);
  const logdir = new MemoryLogdir(Object.fromEntries(paths.map((path) => [path, scalarLog(span(0, 10))])));
  const engine = await loaded(logdir);
  const [{ runs, groups }] = [engine.dataset];
  for (const path of paths) logdir.append(path, scalarLog([10], undefined, START_TIME + 10));
  await engine.logdirs[0].sync('poll');
  expect([groups.length, engine.dataset.runs === runs, engine.status()[0].scalarPoints]).toEqual([1, true, 44]);
});

describe('files that are gone', () => {
  const statesOf = (engine) => Object.fromEntries(engine.files.map(({ path, state }) => [path, state]));

  it('are forgotten on request, with their memory and series', async () => {
    const { logdir, engine, poll } = await following();
    const [open] = engine.logdirs;
    const before = [open.heldBytes, open.seriesCount];
    logdir.append('gpu_1/tfevents', scalarLog(span(0, 99)));
    await poll();
    logdir.files.delete('gpu_1/tfevents');
    await poll();
    expect(Object.keys(stepsOf(engine))).toEqual(['gpu_0', 'gpu_1']);
    open.forgetGone();
    expect([Object.keys(stepsOf(engine)), open.heldBytes, open.seriesCount]).toEqual([['gpu_0'], ...before]);
  });

  it('are not those of a folder that could not be listed', async () => {
    const logdir = new MemoryLogdir({
      'a/tfevents': scalarLog([0]),
      'ab/tfevents': scalarLog([0]),
      tfevents: scalarLog([0]),
    });
    const engine = await loaded(logdir);
    const listing = await logdir.list();
    const failures = [{ path: 'a', failure: { kind: 'unreadable', cause: '', cure: '' } }];
    logdir.list = async () => ({ ...listing, files: listing.files.slice(2), failures });
    await engine.logdirs[0].sync('poll');
    expect(statesOf(engine)).toEqual({ 'a/tfevents': 'read', 'ab/tfevents': 'gone', tfevents: 'read' });
  });

  it.each(['tfevents.1', 'tfevents.3'])('give way to a new job that writes %s in their folder', async (name) => {
    const old = scalarLog(span(0, 10));
    const logdir = new MemoryLogdir({
      'a/tfevents.1': old,
      'a/tfevents.2': scalarLog(span(10, 20)),
      'a/loss_train/tfevents': old,
      'b/tfevents': old,
    });
    const engine = await loaded(logdir);
    logdir.files.clear();
    logdir.append(`a/${name}`, scalarLog([0, 1], undefined, START_TIME + 99));
    await engine.logdirs[0].sync('poll');
    expect([statesOf(engine), stepsOf(engine).a]).toEqual([{ [`a/${name}`]: 'read', 'b/tfevents': 'gone' }, [0, 1]]);
  });

  it('stay beside a file that goes on, as the start of its run', async () => {
    const logdir = new MemoryLogdir({ 'a/tfevents.1': scalarLog([0]), 'a/tfevents.2': scalarLog([1]) });
    const engine = await loaded(logdir);
    logdir.files.delete('a/tfevents.1');
    logdir.append('a/tfevents.3', scalarLog([2]));
    await engine.logdirs[0].sync('poll');
    expect(stepsOf(engine)).toEqual({ a: [0, 1, 2] });
  });
});

it('adds no point twice when a sync program writes under a temporary name, and then renames', async () => {
  const { logdir, engine, poll } = await following();
  logdir.files.set('gpu_0/.tfevents.Ab12Cd', scalarLog(span(0, 13)));
  await poll();
  expect(stepsOf(engine)).toEqual({ gpu_0: span(0, 13) });
  logdir.files.delete('gpu_0/.tfevents.Ab12Cd');
  logdir.files.set(PATH, scalarLog(span(0, 15)));
  await poll();
  expect(stepsOf(engine)).toEqual({ gpu_0: span(0, 15) });
});

it('finds new ranks, tags and points, and charts show them', async () => {
  const { logdir, engine, poll } = await following();
  const { data, lineStatistics } = chartsIn(engine);
  const lastOf = () => lineStatistics(data(), [0, 99])[0].last;
  expect(lastOf()).toBe(9);
  logdir.append(PATH, scalarLog([10]));
  await poll();
  expect(lastOf()).toBe(10);
  logdir.append('gpu_1/tfevents', scalarLog([0], { lr: () => 1 }));
  await poll();
  expect(engine.dataset.catalog).toMatchObject({
    groups: [{ members: [{ rank: 0 }, { rank: 1 }] }],
    tags: [{ name: 'loss' }, { name: 'lr' }],
  });
});

it('gives later tensors the kind of their tag’s first, across polls and files', async () => {
  const record = (step, plugin) => summaryRecord(step, step, [tensorValue('loss', plugin, floatTensor(1))]);
  const { logdir, engine, poll } = await following(record(0, 'scalars'));
  logdir.append(PATH, record(1));
  logdir.append(`${PATH}.2`, record(2));
  logdir.append('other/tfevents', record(3));
  await poll();
  expect(stepsOf(engine)).toEqual({ gpu_0: [0, 1, 2], other: [] });
  expect(engine.fileRows()[2].present).toMatchObject([{ what: 'tensors of no known kind' }]);
});

it('does not pile up a chunk for every poll', async () => {
  const { logdir, engine, poll } = await following();
  for (const step of span(10, 300)) {
    logdir.append(PATH, scalarLog([step]));
    await poll();
  }
  expect(stepsOf(engine)).toEqual({ gpu_0: span(0, 300) });
  expect(engine.files[0].contents.columnsOf('loss').length).toBeLessThan(20);
});
