import type { ReactNode } from 'react';
import { type Frame, nameOfFrame } from '../../protocol/items';
import { isSameFrame } from './frames';

/**
 * While the wanted frame is on its way, this names the one that is still on screen, and fades what lies beside it. It
 * waits a moment, so that a quick answer causes no flicker.
 */
export function LagNote({ shown, wanted }: { shown: Frame | undefined; wanted: Frame | undefined }): ReactNode {
  if (!shown || !wanted || isSameFrame(shown, wanted)) return null;
  return (
    <p className="lag-note small">
      Still showing {nameOfFrame(shown)}. Reading {nameOfFrame(wanted)}…
    </p>
  );
}

/** A placeholder for an image, a clip or a panel that is still loading. */
export const READING: ReactNode = <span className="message small reading">Reading…</span>;
