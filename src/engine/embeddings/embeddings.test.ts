import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { fitted } from '../../analysis/embeddings/layouts';
import { pcaOf } from '../../analysis/embeddings/pca';
import { umapOf } from '../../analysis/embeddings/umap';
import { finished } from '../../analysis/testing/finished';
import { bytesOf } from '../../format/bytes';
import type { EmbeddingRef, Eventually, Projection } from '../../protocol/embeddings';
import { droppedSource } from '../../sources/local/dropped';
import { openBytes } from '../../sources/open-bytes';
import { clusters, embeddingFiles, metadataOf } from '../../sources/testing/embeddings';
import { below, eventBytes, EVENTS, NEVER, readFolder } from '../../sources/testing/logdirs';
import { inThreadParser, ParserPool } from '../ingest/parser-pool';
import { inspect } from '../inspect';
import { memoryService, TestClient } from '../testing/memory-service';
import { likeliestColumn } from './embedding-labels';

const PCA: Projection = { method: 'pca', axes: 2, isSphereized: false, metric: 'cosine', neighbours: 10 };

async function opened(files: Record<string, Uint8Array>) {
  const service = memoryService({}, { openBytes, pool: new ParserPool([inThreadParser(openBytes)]) });
  const dropped = Object.entries(files).map(([path, bytes]) => ({
    path,
    file: new File([new Uint8Array(bytes)], path),
  }));
  service.mounts.add('logs', { source: () => droppedSource({ name: 'logs', list: async () => dropped }), options: {} });
  const client = await new TestClient(service).settle();
  async function result<Result>(ask: () => Promise<Eventually<Result>>): Promise<Result> {
    const reply = await ask();
    return 'result' in reply ? reply.result : result(ask);
  }
  const layout = (of: EmbeddingRef, change: Partial<Projection> = {}, anchor = of) =>
    result(() => client.ask('embeddingLayout', { of, anchor, projection: { ...PCA, ...change } }));
  return { service, client, result, layout, inspected: async () => (await inspect(service.engine)).embeddings };
}

const at = (step: number, tag = 'e', run = '0:'): EmbeddingRef => ({ tag, run, frame: { step, nth: 0 } });

/** The middle of each of the three clusters. */
function centers(positions: ArrayLike<number>): number[][] {
  const sums = [0, 1, 2].map(() => [0, 0, 0]);
  for (let i = 0; i < positions.length; i++)
    sums[Math.floor(i / 3) % 3][i % 3] += (9 * positions[i]) / positions.length;
  return sums;
}
const apart = (a: ArrayLike<number>, b: ArrayLike<number>): number => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

it('gives each embedding to the run in whose folder it lies, and makes a run of a folder without a log', async () => {
  const files = embeddingFiles([0, 100].map((step) => ({ tag: 'e', step, rows: clusters(6, 4) })));
  const { service, client, inspected } = await opened({
    ...below('a/plugins/org_tensorflow_tensorboard_projector', files),
    ...below('b', files),
    [`a/${EVENTS}`]: eventBytes(3),
    [`c/${EVENTS}`]: eventBytes(3),
  });
  const { runs = [], tags = [], runSets = [] } = client.catalog;
  expect(runs.map(({ name }) => name)).toEqual(['a', 'b', 'c']);
  expect(tags.filter(({ kind }) => kind === 'embedding').map(({ name, runSet }) => [name, runSets[runSet]])).toEqual([
    ['e', [0, 1]],
  ]);
  expect(await client.ask('frames', { kind: 'embedding', tag: 'e', runs: ['0:b'], around: [] })).toMatchObject([
    { step: 0 },
    { step: 100 },
  ]);
  expect((await inspected()).slice(1, 3)).toEqual([
    { dir: 'a', name: 'e:00100', points: 6, dimensions: 4 },
    { dir: 'b', name: 'e:00000', points: 6, dimensions: 4 },
  ]);
  expect(client.findings).toEqual([]);

  const request = { scope: client.scope, args: { runs: ['0:a'], places: [0], view: '' } };
  const snapshot = await text(await service.download('snapshot', request, NEVER));
  expect(['"a/plugins/', '"b/projector'].map((start) => snapshot.includes(start))).toEqual([true, false]);
});

it.each(['pca', 'umap'] as const)(
  'keeps %s steady from step to step, with the same points or only the same classes',
  async (method) => {
    const steps = [90, 60, 90].map((points, step) => {
      const rows = clusters(points, 12, { firstAxis: 4 * step });
      return { tag: 'e', step, rows, metadata: metadataOf(points) };
    });
    const { layout } = await opened(embeddingFiles(steps));
    const last = centers((await layout(at(2), { method })).positions);
    for (const step of [0, 1]) {
      const own = centers((await layout(at(step), { method }, at(2))).positions);
      own.forEach((center, kind) => {
        const distances = last.map((other) => apart(center, other));
        expect(distances.indexOf(Math.min(...distances))).toBe(kind);
      });
    }
  },
);

it('puts the points that UMAP does not lay out in their own clusters', () => {
  const rows = clusters(600, 8).map((row) => Float32Array.from(row));
  const start = fitted(finished(pcaOf(rows)).positions, 3);
  const layout = finished(umapOf(rows, start, { axes: 3, metric: 'cosine', neighbours: 10, sampleSize: 90 }));
  const nearest = rows.map((_, row) => {
    const distances = centers(layout).map((center) => apart(center, layout.subarray(3 * row)));
    return distances.indexOf(Math.min(...distances));
  });
  expect(nearest).toEqual(rows.map((_, row) => row % 3));
});

