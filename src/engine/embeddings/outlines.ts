import { type EmbeddingFrame, framesWithHistory } from '../../model/embedding-history';
import { entriesOf, runFolderOf } from '../../model/embeddings';
import type { Run } from '../../model/run';
import { idAt } from '../../model/run-id';
import { messageOf } from '../../format/error-message';
import type { EmbeddingOutline, EmbeddingRef } from '../../protocol/embeddings';
import { nearestStanding } from '../../protocol/items';
import type { OpenBytes } from '../../sources/source';
import type { Dataset } from '../dataset';
import { EmbeddingFiles } from './embedding-files';

export interface FoundEmbedding {
  outline: EmbeddingOutline;
  files: EmbeddingFiles;
}

export function embeddingFramesIn({ artifacts }: Dataset, run: Run, tag: string): EmbeddingFrame[] {
  return framesWithHistory(run, tag, ({ projector, entry: { tensor } }) => {
    const file = artifacts.get(idAt(projector.place, tensor?.path ?? ''));
    return (file?.artifact.modifiedMs ?? NaN) / 1000;
  });
}

/** Undefined where the run lacks the tag. */
export function findEmbedding(dataset: Dataset, open: OpenBytes, ref: EmbeddingRef): FoundEmbedding | undefined {
  const frames = dataset.runsWith([ref.run]).flatMap((run) => embeddingFramesIn(dataset, run, ref.tag));
  if (frames.length === 0) return undefined;
  const { step, nth, hasStep, isReplaced, projector, entry } = frames[nearestStanding(frames, ref.frame)];
  const files = new EmbeddingFiles(dataset, open, projector, entry);
  const frame = { step, nth, ...(isReplaced && { isReplaced }) };
  return { files, outline: { tag: ref.tag, run: ref.run, frame, hasStep, stamp: files.stamp } };
}

export interface InspectedEmbedding {
  dir: string;
  name: string;
  /** Null where neither its file nor its entry tells. */
  points: number | null;
  dimensions: number | null;
  /** Why it cannot be drawn. */
  problem?: string;
}

/** Counts each tensor, and holds none. */
export async function inspectEmbeddings(dataset: Dataset, open: OpenBytes): Promise<InspectedEmbedding[]> {
  const rows: InspectedEmbedding[] = [];
  const asker = { signal: new AbortController().signal, report: () => {} };
  for (const projector of dataset.runs.flatMap(({ projectors = [] }) => projectors)) {
    for (const entry of entriesOf(projector.config)) {
      const size = await new EmbeddingFiles(dataset, open, projector, entry).tensor(asker, { keepsRows: false }).then(
        ({ points, dimensions }) => ({ points, dimensions }),
        (error: unknown) => {
          const [points = null, dimensions = null] = entry.shape;
          return { points, dimensions, problem: messageOf(error) };
        },
      );
      rows.push({ dir: runFolderOf(projector.config) || '.', name: entry.name, ...size });
    }
  }
  return rows;
}
