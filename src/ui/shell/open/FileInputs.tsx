import { type ChangeEvent, createRef, type ReactElement } from 'react';
import { notify } from '../../../store/store';
import { openHanded } from './open-handed';
import { fromFileList } from './read-drop';

const folderInput = createRef<HTMLInputElement>();
const filesInput = createRef<HTMLInputElement>();

export const pickFolder = (): void => folderInput.current?.click();
export const pickFiles = (): void => filesInput.current?.click();

function open({ target }: ChangeEvent<HTMLInputElement>): void {
  if (target.files?.length) void openHanded(fromFileList(target.files));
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