it('colours by the classes, names by the names, and finds a whole cell first', async () => {
  const { client, result } = await opened(
    embeddingFiles([{ tag: 'e', step: 0, rows: clusters(30, 4), metadata: metadataOf(30) }]),
  );
  const labels = (column?: string) =>
    result(() => client.ask('embeddingLabels', { of: [at(0)], anchor: at(0), column }));
  const { column, legend, each } = await labels();
  expect([column, each[0].names[1], [...each[0].codes.subarray(0, 3)]]).toEqual(['kind', 'green-1', [2, 1, 0]]);
  expect(legend).toMatchObject({ classes: ['blue', 'green', 'red'].map((name) => ({ name, count: 10 })) });
  expect((await labels('score')).legend).toEqual({ kind: 'numbers', low: 0, high: 7.25, missing: 0 });
  const search = async (search: string) => [
    ...(await result(() => client.ask('embeddingSearch', { of: at(0), search }))),
  ];
  expect([await search('BLUE-2'), await search('#7'), (await search('7'))[0]]).toEqual([[2, 20, 23, 26, 29], [7], 28]);
});

it('counts the points of a run that lacks the colours’ column', async () => {
  const rows = clusters(9, 4);
  const { client, result } = await opened({
    ...below('a', embeddingFiles([{ tag: 'e', step: 0, rows, metadata: metadataOf(9) }])),
    ...below('b', embeddingFiles([{ tag: 'e', step: 0, rows, metadata: metadataOf(9).replace('kind', 'sort') }])),
  });
  const of = [at(0, 'e', '0:a'), at(0, 'e', '0:b')];
  const { column, legend } = await result(() => client.ask('embeddingLabels', { of, anchor: of[0] }));
  expect([column, legend.missing]).toEqual(['kind', 9]);
});

it('says what is wrong with each file, and draws what is sound', async () => {
  const rows = clusters(9, 4).with(1, [NaN, 0, 0, 0]);
  const files = embeddingFiles([{ tag: 'e', step: 0, rows, metadata: 'a\nb\n' }]);
  const more = `model_checkpoint_path: "model.ckpt" embeddings { tensor_name: "words/W:0" }
    embeddings { tensor_name: "far" tensor_path: "../far.tsv" }`;
  const config = Buffer.concat([files['projector_config.pbtxt'], bytesOf(more)]);
  const { client, result, layout, inspected } = await opened({ ...files, 'projector_config.pbtxt': config });
  const { positions, problems } = await layout(at(0));
  expect(problems).toEqual(['00000/e/tensors.tsv: 1 of its points is left out for holding NaN or infinity.']);
  expect([0, 3, 6].map((first) => Number.isNaN(positions[first]))).toEqual([false, true, false]);
  const { each } = await result(() => client.ask('embeddingLabels', { of: [at(0)], anchor: at(0) }));
  expect(each[0].problems[0]).toMatch(/^00000\/e\/metadata.tsv: It has 2 labels for 9 points/);
  const { neighbours } = await result(() =>
    client.ask('embeddingPoint', { of: at(0), point: 2, nearest: { ...PCA, count: 2 } }),
  );
  expect(neighbours.map(({ index }) => index).sort()).toEqual([5, 8]);
  await expect(layout(at(0, 'words/W:0'))).rejects.toThrow(/checkpoint, which is not read.*"model.ckpt", "words\/W"/);
  await expect(layout(at(0, 'far'))).rejects.toThrow('outside the logdir');
  expect((await inspected()).map(({ points }) => points)).toEqual([9, null, null]);
});

const CASES = path.resolve(process.env.RANKBOARD_CORPUS ?? '', '../cases/kinds');

it.runIf(existsSync(CASES)).each(['embedding-bytes', 'embedding-clusters'])('agrees with NumPy on %s', async (name) => {
  const { embeddings } = JSON.parse(readFileSync(path.join(CASES, `${name}.answers.json`), 'utf8'));
  const { client, result, layout, inspected } = await opened(readFolder(path.join(CASES, name)));
  expect(embeddings).toMatchObject(await inspected());
  const near = (value: number) => expect.closeTo(value, 5);
  for (const answer of embeddings) {
    const [tag, step = 0] = answer.name.split(':');
    const of = at(Number(step), tag);
    for (const isSphereized of [false, true]) {
      const { explainedVariance, neighbours } = isSphereized ? answer.sphereized : answer;
      expect((await layout(of, { axes: 3, isSphereized })).explained).toEqual(explainedVariance.map(near));
      for (const { point, nearest } of neighbours) {
        const asked = { of, point, nearest: { metric: 'cosine', isSphereized, count: 5 } } as const;
        const found = (await result(() => client.ask('embeddingPoint', asked))).neighbours;
        expect(nearest).toEqual(found.map(({ index, distance }) => ({ index, distance: near(distance) })));
      }
    }
  }
});

it('does not colour by a column that is the same for all points', () => {
  const lines = ['a', 'b', 'a', 'b'].map((species) => `val\t${species}`);
  expect(likeliestColumn({ columns: ['split', 'species'], lines, problems: [] })).toBe('species');
});
