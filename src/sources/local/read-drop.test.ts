import { expect, it } from 'vitest';
import { droppedSource } from './dropped';
import { fromDataTransfer } from './read-drop';

/** A dropped folder with a log in each of `runs`. A run with an entry in `errors` can no longer be listed. */
function droppedFolder(runs: string[], errors: Map<string, string>) {
  const folder = (name, children) => ({
    name,
    isDirectory: true,
    createReader() {
      const unread = [...children];
      const readEntries = (give, fail) =>
        errors.has(name) ? fail(new DOMException('', errors.get(name))) : give(unread.splice(0));
      return { readEntries };
    },
  });
  const log = { name: 'tfevents', file: (give) => give(new File([], 'tfevents')) };
  const root = folder(
    'logs',
    runs.map((run) => folder(run, [log])),
  );
  return fromDataTransfer({ items: [{ webkitGetAsEntry: () => root, getAsFile: () => null }] }).folders[0];
}

const pathsOf = (files) => files.map(({ path }) => path);

it('hands over each file as it is found', async () => {
  const found = [];
  await droppedFolder(['a', 'b'], new Map()).list((files) => found.push(pathsOf(files)));
  expect(found).toEqual([['a/tfevents'], ['b/tfevents']]);
});

it('leaves out a folder that was deleted, but not one that cannot be read for now', async () => {
  const errors = new Map();
  const drop = droppedFolder(['deleted', 'locked', 'sound'], errors);
  await drop.list();
  errors.set('deleted', 'NotFoundError').set('locked', 'NotReadableError');
  expect(pathsOf(await drop.list())).toEqual(['locked/tfevents', 'sound/tfevents']);
});

it('reports a folder that it has never been able to read', async () => {
  const drop = droppedFolder(['gpu_0', 'gpu_1'], new Map([['gpu_1', 'NotReadableError']]));
  const { failures } = await droppedSource(drop).list(new AbortController().signal);
  expect(failures).toMatchObject([{ path: 'gpu_1', failure: { kind: 'unreadable' } }]);
});
