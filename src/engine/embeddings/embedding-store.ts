import { type Rows, sphereized, type Work } from '../../analysis/embeddings/vectors';
import { type EmbeddingMetadata, NO_METADATA } from '../../format/decode/embedding-metadata';
import type { EmbeddingTensor } from '../../format/decode/embedding-tensor';
import { messageOf } from '../../format/error-message';
import { LIMITS } from '../../format/limits';
import { spareTurn } from '../query-priority';
import { type Asker, SharedWork } from '../shared-work';
import { inSlices, type Sliced } from '../slices';
import type { EmbeddingFiles } from './embedding-files';

/** What an array's own object takes, or a string's. */
export const OVERHEAD_BYTES = 100;

/** Runs a calculation between other queries. */
export function calculate<Result>(doing: string, work: Work<Result>, { signal, report }: Asker): Promise<Result> {
  function* reporting(): Sliced<Result> {
    for (let next = work.next(); ; next = work.next()) {
      if (next.done) return next.value;
      yield report({ doing, share: next.value });
    }
  }
  return inSlices(reporting(), signal, spareTurn);
}

const bytesOfRows = (rows: Rows): number => rows.length * (OVERHEAD_BYTES + (rows[0]?.byteLength ?? 0));

/** What has been read of embeddings. */
export class EmbeddingStore {
  /** Apart from the tensors, of which a few would push all of it out. */
  readonly derived = new SharedWork(LIMITS.embeddingDerivedBytes);
  private readonly tensors = new SharedWork(LIMITS.embeddingTensorsBytes);

  tensor(files: EmbeddingFiles, isSphereized: boolean, asker: Asker): Promise<EmbeddingTensor> {
    const bytesOf = ({ rows }: EmbeddingTensor): number => bytesOfRows(rows);
    return this.tensors.get([files.stamp, isSphereized], asker, bytesOf, async (asker) => {
      if (!isSphereized) return files.tensor(asker);
      const raw = await this.tensor(files, false, asker);
      return raw.rows.length === 0
        ? raw
        : { ...raw, rows: await calculate('Sphereizing', sphereized(raw.rows), asker) };
    });
  }

  /** Points can be drawn without it, so what keeps it from being read is among its problems. */
  metadata(files: EmbeddingFiles, asker: Asker): Promise<EmbeddingMetadata> {
    const bytesOf = ({ lines }: EmbeddingMetadata): number =>
      lines.reduce((sum, line) => sum + OVERHEAD_BYTES + line.length, 0);
    return this.derived
      .get(['metadata', files.stamp], asker, bytesOf, async (asker) =>
        files.metadata((await this.tensor(files, false, asker)).points, asker.signal),
      )
      .catch((error: unknown) => {
        asker.signal.throwIfAborted();
        return { ...NO_METADATA, problems: [messageOf(error)] };
      });
  }
}
