import { Bookmark, Download, RotateCcw, Trash2, Upload } from 'lucide-react';
import { type ReactElement, useRef, useState } from 'react';
import { safeFileName } from '../../../format/encode/safe-name';
import { notify, selectPlacedLogdirs, useStore } from '../../../store/store';
import { openSavedView, parseViewFile, type SavedView, savedViews, toSavedView } from '../../../store/view/saved-views';
import { DEFAULT_VIEW } from '../../../store/view/view';
import { applySharedView } from '../../../store/view/view-actions';
import { BarButton, Button, IconButton } from '../../controls/Button';
import { download } from '../../controls/download';
import { Popover } from '../../controls/overlays';

/** Far more than any view takes, and little enough to read at once. */
const MAX_FILE_BYTES = 2 ** 24;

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
  const [name, setName] = useState('');
  const fileInput = useRef<HTMLInputElement>(null);
  const current = (): SavedView =>
    toSavedView(name.trim() || 'View', useStore.getState().view, selectPlacedLogdirs(useStore.getState()));
  // Read anew for each change, since another tab may have saved one.
  const replace = (oldName: string, ...next: SavedView[]): void => {
    const failure = savedViews.write([...next, ...savedViews.read().filter((each) => each.name !== oldName)]);
    if (failure)
      notify('warning', `${failure}, so the change to “${oldName}” is not kept. Export the view as a file instead.`);
    setViews(savedViews.read());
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
    if (!views.some((each) => each.name === parsed.saved.name)) replace(parsed.saved.name, parsed.saved);
    apply(parsed.saved);
  };
  return (
    <>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          replace(current().name, current());
          setName('');
        }}
      >
        <input
          type="text"
          className="grow"
          aria-label="Name of this view"
          placeholder="Name this view"
          required
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <Button type="submit">{views.some((each) => each.name === name.trim()) ? 'Replace' : 'Save'}</Button>
      </form>
      {views.length === 0 && (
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
