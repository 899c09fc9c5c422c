import { formatCount } from '../../../analysis/format-number';
import { imageSizeOf } from '../../../format/decode/media-headers';
import { LIMITS } from '../../../format/limits';
import type { Sprite } from '../../../protocol/embeddings';
import { sharedRenderer } from '../../space/stage';

/** A picture for each point, row by row. */
export interface SpriteSheet {
  path: string;
  image: ImageBitmap;
  /** A cell's width and height, in the image's pixels. */
  cell: [number, number];
  columns: number;
  cells: number;
}

/** Decodes off the page's thread, to a size that fits a texture. Throws sentences that name the file. */
export async function sheetOf({ path, bytes, cell }: Sprite): Promise<SpriteSheet> {
  const [cellWidth, cellHeight = cellWidth] = cell;
  const size = imageSizeOf(bytes);
  if (!size) throw new Error(`${path} is not a PNG, JPEG or GIF image. Save it as one.`);
  const [columns, rows] = [Math.floor(size.width / cellWidth), Math.floor(size.height / cellHeight)];
  const described = `${path} has ${formatCount(size.width)} × ${formatCount(size.height)} pixels`;
  if (size.width * size.height > LIMITS.spriteSide ** 2)
    throw new Error(`${described}, past the limit of ${formatCount(LIMITS.spriteSide)} squared. Use smaller pictures.`);
  if (!(cellWidth >= 1 && cellHeight >= 1 && columns * rows >= 1))
    throw new Error(`${described}. Set its single_image_dim to the width and the height of one picture in it.`);
  const gl = sharedRenderer()?.gl;
  const maxSide: number = gl?.getParameter(gl.MAX_TEXTURE_SIZE) ?? Infinity;
  const scale = Math.min(1, maxSide / Math.max(size.width, size.height));
  const [resizeWidth, resizeHeight] = [size.width, size.height].map((side) => Math.max(1, Math.floor(side * scale)));
  const blob = new Blob([bytes as Uint8Array<ArrayBuffer>]);
  const image = await createImageBitmap(blob, { resizeWidth, resizeHeight, premultiplyAlpha: 'premultiply' }).catch(
    (cause: unknown) => {
      throw new Error(`${path} cannot be decoded. Write it again.`, { cause });
    },
  );
  const scaled: SpriteSheet['cell'] = [
    (cellWidth * image.width) / size.width,
    (cellHeight * image.height) / size.height,
  ];
  return { path, image, cell: scaled, columns, cells: columns * rows };
}
