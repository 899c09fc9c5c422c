import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync, zipSync } from 'fflate';
import { afterAll, describe, expect, it } from 'vitest';
import { foundInManifest, manifestOf } from '../hosts/manifest';
import { findInStore } from '../hosts/store';
import { Crawl } from '../hosts/crawl';
import { Lister } from '../listing';
import { diskSource } from '../local/disk';
import { droppedSource } from '../local/dropped';
import { openNodeBytes } from '../local/open-node-bytes';
import { packSnapshot } from '../local/pack-snapshot';
import { MARKER, readSnapshot } from '../local/snapshot';
import { readRange } from '../open-bytes';
import type { Listing, Location } from '../source';
import { below, type Files, NEVER, removeTempFolders, snapshotBlocks, tempFolder } from '../testing/logdirs';
import { artifactsWhere } from './artifact';

const configOf = (...paths: string[]): Buffer =>
  Buffer.from(paths.map((given) => `embeddings { tensor_name: "x" tensor_path: "${given}" }`).join('\n'));
const TRACE = Buffer.from('{"traceEvents": []}');
const FILES: Files = {
  'a/00000/x%2fy/tensors.tsv': Buffer.from('1\t2'),
  'a/labels.tsv': Buffer.from('cat'),
  'a/unnamed.tsv': Buffer.from('private'),
  'a/projector_config.pbtxt': configOf('00000/x%2fy/tensors.tsv', '/home/someone/logs/labels.tsv'),
  'b/host_1.2.pt.trace.json.gz': Buffer.from(gzipSync(TRACE)),
  'b/metrics_rank0.json': Buffer.from('{"loss": 1}'),
  'b/plugins/profile/today/host.trace.json.gz': Buffer.alloc(1200),
  'b/rank0_trace.json': TRACE,
};
const ROLES = {
  'a/00000/x%2fy/tensors.tsv': 'projected',
  'a/labels.tsv': 'projected',
  'a/projector_config.pbtxt': 'projector',
  'b/host_1.2.pt.trace.json.gz': 'trace',
  'b/plugins/profile/today/host.trace.json.gz': 'undrawn',
  'b/rank0_trace.json': 'trace',
};

const listDisk = (files: Files): Promise<Listing> => diskSource(tempFolder(files)).list(NEVER);
const listDrop = (files: Files, areLoose = false): Promise<Listing> => {
  const dropped = Object.entries(files).map(([name, bytes]) => ({
    path: name,
    file: new File([new Uint8Array(bytes)], name),
  }));
  return droppedSource({ name: 'job', areLoose, list: async () => dropped }).list(NEVER);
};
const locate = (name: string): Location => ({ kind: 'blob', blob: new Blob([new Uint8Array(FILES[name])]) });
const rolesIn = ({ artifacts = [] }: Pick<Listing, 'artifacts'>): object =>
  Object.fromEntries(artifacts.map(({ path, role }) => [path, role]));

afterAll(removeTempFolders);

it.each<[string, () => Promise<Listing>]>([
  ['the disk', () => listDisk(FILES)],
  ['a drop', () => listDrop(FILES)],
  ['an archive', () => listDrop({ 'job.zip': Buffer.from(zipSync(below('job', FILES))) }, true)],
  [
    'a manifest',
    async () => new Lister(openNodeBytes).list(foundInManifest(manifestOf(await listDisk(FILES), {}), locate), NEVER),
  ],
  [
    'a bucket',
    async () => {
      const list = async (_: string, __: Crawl, take: (object: { key: string; size: number }) => void): Promise<void> =>
        Object.entries(FILES).forEach(([key, { length }]) => take({ key, size: length }));
      const found = await findInStore({ show: String, locate: locate as never, list }, '', new Crawl(NEVER));
      return new Lister(openNodeBytes).list(found, NEVER);
    },
  ],
])('%s gives the traces, and a config with only the files that it names', async (_, list) => {
  const listing = await list();
  expect(rolesIn(listing)).toEqual(ROLES);
  for (const { path, location, role, size, sizeHint } of listing.artifacts ?? []) {
    expect(size ?? sizeHint).toBe(FILES[path].length);
    if (role !== 'undrawn')
      expect(Buffer.from(await readRange(openNodeBytes, location, { start: 0 }, NEVER))).toEqual(FILES[path]);
  }
});

it('takes a loose trace by its content, and a loose tensor by its name', async () => {
  const files = {
    'out.gz': Buffer.from(gzipSync(TRACE)),
    'projector_config.pbtxt': configOf('0/x/t.tsv'),
    't.tsv': TRACE.subarray(3),
  };
  expect(rolesIn(await listDrop(files, true))).toEqual({
    'out.gz': 'trace',
    'projector_config.pbtxt': 'projector',
    't.tsv': 'projected',
  });
});

it('a snapshot holds what is drawn, and a filter keeps a config with its files', async () => {
  const { artifacts } = await listDisk(FILES);
  const { chunks } = await packSnapshot(MARKER, [{ name: 'job', files: [], artifacts }], '', openNodeBytes, NEVER);
  const snapshot = await readSnapshot(snapshotBlocks(Buffer.concat(chunks).toString()));
  expect(snapshot?.logdirs[0].files.map((file) => file.path).sort()).toEqual(
    Object.keys(ROLES).filter((name) => !name.includes('plugins')),
  );
  expect(artifactsWhere(artifacts, (name) => name.endsWith('.pbtxt'))).toHaveLength(3);
});

describe('a path in a config', () => {
  it('never leads out of the logdir, to a hidden file or to a checkpoint', async () => {
    const root = tempFolder({
      'secret.tsv': TRACE,
      'logs/.env': TRACE,
      'logs/model.pt': TRACE,
      'logs/shared.tsv': TRACE,
    });
    const run = path.join(root, 'logs/run');
    mkdirSync(run);
    symlinkSync(path.join(root, 'secret.tsv'), path.join(run, 'link.tsv'));
    const given = ['../../secret.tsv', `${root}/secret.tsv`, 'link.tsv', '../.env', '../model.pt', '../shared.tsv'];
    writeFileSync(path.join(run, 'projector_config.pbtxt'), configOf(...given));
    const { artifacts = [] } = await diskSource(path.join(root, 'logs')).list(NEVER);
    expect(rolesIn({ artifacts })).toEqual({ 'run/projector_config.pbtxt': 'projector', 'shared.tsv': 'projected' });
    expect(artifacts[0].embeddings?.[0].tensor?.problem).toContain('lies outside the logdir');

    rmSync(path.join(root, 'logs/shared.tsv'));
    symlinkSync(path.join(root, 'secret.tsv'), path.join(root, 'logs/shared.tsv'));
    await expect(openNodeBytes(artifacts[1].location, { start: 0 }, NEVER)).rejects.toThrow('does not exist');
  });

  it('does not take one file for those of two steps', async () => {
    const listing = await listDisk({ 'projector_config.pbtxt': configOf('0/t.tsv', '1/t.tsv'), 't.tsv': TRACE });
    expect(rolesIn(listing)).toEqual({ 'projector_config.pbtxt': 'projector' });
  });

  it('is followed once its file has been written', async () => {
    const root = tempFolder({ 'projector_config.pbtxt': configOf('t.tsv') });
    const source = diskSource(root);
    expect((await source.list(NEVER)).artifacts?.[0].embeddings?.[0].tensor?.problem).toContain('is not in the logdir');
    writeFileSync(path.join(root, 't.tsv'), '1');
    expect((await source.list(NEVER)).artifacts?.[0].embeddings?.[0].tensor).toEqual({ path: 't.tsv' });
  });
});
