import { Bookmark, Download, RotateCcw, Trash2, Undo2, Upload } from 'lucide-react';
import { type ReactElement, useRef, useState } from 'react';
import { create } from 'zustand';
import { safeFileName } from '../../../format/encode/safe-name';
import { notify, selectPlacedLogdirs, useStore } from '../../../store/store';
import {
  openSavedView,
  parseViewFile,
  type SavedView,
  savedViews,
  toSavedView,
  withFreeName,
} from '../../../store/view/saved-views';
import { DEFAULT_VIEW } from '../../../store/view/view';
import { applySharedView } from '../../../store/view/view-actions';
import { BarButton, Button, IconButton } from '../../controls/Button';
import { download } from '../../controls/download';
import { Popover } from '../../controls/overlays';

/** Far more than any view takes, and little enough to read at once. */
const MAX_FILE_BYTES = 2 ** 24;

interface Removal {
  saved: SavedView;
  index: number;
  isReplaced: boolean;
}

/** State that outlives the menu: the name being typed, and the deleted or replaced views that Undo can bring back. */
const useMenuMemory = create<{ name: string; removals: Removal[] }>(() => ({ name: '', removals: [] }));
const setName = (name: string): void => useMenuMemory.setState({ name });

export function ViewsMenu(): ReactElement {
  return (
    <Popover label="Views" trigger={<BarButton icon={Bookmark} label="Views" />}>
      {(close) => <Views close={close} />}
    </Popover>
  );
}

function exportView(saved: SavedView): void {
  download(
    new Blob([`${JSON.stringify(saved, undefined, 2)}\n`], { type: 'application/json' }),
    `${safeFileName(saved.name)}.view.json`,
  );
}

function Views({ close }: { close(): void }): ReactElement {
  const [views, setViews] = useState(savedViews.read);
  const { name, removals } = useMenuMemory();
  const removal = removals.at(-1);
  const fileInput = useRef<HTMLInputElement>(null);
  const current = (): SavedView =>
    toSavedView(name.trim() || 'View', useStore.getState().view, selectPlacedLogdirs(useStore.getState()));
  // Read anew for each change, since another tab may have saved one.
  const write = (name: string, next: SavedView[], index = 0): boolean => {
    const others = savedViews.read().filter((each) => each.name !== name);
    const failure = savedViews.write(others.toSpliced(index, 0, ...next));
    if (failure)
      notify('warning', `${failure}, so the change to “${name}” is not kept. Export the view as a file instead.`);
    setViews(savedViews.read());
    return !failure;
  };
  const replace = (name: string, ...next: SavedView[]): boolean => {
    const before = savedViews.read();
    const index = before.findIndex((each) => each.name === name);
    if (!write(name, next)) return false;
    if (index >= 0)
      useMenuMemory.setState({ removals: [...removals, { saved: before[index], index, isReplaced: next.length > 0 }] });
    return true;
  };
  const add = (saved: SavedView, index?: number): boolean => {
    const free = withFreeName(saved, savedViews.read());
    if (!write(free.name, [free], index)) return false;
    if (free.name !== saved.name)
      notify('info', `Another view is named “${saved.name}”, so this one is “${free.name}”.`);
    return true;
  };
  const undo = ({ saved, index, isReplaced }: Removal): void => {
    if (isReplaced ? write(saved.name, [saved], index) : add(saved, index))
      useMenuMemory.setState({ removals: removals.slice(0, -1) });
  };
  const apply = (saved: SavedView): void => {
    const opened = openSavedView(saved);
    if ('problem' in opened) return notify('warning', opened.problem);
    applySharedView(opened.view);
    close();
  };
  const importFile = async (file: File | undefined): Promise<void> => {
    if (!file) return;
    const parsed = parseViewFile(file.name, await file.slice(0, MAX_FILE_BYTES).text());
    if ('problem' in parsed) return notify('warning', parsed.problem);
    add(parsed.saved);
    apply(parsed.saved);
  };
  return (
    <>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          if (replace(current().name, current())) setName('');
        }}
      >
        <input
          type="text"
          className="grow"
          aria-label="Name of this view"
          placeholder="Name this view"
          required
          pattern=".*\S.*"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <Button type="submit">{views.some((each) => each.name === name.trim()) ? 'Replace' : 'Save'}</Button>
      </form>
      {views.length === 0 && !removal && (
        <p className="small muted">A saved view stays in this browser, and applies to any logdir.</p>
      )}
      {views.map((saved) => (
        <div key={saved.name} className="row saved-view">
          <button type="button" className="link clip" onClick={() => apply(saved)}>
            {saved.name}
          </button>
          <IconButton icon={Download} label={`Export ${saved.name}`} onClick={() => exportView(saved)} />
          <IconButton icon={Trash2} label={`Delete ${saved.name}`} onClick={() => replace(saved.name)} />
        </div>
      ))}
      <div className="row small muted view-undo" role="status">
        {removal && (
          <>
            <span className="grow clip">
              {removal.isReplaced ? 'Replaced' : 'Deleted'} “{removal.saved.name}”
            </span>
            <Button look="quiet" icon={Undo2} onClick={() => undo(removal)}>
              Undo
            </Button>
          </>
        )}
      </div>
      <hr />
      <div className="menu">
        <Button look="quiet" icon={Download} onClick={() => exportView(current())}>
          Export this view as JSON
        </Button>
        <Button look="quiet" icon={Upload} onClick={() => fileInput.current?.click()}>
          Import a view…
        </Button>
        <Button look="quiet" icon={RotateCcw} onClick={() => (applySharedView(DEFAULT_VIEW), close())}>
          Reset to the default view
        </Button>
      </div>
      <input
        ref={fileInput}
        hidden
        type="file"
        accept=".json,application/json"
        aria-label="View file"
        onChange={({ target }) => {
          void importFile(target.files?.[0]);
          // Choosing the same file again must count as a change.
          target.value = '';
        }}
      />
    </>
  );
}
