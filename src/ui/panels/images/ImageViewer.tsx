import { ChevronLeft, ChevronRight, Download, Minus, Plus } from 'lucide-react';
import { type ReactElement, useLayoutEffect, useRef, useState } from 'react';
import { type FrameItem, nameOfFrame } from '../../../protocol/items';
import { selectLabelOf } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { Button, IconButton } from '../../controls/Button';
import { Dialog } from '../../controls/overlays';
import { type Size, useSize } from '../../hooks/use-size';
import { READING } from '../LagNote';
import { downloadMedia, type Media, useMedia } from '../media';

const MIN_ZOOM = 1 / 16;
const MAX_ZOOM = 128;

export function nameOfImage(tag: string, item: FrameItem<'image'>, index: number): string {
  return `${tag}, ${selectLabelOf(useStore.getState())(item.run)}, ${nameOfFrame(item)}${item.files.length > 1 ? `, image ${index + 1} of ${item.files.length}` : ''}`;
}

export function ImageViewer({
  tag,
  item,
  first,
  onClose,
}: {
  tag: string;
  item: FrameItem<'image'>;
  first: number;
  onClose(): void;
}): ReactElement {
  const [index, setIndex] = useState(first);
  const { media, error } = useMedia(item.files[index], item);
  const count = item.files.length;
  const name = nameOfImage(tag, item, index);
  const actions = (
    <>
      {count > 1 && (
        <IconButton icon={ChevronLeft} label="Previous image" onClick={() => setIndex((index + count - 1) % count)} />
      )}
      {count > 1 && <IconButton icon={ChevronRight} label="Next image" onClick={() => setIndex((index + 1) % count)} />}
      <Button icon={Download} disabled={!media} onClick={() => media && downloadMedia(media, name)}>
        Download
      </Button>
    </>
  );
  return (
    <Dialog title={name} size="full" actions={actions} onClose={onClose}>
      {error === undefined ? (
        <Zoomable media={media} name={name} />
      ) : (
        <p className="message">This image could not be read. {error}</p>
      )}
    </Dialog>
  );
}

function Zoomable({ media, name }: { media: Media | undefined; name: string }): ReactElement {
  const stage = useRef<HTMLDivElement>(null);
  const room = useSize(stage);
  const [natural, setNatural] = useState<Size | 'broken'>();
  const [chosen, setChosen] = useState<number>();
  const size = natural === 'broken' ? undefined : natural;
  const fitting = room && size ? Math.min((room.width - 16) / size.width, (room.height - 16) / size.height) : 1;
  // A whole multiple keeps every pixel the same size.
  const zoom = chosen ?? (fitting > 1 ? Math.floor(fitting) : fitting);
  const zoomBy = (factor: number): void => setChosen(Math.max(MIN_ZOOM, Math.min(MAX_ZOOM, zoom * factor)));
  const center = useRef({ x: 0.5, y: 0.5 });
  useLayoutEffect(() => {
    const box = stage.current;
    box?.scrollTo(
      center.current.x * box.scrollWidth - box.clientWidth / 2,
      center.current.y * box.scrollHeight - box.clientHeight / 2,
    );
  }, [zoom]);
  return (
    <>
      <div
        ref={stage}
        className="image-stage"
        role="group"
        aria-label="The image. Plus and minus zoom, and the arrow keys move it."
        tabIndex={0}
        data-autofocus
        onKeyDown={({ key }) => (key === '+' || key === '=' ? zoomBy(2) : key === '-' && zoomBy(0.5))}
        onDoubleClick={() => zoomBy(2)}
        onPointerMove={({ buttons, pointerType, movementX, movementY, currentTarget }) =>
          buttons === 1 && pointerType === 'mouse' && currentTarget.scrollBy(-movementX, -movementY)
        }
        onScroll={({ currentTarget: box }) => {
          center.current = {
            x: (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth,
            y: (box.scrollTop + box.clientHeight / 2) / box.scrollHeight,
          };
        }}
      >
        {!media && READING}
        {media && natural === 'broken' && (
          <p className="message">This image cannot be decoded. It can still be downloaded.</p>
        )}
        {media && (
          <img
            src={media.url}
            alt={name}
            hidden={natural === 'broken'}
            draggable={false}
            className={zoom >= 1 ? 'crisp' : undefined}
            style={size && { width: size.width * zoom, height: size.height * zoom }}
            onLoad={({ currentTarget: image }) =>
              setNatural({ width: image.naturalWidth, height: image.naturalHeight })
            }
            onError={() => setNatural('broken')}
          />
        )}
      </div>
      <div className="row">
        <span className="grow muted">{media && size && `${size.width} × ${size.height} pixels`}</span>
        <IconButton icon={Minus} label="Zoom out" onClick={() => zoomBy(0.5)} />
        <output>{Math.round(100 * zoom)}%</output>
        <IconButton icon={Plus} label="Zoom in" onClick={() => zoomBy(2)} />
        <Button onClick={() => setChosen(1)}>Actual size</Button>
        <Button onClick={() => setChosen(undefined)}>Fit</Button>
      </div>
    </>
  );
}
