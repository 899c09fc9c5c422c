import type { ReactElement } from 'react';
import { selectNamesThatNeedTheirStart, selectShortForms } from '../../store/selectors/name-starts';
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
  /** Shown in place of the text, which is still what is read out. */
  short?: string;
}

/**
 * A name that may not fit. It normally loses its start. If the start is what tells it from other runs, it loses its
 * end, and if the middle is, it is shown in a short form.
 */
export function PathText({ text, title = text, className = '', short }: PathTextProps): ReactElement {
  const keepsStart = useStore((state) => selectNamesThatNeedTheirStart(state).has(text));
  const shown = useStore((state) => short ?? selectShortForms(state).get(text) ?? text);
  if (shown !== text) {
    return (
      <span className={`clip-start short-form ${className}`} data-short={`\u200e${shown}\u200e`} title={title}>
        <span className="unseen">{text}</span>
      </span>
    );
  }
  return (
    <span className={`clip-start ${className}`} style={keepsStart ? { direction: 'ltr' } : undefined} title={title}>
      <bdi dir="ltr">{text}</bdi>
    </span>
  );
}
