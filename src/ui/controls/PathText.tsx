import type { ReactElement } from 'react';
import { useStore } from '../../store/store';
import { selectToldByStart } from '../../store/told-by-start';

interface PathTextProps {
  text: string;
  title?: string;
  className?: string;
}

/** A name that is too long loses its start, unless that is what tells it from others. */
export function PathText({ text, title = text, className = '' }: PathTextProps): ReactElement {
  const keepsStart = useStore((state) => selectToldByStart(state).has(text));
  return (
    <span className={`clip-start ${className}`} style={keepsStart ? { direction: 'ltr' } : undefined} title={title}>
      <bdi dir="ltr">{text}</bdi>
    </span>
  );
}
