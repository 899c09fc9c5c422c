import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { groupBy } from '../../src/model/multimap';
import { rankboard } from '../support/cli';
import { fixture } from '../support/corpus';

const FIELDS = {
  graphs: ['dir', 'source', 'nodes', 'edges'],
  meshes: ['dir', 'name', 'step', 'sample', 'vertices', 'faces'],
};

const inspected = async (dir: string) => JSON.parse((await rankboard(['inspect', dir, '--json'])).stdout);

/** The rows that a larger corpus has beside it, by logdir. A row without a `logdir` is of the folder named like its file. */
function answers(file: string, list: keyof typeof FIELDS) {
  const corpus = process.env.RANKBOARD_CORPUS ?? '';
  const stem = path.resolve(corpus, '../cases/kinds', file);
  if (!corpus || !existsSync(`${stem}.answers.json`)) return [];
  const all: Record<string, string>[] = JSON.parse(readFileSync(`${stem}.answers.json`, 'utf8'))[list];
  return [...groupBy(all, ({ logdir }) => (logdir ? path.resolve(corpus, logdir) : stem))].map(([dir, rows]) => ({
    dir,
    list,
    rows,
  }));
}

it('counts PyTorch’s graph and mesh', async () => {
  expect(await inspected(fixture('written/torch-every-kind'))).toMatchObject({
    graphs: [{ dir: '.', source: 'graph_def', nodes: 9, edges: 8 }],
    meshes: [{ dir: '.', name: 'shape', step: 0, sample: 0, vertices: 4, faces: 2 }],
  });
});

it.concurrent.each([
  ...['existing-graphs', 'torch-graph-resnet', 'torch-graph-transformer'].flatMap((file) => answers(file, 'graphs')),
  ...['existing-meshes', 'mesh-and-points'].flatMap((file) => answers(file, 'meshes')),
])('agrees with the known $list of $dir', async ({ dir, list, rows }) => {
  const linesOf = (all: Record<string, string>[]) =>
    all.map((row) => FIELDS[list].map((field) => row[field]).join()).sort();
  expect(linesOf((await inspected(dir))[list])).toEqual(linesOf(rows));
});
