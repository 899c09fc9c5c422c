import type { ReactElement } from 'react';
import { selectNamesThatNeedTheirStart } from '../../store/selectors/name-starts';
import { useStore } from '../../store/store';

/** A sample of a line. */
export function Swatch({ color, dash }: { color: string; dash?: readonly number[] }): ReactElement {
  return (
    <svg className="swatch" viewBox="0 0 14 8" aria-hidden>
      <path
        d="M0 4h14"
        stroke={color}
        strokeWidth={3}
        strokeDasharray={dash?.map((length) => length * 0.7).join(' ')}
      />
    </svg>
  );
}

interface PathTextProps {
  text: string;
  title?: string;
  className?: string;
}

/** A name that is too long loses its start, unless that is what tells it from others. */
export function PathText({ text, title = text, className = '' }: PathTextProps): ReactElement {
  const keepsStart = useStore((state) => selectNamesThatNeedTheirStart(state).has(text));
  return (
    <span className={`clip-start ${className}`} style={keepsStart ? { direction: 'ltr' } : undefined} title={title}>
      <bdi dir="ltr">{text}</bdi>
    </span>
  );
}
