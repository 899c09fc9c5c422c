import { type PackedScalars, type ScalarColumns, unpackColumns } from '../format/columns/batch';
import { isStored, type StoredPiece } from '../segments/pieces';
import { joinArrays } from './columns';

/** What a chunk costs in memory beside its points, roughly. */
export const CHUNK_BYTES = 100;
const SMALL_CHUNK_POINTS = 2048;
const MAX_SMALL_CHUNKS = 16;

/** Memory that several chunks share, and that is free only once the last of them lets go. */
export interface SharedMemory {
  bytes: number;
  users: number;
}

/**
 * A stretch of one series in memory. Most are never drawn, so `data` is the batch's pack until `columnsIn` is called.
 */
export interface Chunk {
  byteOffset: number;
  count: number;
  data: ScalarColumns | PackedScalars;
  /** Its place in the pack. */
  index: number;
  memory: SharedMemory;
}

export function columnsIn(chunk: Chunk): ScalarColumns {
  if ('table' in chunk.data) chunk.data = unpackColumns(chunk.data, chunk.index);
  return chunk.data;
}

/** Returns the bytes that dropping the chunks frees. */
export function release(chunks: readonly Chunk[]): number {
  return chunks.reduce((freed, { memory }) => freed + CHUNK_BYTES + (--memory.users === 0 ? memory.bytes : 0), 0);
}

/** Joins the small chunks at the end of each series, once there are many. Returns the change in bytes held. */
export function joinSmallChunks(series: Iterable<(Chunk | StoredPiece)[]>): number {
  const memory: SharedMemory = { bytes: 0, users: 0 };
  let freed = 0;
  let step: Float64Array = new Float64Array(0);
  for (const chunks of series) {
    const firstSmall = chunks.findLastIndex((chunk) => isStored(chunk) || chunk.count >= SMALL_CHUNK_POINTS) + 1;
    if (chunks.length - firstSmall < MAX_SMALL_CHUNKS) continue;
    const small = chunks.splice(firstSmall) as Chunk[];
    const pieces = small.map(columnsIn);
    const ownStep = joinArrays(pieces.map((piece) => piece.step));
    const wallTime = joinArrays(pieces.map((piece) => piece.wallTime));
    const value = joinArrays(pieces.map((piece) => piece.value));
    // Tags that are logged together share one step column, as they do in a batch.
    if (ownStep.length !== step.length || ownStep.some((each, at) => each !== step[at])) step = ownStep;
    memory.bytes += wallTime.byteLength + value.byteLength + (step === ownStep ? step.byteLength : 0);
    memory.users++;
    freed += release(small);
    const data = { step, wallTime, value };
    chunks.push({ byteOffset: small[0].byteOffset, count: step.length, data, index: 0, memory });
  }
  return memory.bytes + memory.users * CHUNK_BYTES - freed;
}

/** The only finite value of the entries and `sole`: NaN if there is none, and undefined if there are several. */
export function soleValueIn(entries: readonly (Chunk | StoredPiece)[], sole = NaN): number | undefined {
  for (const entry of entries) {
    for (const value of isStored(entry) ? [entry.min, entry.max] : columnsIn(entry).value) {
      if (value === sole || !Number.isFinite(value)) continue;
      if (!Number.isNaN(sole)) return undefined;
      sole = value;
    }
  }
  return sole;
}
