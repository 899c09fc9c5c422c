import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, it } from 'vitest';
import { nodeSource } from '../node-source';
import {
  below,
  eventBytes,
  EVENTS,
  failureFrom,
  NEVER,
  readSource,
  removeTempFolders,
  tempFolder,
} from '../testing/logdirs';

const ONE = { [EVENTS]: eventBytes(3) };

afterAll(removeTempFolders);

it('follows links to runs, but none that loops, climbs or repeats', async () => {
  const root = tempFolder({ ...below('logs/run', ONE), ...below('scratch', ONE), ...below('neighbour', ONE) });
  const links = { far: '../scratch', latest: 'run', self: '.', 'run/up': '../..', broken: 'nowhere', knot: 'knot' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(root, 'logs', name));
  expect(await readSource(nodeSource(path.join(root, 'logs')))).toEqual({ ...below('far', ONE), ...below('run', ONE) });
});

it('opens one file by its content, and a file URL', async () => {
  const root = tempFolder({ 'run 1.bin': eventBytes(3) });
  expect(await readSource(nodeSource(pathToFileURL(path.join(root, 'run 1.bin')).href))).toEqual({
    'run 1.bin': eventBytes(3),
  });
});

it('lists an empty folder as empty, and names a missing one', async () => {
  const root = tempFolder();
  expect(await readSource(nodeSource(root))).toEqual({});
  const missing = path.join(root, 'missing');
  expect(await failureFrom(() => readSource(nodeSource(missing)))).toMatchObject({
    cause: `${missing} does not exist.`,
  });
});

it('reports what lies too deep, and keeps the rest', async () => {
  const at = (depth: number) => below(Array(depth).fill('d').join('/'), ONE);
  const { files, failures } = await nodeSource(tempFolder({ ...at(32), ...at(33) })).list(NEVER);
  expect(files.map((file) => file.path)).toEqual(Object.keys(at(32)));
  expect(failures).toMatchObject([{ failure: { kind: 'limit' } }]);
});
