import type { ReactElement, ReactNode } from 'react';
import './axis-titles.css';

/** Names the axes of a plot whose title does not. */
export function AxisTitles({ x, y, children }: { x: string; y: string; children: ReactNode }): ReactElement {
  return (
    <div className="axis-titles">
      <span className="clip" aria-hidden>
        {y}
      </span>
      {children}
      <span className="clip" aria-hidden>
        {x}
      </span>
    </div>
  );
}
