import { Download } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import type { MediaHandle } from '../../engine/media-bytes';
import { safeFileName } from '../../format/encode/safe-name';
import { messageOf } from '../../format/error-message';
import { queries } from '../../store/engine-client';
import { Button } from '../controls/Button';
import { download } from '../controls/download';
import { useUnfinished } from '../hooks/turns';
import { newestOnly } from '../hooks/use-query';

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

/** An element that is still loading a URL when that is revoked reports an error. */
const GRACE_MS = 1000;

export interface Media {
  blob: Blob;
  extension: string;
  /** Good for as long as the component shows it. */
  url: string;
}

/** Reads an image or a clip when it is shown. The last one stays until the next has come. */
export function useMedia(handle: MediaHandle): { media?: Media; error?: string } {
  const key = `${handle.fileId} ${handle.byteOffset} ${handle.byteLength}`;
  // A handle is a new object in every reply, also where it names the same bytes.
  const [wanted, setWanted] = useState({ key, handle });
  if (wanted.key !== key) setWanted({ key, handle });
  const [read, setRead] = useState<{ key?: string; file?: Omit<Media, 'url'>; error?: string }>({});
  const [media, setMedia] = useState<Media>();
  const [run] = useState(newestOnly);
  useEffect(() => {
    const { key, handle } = wanted;
    run(() =>
      queries.media(handle).then(
        (file) => setRead({ key, file }),
        (error: unknown) => setRead({ key, error: messageOf(error) }),
      ),
    );
  }, [wanted, run]);
  useEffect(() => {
    if (!read.file) return;
    const url = URL.createObjectURL(read.file.blob);
    setMedia({ ...read.file, url });
    return () => void setTimeout(() => URL.revokeObjectURL(url), GRACE_MS);
  }, [read]);
  useUnfinished(read.key !== key);
  return read.error === undefined ? { media } : { error: read.error };
}

export function downloadMedia({ blob, extension }: Media, name: string): void {
  download(blob, `${safeFileName(name)}.${extension}`);
}
