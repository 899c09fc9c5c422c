import type { ReactElement } from 'react';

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
