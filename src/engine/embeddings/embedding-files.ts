import { formatBytes, textOf } from '../../format/bytes';
import { type EmbeddingMetadata, NO_METADATA, parseMetadata } from '../../format/decode/embedding-metadata';
import { BadTensor, type EmbeddingTensor, TensorReader } from '../../format/decode/embedding-tensor';
import { messageOf } from '../../format/error-message';
import { LIMITS } from '../../format/limits';
import type { Projector } from '../../model/run';
import { idAt } from '../../model/run-id';
import type { Sprite } from '../../protocol/embeddings';
import { readRange } from '../../sources/open-bytes';
import { type Embedding, type NamedFile, type OpenBytes, sizeOf, stampOf } from '../../sources/source';
import { type OpenArtifact, openerOf } from '../artifact-bytes';
import type { Dataset } from '../dataset';
import { spareTurn } from '../query-priority';
import type { Asker } from '../shared-work';

/** Parsing this much takes a few milliseconds, after which other queries get a turn. */
const PIECE_BYTES = 2 ** 19;

/** The files of one entry of a projector's config. Each method throws sentences that name the file. */
export class EmbeddingFiles {
  /** Names the files as they are now. */
  readonly stamp: string;

  constructor(
    private readonly dataset: Dataset,
    private readonly open: OpenBytes,
    private readonly projector: Projector,
    private readonly entry: Embedding,
  ) {
    const stamps = [entry.tensor, entry.metadata, entry.sprite].map((named) => {
      const file = this.fileOf(named);
      return file ? [file.logdir.id, file.artifact.path, stampOf(file.artifact)] : named;
    });
    this.stamp = JSON.stringify([entry.name, entry.shape, entry.spriteCell, projector.config.problem, stamps]);
  }

  /** Without `keepsRows` it only counts. */
  async tensor({ signal, report }: Asker, { keepsRows = true } = {}): Promise<EmbeddingTensor> {
    const { tensor: named, shape } = this.entry;
    if (!named) throw new Error(this.onCheckpoint());
    const file = this.fileOf(named);
    if (!file) throw new Error(named.problem);
    const { path, location } = file.artifact;
    const reader = new TensorReader(shape, keepsRows);
    try {
      const { chunks, size = sizeOf(file.artifact) } = await openerOf(file, this.open)(location, { start: 0 }, signal);
      let bytes = 0;
      for await (const chunk of chunks) {
        for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
          reader.push(chunk.subarray(at, at + PIECE_BYTES));
          await spareTurn();
          signal.throwIfAborted();
        }
        bytes += chunk.length;
        report({ doing: 'Reading', share: Math.min(1, bytes / (size || Infinity)) });
      }
      const tensor = reader.finish();
      const { config } = this.projector;
      const ofConfig = config.problem ? [`${config.path}: ${config.problem}`] : [];
      return { ...tensor, problems: [...tensor.problems.map((problem) => `${path}: ${problem}`), ...ofConfig] };
    } catch (error) {
      signal.throwIfAborted();
      const opening = error instanceof BadTensor ? `${path}:` : `${path} could not be read.`;
      throw new Error(`${opening} ${messageOf(error)}`, { cause: error });
    }
  }

  async metadata(points: number, signal: AbortSignal): Promise<EmbeddingMetadata> {
    const named = this.entry.metadata;
    if (!named) return NO_METADATA;
    const metadata = parseMetadata(textOf(await this.bytesOf(named, LIMITS.embeddingMetadataBytes, signal)), points);
    return { ...metadata, problems: metadata.problems.map((problem) => `${named.path}: ${problem}`) };
  }

  async sprite(signal: AbortSignal): Promise<Sprite | null> {
    const { sprite: named, spriteCell: cell } = this.entry;
    if (!named) return null;
    return { path: named.path ?? '', cell, bytes: await this.bytesOf(named, LIMITS.spriteBytes, signal) };
  }

  private fileOf(named: NamedFile | undefined): OpenArtifact | undefined {
    return named?.path === undefined ? undefined : this.dataset.artifacts.get(idAt(this.projector.place, named.path));
  }

  private async bytesOf(named: NamedFile, limit: number, signal: AbortSignal): Promise<Uint8Array> {
    const file = this.fileOf(named);
    if (!file) throw new Error(named.problem);
    const { path, location, size = 0 } = file.artifact;
    const tooLarge = new Error(
      `${path} is past the limit of ${formatBytes(limit)}, so it is not read. Make it smaller.`,
    );
    if (size > limit) throw tooLarge;
    const bytes = await readRange(openerOf(file, this.open), location, { start: 0, end: limit + 1 }, signal).catch(
      (error: unknown) => {
        signal.throwIfAborted();
        throw new Error(`${path} could not be read. ${messageOf(error)}`, { cause: error });
      },
    );
    if (bytes.length > limit) throw tooLarge;
    return bytes;
  }

  private onCheckpoint(): string {
    const { path, checkpoint } = this.projector.config;
    const variable = JSON.stringify(this.entry.name.replace(/:\d+$/, ''));
    const load = `tf.train.load_variable(${checkpoint ? JSON.stringify(checkpoint) : 'logdir'}, ${variable})`;
    return (
      `This tensor lives in a TensorFlow checkpoint, which is not read. Export it with ` +
      `numpy.savetxt("tensors.tsv", ${load}, delimiter="\\t"), put that file beside ${path}, ` +
      `and add tensor_path: "tensors.tsv" to its entry there. ` +
      `Keras 3 saves .h5 files instead: there, export the layer’s get_weights()[0].`
    );
  }
}
