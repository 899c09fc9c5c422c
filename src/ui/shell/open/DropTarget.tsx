import { type ReactNode, useEffect, useState } from 'react';
import { openHanded } from './open-handed';
import { fromDataTransfer } from './read-drop';

/** Makes the whole window take files. */
export function DropTarget(): ReactNode {
  const [isOver, setIsOver] = useState(false);
  useEffect(() => {
    const listeners = new AbortController();
    let depth = 0;
    const on = (
      type: 'dragenter' | 'dragover' | 'dragleave' | 'drop',
      handle: (transfer: DataTransfer) => void,
    ): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        handle(event.dataTransfer);
        setIsOver(depth > 0);
      };
      addEventListener(type, listener, { signal: listeners.signal });
    };
    on('dragenter', () => depth++);
    on('dragleave', () => (depth = Math.max(0, depth - 1)));
    on('dragover', (transfer) => (transfer.dropEffect = 'copy'));
    on('drop', (transfer) => {
      depth = 0;
      void openHanded(fromDataTransfer(transfer));
    });
    return () => listeners.abort();
  }, []);
  return isOver && <div className="drop-cover">Drop to open</div>;
}
