import { Download } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { mediaTypeOf } from '../../format/decode/media-headers';
import { safeFileName } from '../../format/encode/safe-name';
import type { Frame, MediaHandle } from '../../protocol/items';
import { fetchMedia } from '../../store/connection';
import { Button } from '../controls/Button';
import { download } from '../controls/download';
import { useQuery } from '../hooks/use-query';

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
  /** The frame that it was logged at. */
  frame: Frame;
}

interface ReadMedia {
  media?: Media;
  /** The previous image or clip, while the wanted one loads. It must be labelled with its own frame. */
  earlier?: Media;
  error?: string;
}

/** Reads an image or a clip when it is shown. */
export function useMedia(handle: MediaHandle, { step, nth }: Frame): ReadMedia {
  const { reply: file, error, isOutdated } = useQuery({ handle, frame: { step, nth } }, readFile, { isFixed: true });
  const [media, setMedia] = useState<Media>();
  useEffect(() => {
    if (!file) return setMedia(undefined);
    const url = URL.createObjectURL(file.blob);
    setMedia({ ...file, url });
    return () => void setTimeout(() => URL.revokeObjectURL(url), GRACE_MS);
  }, [file]);
  if (isOutdated || (file && file.blob !== media?.blob)) return { earlier: media };
  return error === undefined ? { media } : { error };
}

/** Reads the original bytes, and tells their type from the first few. */
async function readFile(
  { handle, frame }: { handle: MediaHandle; frame: Frame },
  signal: AbortSignal,
): Promise<Omit<Media, 'url'>> {
  const bytes = await fetchMedia(handle, signal);
  const { mimeType, extension } = mediaTypeOf(bytes);
  return { blob: new Blob([bytes], { type: mimeType }), extension, frame };
}

export function downloadMedia({ blob, extension }: Media, name: string): void {
  download(blob, `${safeFileName(name)}.${extension}`);
}
