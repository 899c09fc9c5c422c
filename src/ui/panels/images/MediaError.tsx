import { Download } from 'lucide-react';
import type { ReactElement } from 'react';
import { Button } from '../../controls/Button';
import { downloadMedia, type Media } from './use-media';

interface MediaErrorProps {
  noun: 'image' | 'clip';
  name: string;
  /** Bytes that the browser cannot decode, which another program may. */
  media?: Media;
  /** Why there are no bytes. */
  error?: string;
}

export function MediaError({ noun, name, media, error }: MediaErrorProps): ReactElement {
  return (
    <div className="message small media-error">
      <p>{error === undefined ? `This ${noun} cannot be decoded.` : `This ${noun} could not be read. ${error}`}</p>
      {media && (
        <Button icon={Download} onClick={() => downloadMedia(media, name)}>
          Download
        </Button>
      )}
    </div>
  );
}
