import { Download } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { plural } from '../../../analysis/format-number';
import { formatBytes } from '../../../format/bytes';
import { safeFileName } from '../../../format/encode/safe-name';
import type { Saved } from '../../../runtime/browser/engine-api';
import { engine } from '../../../store/engine-client';
import { linkOf } from '../../../store/location/location-sync';
import { selectVisibleRuns } from '../../../store/selectors/runs';
import { selectLogdirNames, type State, useStore } from '../../../store/store';
import { Button } from '../../controls/Button';
import { download } from '../../controls/download';
import { Dialog } from '../../controls/overlays';

async function pack(state: State): Promise<Saved> {
  const template = await fetch('snapshot.html').then(
    (reply) => (reply.ok ? reply.text() : ''),
    () => '',
  );
  if (!template)
    return {
      failure: 'The viewer’s file, snapshot.html, could not be fetched from beside this page. Check the connection.',
    };
  const runs = [...selectVisibleRuns(state)];
  const view = {
    ...state.view,
    chosenDirs: [],
    isExcerpt: runs.length < state.catalog.runs.length || !!(state.filter.runs || state.filter.excludeRuns),
  };
  // With nothing open, the link holds no address, and so no credential.
  const { url, isWhole } = linkOf({ ...state, opened: [], view });
  if (!isWhole) return { failure: 'This view is over the limit of 64 KiB. Choose runs by a filter, not one by one.' };
  const { search, hash } = new URL(url);
  return engine.snapshot(template, runs, search + hash);
}

/** Packs the file first, so that its exact size is known before it is saved. */
export function SnapshotDialog({ onClose }: { onClose(): void }): ReactElement {
  const [state] = useState(useStore.getState);
  const [{ blob, failure }, setSaved] = useState<Saved>({});
  useEffect(() => {
    void pack(state).then(setSaved);
    return () => void engine.cancelSaving();
  }, [state]);
  const save = (): void => {
    if (blob) download(blob, `${safeFileName(selectLogdirNames(state, '+'))}.html`);
    onClose();
  };
  return (
    <Dialog title="Save as one HTML file" onClose={onClose}>
      <p>
        The file holds the viewer, this view, and the event files of the {plural(selectVisibleRuns(state).size, 'run')}{' '}
        that you have ticked, with all their tags. It opens from disk, with no network.
      </p>
      <p className={failure ? 'warning' : undefined} role="status">
        {failure ?? (blob ? <strong>Size: {formatBytes(blob.size)}</strong> : 'Packing…')}
      </p>
      <div className="row end">
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" icon={Download} disabled={!blob} onClick={save}>
          Save
        </Button>
      </div>
    </Dialog>
  );
}
