import { type ReactElement, useRef } from 'react';
import { formatCount } from '../../../analysis/format-number';
import type { FrameItem } from '../../../protocol/items';
import { showDialog } from '../../controls/overlays';
import { useSize } from '../../hooks/use-size';
import { ImageViewer } from './ImageViewer';
import { LoggedImage } from './LoggedImage';

const MIN_CELL = 28;
const MAX_SHOWN = 64;

/** The number of columns that shows the images largest. */
function columnsFor(count: number, width: number, height: number, aspect: number): number {
  const sizeWith = (columns: number): number =>
    Math.min(width / columns, (aspect * height) / Math.ceil(count / columns));
  return Array.from({ length: count }, (_, index) => index + 1).reduce(
    (best, next) => (sizeWith(next) > sizeWith(best) ? next : best),
    1,
  );
}

/** Every image that a run logged in one call. The viewer reaches those that do not fit. */
export function ImageBatch({ tag, item }: { tag: string; item: FrameItem<'image'> }): ReactElement {
  const box = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(box) ?? { width: 200, height: 200 };
  const { files } = item;
  const room = Math.max(2, Math.min(MAX_SHOWN, Math.floor(width / MIN_CELL) * Math.floor(height / MIN_CELL)));
  const shown = files.length > room ? files.slice(0, room - 1) : files;
  const cells = Math.min(room, files.length);
  const columns = columnsFor(cells, width, height, item.width / item.height || 1);
  const open = (index: number): void =>
    showDialog((close) => <ImageViewer tag={tag} item={item} first={index} onClose={close} />);
  return (
    <div ref={box} className="image-batch" style={{ gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))` }}>
      {shown.map((_, index) => (
        <LoggedImage key={index} tag={tag} item={item} index={index} onOpen={() => open(index)} />
      ))}
      {shown.length < files.length && (
        <button
          type="button"
          className="link small"
          aria-label={`View ${files.length - shown.length} more`}
          onClick={() => open(shown.length)}
        >
          +{formatCount(files.length - shown.length)}
        </button>
      )}
      {files.length === 0 && <p className="message small">An empty batch.</p>}
    </div>
  );
}
