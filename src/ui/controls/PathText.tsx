import type { ReactElement } from 'react';
import { selectToldByStart } from '../../store/selectors/name-starts';
import { useStore } from '../../store/store';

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
