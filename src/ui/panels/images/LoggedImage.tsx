import { type ReactElement, useState } from 'react';
import type { FrameItem } from '../../../protocol/items';
import { markFirstChart } from '../../../store/activity';
import { LagNote, READING } from '../LagNote';
import { MediaError, useMedia } from '../media';
import { nameOfImage } from './ImageViewer';

interface LoggedImageProps {
  tag: string;
  item: FrameItem<'image'>;
  index: number;
  onOpen(): void;
}

/** One image, as large as its box. A click on it opens the viewer. */
export function LoggedImage({ tag, item, index, onOpen }: LoggedImageProps): ReactElement {
  const { media, earlier, error } = useMedia(item.files[index], item);
  const name = nameOfImage(tag, item, index);
  const [broken, setBroken] = useState<Blob>();
  const [isEnlarged, setIsEnlarged] = useState(false);
  if (error !== undefined || (media && broken === media.blob)) {
    return <MediaError noun="image" name={name} media={media} error={error} />;
  }
  // The previous image stays, under its own name, until the next has come. So dragging the slider plays like a film.
  const shown = media ?? (earlier?.blob === broken ? undefined : earlier);
  return (
    <>
      <button type="button" className="logged-image" aria-label={`View ${name}`} onClick={onOpen}>
        {shown ? (
          <img
            src={shown.url}
            alt={media ? name : nameOfImage(tag, { ...item, ...shown.frame }, index)}
            className={`${isEnlarged ? 'crisp' : ''} ${media ? '' : 'lagging'}`}
            onError={({ currentTarget }) => currentTarget.src === shown.url && setBroken(shown.blob)}
            onLoad={({ currentTarget: image }) => {
              markFirstChart();
              setIsEnlarged(image.naturalWidth <= image.clientWidth && image.naturalHeight <= image.clientHeight);
            }}
          />
        ) : (
          READING
        )}
      </button>
      <LagNote shown={shown?.frame} wanted={item} />
    </>
  );
}
