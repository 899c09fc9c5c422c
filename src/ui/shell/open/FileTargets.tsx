import { type ChangeEvent, createRef, type ReactElement, type ReactNode, useEffect, useState } from 'react';
import { fromDataTransfer, fromFileList } from '../../../sources/local/read-drop';
import { openGivenFiles } from '../../../store/open-files';
import { notify } from '../../../store/store';

const folderInput = createRef<HTMLInputElement>();
const filesInput = createRef<HTMLInputElement>();

export const pickFolder = (): void => folderInput.current?.click();
export const pickFiles = (): void => filesInput.current?.click();

function open({ target }: ChangeEvent<HTMLInputElement>): void {
  if (target.files?.length) void openGivenFiles(fromFileList(target.files));
  else notify('info', 'That folder is empty. Choose one that holds files with “tfevents” in their names.');
  // Choosing the same folder again must count as a change.
  target.value = '';
}

/** Behind every "folder" and "files" button, wherever that is. */
export function FileInputs(): ReactElement {
  return (
    <div hidden>
      <input ref={folderInput} type="file" aria-label="Folder" onChange={open} {...{ webkitdirectory: '' }} />
      <input ref={filesInput} type="file" aria-label="Event files" onChange={open} multiple />
    </div>
  );
}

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
      void openGivenFiles(fromDataTransfer(transfer));
    });
    return () => listeners.abort();
  }, []);
  return isOver && <div className="drop-cover">Drop to open</div>;
}
