import { type ReactElement, useState } from 'react';
import type { MediaHandle } from '../../../protocol/items';
import { markFirstChart } from '../../../store/activity';
import { MediaError, useMedia } from '../media';

/** One image, as large as its box. A click on it opens the viewer. */
export function LoggedImage({
  handle,
  name,
  onOpen,
}: {
  handle: MediaHandle;
  name: string;
  onOpen(): void;
}): ReactElement {
  const { media, error } = useMedia(handle);
  const [broken, setBroken] = useState<Blob>();
  const [isEnlarged, setIsEnlarged] = useState(false);
  if (error !== undefined || (media && broken === media.blob)) {
    return <MediaError noun="image" name={name} media={media} error={error} />;
  }
  return (
    <button type="button" className="logged-image" aria-label={`View ${name}`} onClick={onOpen}>
      {media && (
        <img
          src={media.url}
          alt={name}
          className={isEnlarged ? 'crisp' : undefined}
          onError={({ currentTarget }) => currentTarget.src === media.url && setBroken(media.blob)}
          onLoad={({ currentTarget: image }) => {
            markFirstChart();
            setIsEnlarged(image.naturalWidth <= image.clientWidth && image.naturalHeight <= image.clientHeight);
          }}
        />
      )}
    </button>
  );
}
