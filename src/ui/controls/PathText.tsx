import type { ReactElement } from 'react';

interface PathTextProps {
  text: string;
  title?: string;
  className?: string;
}

/** A name whose end matters most: where it is too long, its start is cut. */
export function PathText({ text, title = text, className = '' }: PathTextProps): ReactElement {
  return (
    <span className={`clip-start ${className}`} title={title}>
      <bdi dir="ltr">{text}</bdi>
    </span>
  );
}
