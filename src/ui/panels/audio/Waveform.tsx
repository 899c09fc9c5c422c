import { type ReactElement, type RefObject, useEffect, useRef, useState } from 'react';
import { inTurn, useUnfinished } from '../../hooks/turns';
import { outlineOf, peaksOf } from './peaks';

const STRETCHES = 500;
const SAMPLE_RATE = 44_100;
/** Decoded, a clip takes several times its size. A larger one plays without a waveform. */
const MAX_BYTES = 64 * 2 ** 20;

async function outlineOfClip(clip: Blob): Promise<string> {
  if (clip.size > MAX_BYTES) return '';
  const sound = await new OfflineAudioContext(1, 1, SAMPLE_RATE).decodeAudioData(await clip.arrayBuffer());
  const channels = Array.from({ length: sound.numberOfChannels }, (_, index) => sound.getChannelData(index));
  return outlineOf(await peaksOf(channels, STRETCHES, () => new Promise((resolve) => inTurn(resolve))));
}

interface WaveformProps {
  clip: Blob;
  color: string;
  player: RefObject<HTMLAudioElement | null>;
}

/** Shows where the player is, and a click moves it. The player's own slider does the same by keyboard. */
export function Waveform({ clip, color, player }: WaveformProps): ReactElement {
  const [drawn, setDrawn] = useState<{ clip: Blob; outline: string }>();
  const playhead = useRef<SVGLineElement>(null);
  useEffect(() => {
    let isWanted = true;
    // The player reports a clip that cannot be decoded.
    void outlineOfClip(clip)
      .catch(() => '')
      .then((outline) => isWanted && setDrawn({ clip, outline }));
    return () => void (isWanted = false);
  }, [clip]);
  useUnfinished(drawn?.clip !== clip);

  useEffect(() => {
    const audio = player.current;
    if (!audio) return;
    let request = 0;
    const follow = (): void => {
      const share = audio.currentTime / audio.duration || 0;
      playhead.current?.setAttribute('transform', `translate(${share * STRETCHES})`);
      playhead.current?.setAttribute('visibility', share > 0 && share < 1 ? 'visible' : 'hidden');
      cancelAnimationFrame(request);
      if (!audio.paused) request = requestAnimationFrame(follow);
    };
    const listening = new AbortController();
    for (const type of ['play', 'timeupdate', 'emptied']) audio.addEventListener(type, follow, listening);
    return () => (listening.abort(), cancelAnimationFrame(request));
  }, [player]);

  return (
    <svg
      className="waveform"
      role="img"
      aria-label="Waveform"
      viewBox={`0 -1.1 ${STRETCHES} 2.2`}
      preserveAspectRatio="none"
      onClick={({ clientX, currentTarget }) => {
        const [audio, { left, width }] = [player.current, currentTarget.getBoundingClientRect()];
        if (audio && Number.isFinite(audio.duration)) audio.currentTime = ((clientX - left) / width) * audio.duration;
      }}
    >
      <path
        d={drawn?.clip === clip ? drawn.outline : undefined}
        fill={color}
        stroke={color}
        strokeWidth={0.5}
        opacity={0.75}
      />
      <line ref={playhead} y1={-1.1} y2={1.1} stroke="var(--text)" visibility="hidden" />
    </svg>
  );
}
