import { Download } from 'lucide-react';
import { type ReactElement, useRef, useState } from 'react';
import type { Frame, MediaHandle } from '../../../protocol/items';
import { markFirstChart } from '../../../store/activity';
import { IconButton } from '../../controls/Button';
import { READING } from '../LagNote';
import { downloadMedia, MediaError, useMedia } from '../media';
import { Waveform } from './Waveform';

function pauseOthers(playing: HTMLAudioElement): void {
  for (const audio of document.querySelectorAll('audio')) if (audio !== playing) audio.pause();
}

interface ClipProps {
  handle: MediaHandle;
  frame: Frame;
  name: string;
  label: string;
  color: string;
}

/** Its bytes are read when it comes on screen. */
export function Clip({ handle, frame, name, label, color }: ClipProps): ReactElement {
  const { media, error } = useMedia(handle, frame);
  const player = useRef<HTMLAudioElement>(null);
  const [broken, setBroken] = useState<Blob>();
  if (error !== undefined || (media && broken === media.blob)) {
    return <MediaError noun="clip" name={name} media={media} error={error} />;
  }
  return (
    <div className="audio-clip">
      {label && (
        <p className="clip small muted" title={label}>
          {label}
        </p>
      )}
      {!media && READING}
      {media && (
        <>
          <Waveform clip={media.blob} color={color} player={player} />
          <div className="row">
            <audio
              ref={player}
              controls
              controlsList="nodownload noplaybackrate"
              preload="metadata"
              src={media.url}
              aria-label={name}
              onPlay={({ currentTarget }) => pauseOthers(currentTarget)}
              onLoadedMetadata={markFirstChart}
              onError={({ currentTarget }) => currentTarget.src === media.url && setBroken(media.blob)}
            />
            <IconButton icon={Download} label={`Download ${name}`} onClick={() => downloadMedia(media, name)} />
          </div>
        </>
      )}
    </div>
  );
}
