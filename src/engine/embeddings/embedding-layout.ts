import { centersByLabel, fitted, turnedTowards } from '../../analysis/embeddings/layouts';
import { pcaOf } from '../../analysis/embeddings/pca';
import { MIN_UMAP_ROWS, umapOf } from '../../analysis/embeddings/umap';
import { LIMITS } from '../../format/limits';
import type { EmbeddingLayout, Projection } from '../../protocol/embeddings';
import type { Asker } from '../shared-work';
import type { EmbeddingFiles } from './embedding-files';
import { cellsOfColumn, likeliestColumn } from './embedding-labels';
import { calculate, type EmbeddingStore } from './embedding-store';

/** Where the anchor has each point, or failing that each point's class. */
interface Target {
  places: Float64Array;
  hasSamePoints: boolean;
}

/** An embedding's own projection, turned as a whole to lie like the anchor's. */
export function layoutOf(
  store: EmbeddingStore,
  files: EmbeddingFiles,
  anchor: EmbeddingFiles,
  projection: Projection,
  asker: Asker,
): Promise<EmbeddingLayout> {
  const { method, axes, isSphereized } = projection;
  const key = ['layout', files.stamp, anchor.stamp, method === 'pca' ? [axes, isSphereized] : projection];
  const bytesOf = ({ positions }: EmbeddingLayout): number => positions.byteLength;
  return store.derived.get(key, asker, bytesOf, async (asker) => {
    const { rows, pointOfRow, points, dimensions, problems } = await store.tensor(files, isSphereized, asker);
    if (rows.length === 0) throw new Error(problems.join(' '));
    const pca = await store.derived.get(
      ['pca', files.stamp, isSphereized],
      asker,
      () => 24 * rows.length,
      (asker) => calculate('PCA', pcaOf(rows), asker),
    );
    const target = anchor.stamp === files.stamp ? undefined : await targetOf(store, files, anchor, projection, asker);
    const places = new Float64Array(3 * rows.length).map(
      (_, at) => target?.places[3 * pointOfRow[Math.floor(at / 3)] + (at % 3)] ?? NaN,
    );
    const steadied = (layout: Float64Array): Float64Array => fitted(turnedTowards(layout, places, axes), axes);

    let layout = steadied(pca.positions);
    const isUmap = method === 'umap' && rows.length >= MIN_UMAP_ROWS;
    if (isUmap) {
      // Setting out from its class's place would draw a point to a cluster that the data may not have.
      const start = target?.hasSamePoints
        ? layout.map((own, at) => (Number.isNaN(places[at]) ? own : places[at]))
        : layout;
      layout = steadied(await calculate('UMAP', umapOf(rows, start, projection), asker));
    }
    const positions = new Float32Array(3 * (pointOfRow[rows.length - 1] + 1)).fill(NaN);
    pointOfRow.forEach((point, row) => positions.set(layout.subarray(3 * row, 3 * row + 3), 3 * point));
    const tooFew = method === 'umap' && !isUmap ? [`UMAP needs ${MIN_UMAP_ROWS} points, so this is PCA.`] : [];
    return {
      points,
      dimensions,
      positions,
      explained: isUmap ? undefined : pca.explained.slice(0, axes),
      sampled: isUmap && rows.length > LIMITS.umapPoints ? LIMITS.umapPoints : undefined,
      problems: [...problems, ...tooFew],
    };
  });
}

/** Undefined where the anchor cannot be drawn, or has nothing in common. */
async function targetOf(
  store: EmbeddingStore,
  files: EmbeddingFiles,
  anchor: EmbeddingFiles,
  projection: Projection,
  asker: Asker,
): Promise<Target | undefined> {
  const own = await store.metadata(files, asker);
  const { points } = await store.tensor(files, false, asker);
  const layout = await layoutOf(store, anchor, anchor, projection, asker).catch(() => asker.signal.throwIfAborted());
  if (!layout) return undefined;
  const [places, theirs] = [Float64Array.from(layout.positions), await store.metadata(anchor, asker)];
  // Other columns, such as a prediction, change from step to step.
  const [ownNames, theirNames] = [own, theirs].map((metadata) => cellsOfColumn(metadata, metadata.columns[0]));
  if (layout.points === points && ownNames.every((name, point) => name === theirNames[point]))
    return { places, hasSamePoints: true };
  const column = likeliestColumn(theirs) || theirs.columns[0];
  const centers = centersByLabel(places, cellsOfColumn(theirs, column), cellsOfColumn(own, column));
  return { places: centers, hasSamePoints: false };
}
