import { nearestTo } from '../../analysis/embeddings/neighbours';
import { cellsIn, type EmbeddingMetadata } from '../../format/decode/embedding-metadata';
import type { EmbeddingLabels, EmbeddingRef, PointDetails } from '../../protocol/embeddings';
import { type ArgsOf, refuse, type ReplyOf } from '../../protocol/requests';
import type { OpenBytes } from '../../sources/source';
import type { Dataset } from '../dataset';
import { type Asker, eventually } from '../shared-work';
import { inSlices } from '../slices';
import { pinHistory } from '../storage/pin';
import type { EmbeddingFiles } from './embedding-files';
import { labelsOf, matchesIn } from './embedding-labels';
import { layoutOf } from './embedding-layout';
import { calculate, EmbeddingStore, OVERHEAD_BYTES } from './embedding-store';
import { findEmbedding } from './outlines';

type Name = `embedding${'Outlines' | 'Layout' | 'Labels' | 'Search' | 'Point' | 'Sprite'}`;
export type EmbeddingAnswers = {
  [Own in Name]: (args: ArgsOf<Own>, dataset: Dataset, signal: AbortSignal) => ReplyOf<Own> | Promise<ReplyOf<Own>>;
};

/** The engine's answers on embeddings, with what they keep between requests. */
export function embeddingAnswers(open: OpenBytes): EmbeddingAnswers {
  const store = new EmbeddingStore();
  const filesOf = (dataset: Dataset, ref: EmbeddingRef): EmbeddingFiles =>
    findEmbedding(dataset, open, ref)?.files ?? refuse('outdated', 'This embedding is no longer there.');

  async function labelsAfter(
    all: EmbeddingFiles[],
    column: string | undefined,
    asker: Asker,
  ): Promise<EmbeddingLabels> {
    const read: EmbeddingMetadata[] = [];
    for (const files of all) read.push(await store.metadata(files, asker));
    const [anchor, ...shown] = read;
    const bytesOf = ({ each }: EmbeddingLabels): number =>
      each.reduce((sum, { names }) => sum + OVERHEAD_BYTES * names.length, 0);
    // Metadata that could not be read may be there the next time.
    const key = ['labels', all.map(({ stamp }) => stamp), read.map(({ problems }) => problems), column];
    return store.derived.get(key, asker, bytesOf, async () => labelsOf(shown, anchor, column));
  }

  return {
    async embeddingOutlines({ runs, ...ref }, dataset, signal) {
      await inSlices(pinHistory(dataset.runsWith(runs)), signal);
      return runs.flatMap((run) => findEmbedding(dataset, open, { ...ref, run })?.outline ?? []);
    },

    embeddingLayout: ({ of, anchor, projection }, dataset, signal) =>
      eventually(signal, (asker) => layoutOf(store, filesOf(dataset, of), filesOf(dataset, anchor), projection, asker)),

    embeddingLabels: ({ of, anchor, column }, dataset, signal) => {
      const all = [anchor, ...of].map((ref) => filesOf(dataset, ref));
      return eventually(signal, (asker) => labelsAfter(all, column, asker));
    },

    embeddingSearch: ({ of, search }, dataset, signal) =>
      eventually(signal, async (asker) => matchesIn(await store.metadata(filesOf(dataset, of), asker), search)),

    embeddingPoint: ({ of, point, nearest }, dataset, signal) =>
      eventually(signal, async (asker) => {
        const files = filesOf(dataset, of);
        const { columns, lines } = await store.metadata(files, asker);
        const cells = cellsIn(lines[point]).flatMap((cell, at): PointDetails['cells'] =>
          cell && at < columns.length ? [[columns[at], cell]] : [],
        );
        if (!nearest) return { cells, neighbours: [] };
        const bytesOf = (): number => OVERHEAD_BYTES * nearest.count;
        const neighbours = await store.derived.get([files.stamp, point, nearest], asker, bytesOf, async (asker) => {
          const { rows, pointOfRow } = await store.tensor(files, nearest.isSphereized, asker);
          const row = pointOfRow.indexOf(point);
          const found =
            row < 0 ? [] : await calculate('Searching', nearestTo(rows, row, nearest.count, nearest.metric), asker);
          return found.map(({ index, distance }) => ({ index: pointOfRow[index], distance }));
        });
        return { cells, neighbours };
      }),

    embeddingSprite: (of, dataset, signal) => filesOf(dataset, of).sprite(signal),
  };
}
