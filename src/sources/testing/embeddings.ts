import { bytesOf } from '../../format/bytes';
import { encodePng } from '../../format/encode/png';

export const CLASSES = ['red', 'green', 'blue'];
const CELL = 4;

/** Point `i` is in cluster `i % 3`, which lies along an axis of its own, from `firstAxis` on. */
export function clusters(points: number, dimensions: number, { firstAxis = 0, noise = 0.3 } = {}): number[][] {
  let state = 1 + firstAxis;
  const random = (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647 - 0.5;
  return Array.from({ length: points }, (_, point) =>
    Array.from({ length: dimensions }, (_, axis) => noise * random() + Number(axis === firstAxis + (point % 3))),
  );
}

export const metadataOf = (points: number): string =>
  `name\tkind\tscore\n${Array.from({ length: points }, (_, at) => `${CLASSES[at % 3]}-${at}\t${CLASSES[at % 3]}\t${at / 4}\n`).join('')}`;

/** Each point's picture is plain red, green or blue, as its class is. */
function spriteOf(points: number): Uint8Array {
  const columns = Math.ceil(Math.sqrt(points));
  const side = CELL * columns;
  const pixels = new Uint8Array(3 * side * side).map((_, at) => {
    const [x, y] = [Math.floor(at / 3) % side, Math.floor(at / 3 / side)];
    return 255 * Number((Math.floor(y / CELL) * columns + Math.floor(x / CELL)) % 3 === at % 3);
  });
  return encodePng(side, side, pixels);
}

export interface WrittenEmbedding {
  tag: string;
  step: number;
  rows: number[][];
  metadata?: string;
  hasSprite?: boolean;
}

/** A run's files, by path, as PyTorch's `add_embedding` lays them out. */
export function embeddingFiles(embeddings: WrittenEmbedding[]): Record<string, Uint8Array> {
  const files: Record<string, Uint8Array> = {};
  const entries = embeddings.map(({ tag, step, rows, metadata, hasSprite }) => {
    const padded = String(step).padStart(5, '0');
    const named = (field: string, name: string, bytes: Uint8Array): string => {
      files[`${padded}/${tag}/${name}`] = bytes;
      return `${field}: "${padded}/${tag}/${name}"`;
    };
    const fields = [
      named('tensor_path', 'tensors.tsv', bytesOf(rows.map((row) => `${row.join('\t')}\n`).join(''))),
      metadata && named('metadata_path', 'metadata.tsv', bytesOf(metadata)),
      hasSprite &&
        `sprite { ${named('image_path', 'sprite.png', spriteOf(rows.length))} single_image_dim: [${CELL}, ${CELL}] }`,
    ];
    return `embeddings { tensor_name: "${tag}:${padded}" ${fields.filter(Boolean).join(' ')} }\n`;
  });
  return { ...files, 'projector_config.pbtxt': bytesOf(entries.join('')) };
}
