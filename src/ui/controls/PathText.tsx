import type { ReactElement } from 'react';

/** A name whose end matters most: where it is too long, its start is cut. */
export function PathText({ text, className = '' }: { text: string; className?: string }): ReactElement {
  return (
    <span className={`clip-start ${className}`} title={text}>
      <bdi dir="ltr">{text}</bdi>
    </span>
  );
}
