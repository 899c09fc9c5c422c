import { Download } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { plural } from '../../../analysis/format-number';
import { formatBytes } from '../../../format/bytes';
import { safeFileName } from '../../../format/encode/safe-name';
import { messageOf } from '../../../format/error-message';
import { partsOfId } from '../../../model/run-id';
import { type LeftOut, leftOutOf } from '../../../sources/local/snapshot';
import { fetchDownload } from '../../../store/connection';
import { linkOf } from '../../../store/location/location-sync';
import { selectGoneRuns, selectVisibleRuns } from '../../../store/selectors/runs';
import { selectRunsOfWriteUp } from '../../../store/selectors/write-up';
import { selectLogdirNames, selectPlacedLogdirs, type State, useStore } from '../../../store/store';
import { withoutPlaces } from '../../../store/view/run-references';
import { DEFAULT_VIEW } from '../../../store/view/view';
import { Button } from '../../controls/Button';
import { download } from '../../controls/download';
import { Dialog } from '../../controls/overlays';
import { describeLeftOut } from './left-out';

/** The unticked runs that the dashboard shows all the same. */
function runsBesideTicked(state: State): string[] {
  const [needed, ticked] = [selectRunsOfWriteUp(state), selectVisibleRuns(state)];
  return state.catalog.runs.flatMap(({ id, isGone }) => (needed.has(id) && !ticked.has(id) && !isGone ? id : []));
}

async function pack(state: State, signal: AbortSignal): Promise<Blob> {
  const beside = runsBesideTicked(state);
  const runs = [...selectVisibleRuns(state), ...beside].filter((id) => !selectGoneRuns(state).has(id));
  const placeOf = (id: string): number | undefined => partsOfId(id)?.place;
  const withRuns = new Set(state.catalog.runs.map(({ id }) => placeOf(id)));
  const withOnlyArtifacts = state.catalog.artifacts
    .map(({ id }) => placeOf(id))
    .filter((place) => !withRuns.has(place));
  const places = new Set([...runs.map(placeOf), ...withOnlyArtifacts]);
  const logdirs = selectPlacedLogdirs(state).filter(({ place }) => places.has(place));
  const isExcerpt = runs.length < state.catalog.runs.length || !!(state.filter.runs || state.filter.excludeRuns);
  // The file normally holds only the ticked runs, so its view needs no selection, and their names may differ there
  // anyway. The selection is kept if the file holds more: where ranks share event files, or the dashboard needs others.
  const ticks =
    state.view.ranksFromTags || beside.length > 0 ? {} : { selection: DEFAULT_VIEW.selection, runFilter: '' };
  const view = withoutPlaces({ ...state.view, ...ticks, chosenDirs: [], isExcerpt }, (place) => !places.has(place));
  // The logdirs are passed off as local files, so that the link has no address, and so no credential.
  const opened = logdirs.map(({ place }) => ({ key: '', place, dropName: '' }));
  const { url, isWhole } = linkOf({ ...state, opened, view });
  if (!isWhole) throw new Error('This view is over the limit of 64 KiB. Choose runs by a filter, not one by one.');
  const { search, hash } = new URL(url);
  return fetchDownload(
    'snapshot',
    { runs, places: logdirs.map(({ place }) => place).sort((a, b) => a - b), view: search + hash },
    signal,
  );
}

/** Packs the file first, so that its exact size is known before it is saved. */
export function SnapshotDialog({ onClose }: { onClose(): void }): ReactElement {
  const [state] = useState(useStore.getState);
  const [{ blob, leftOut, failure }, setSaved] = useState<{ blob?: Blob; leftOut?: LeftOut; failure?: string }>({});
  const isCutOff = useStore(({ outage }) => outage !== undefined);
  useEffect(() => {
    const controller = new AbortController();
    pack(state, controller.signal).then(
      async (blob) => setSaved({ blob, leftOut: await leftOutOf(blob) }),
      (error: unknown) => controller.signal.aborted || setSaved({ failure: messageOf(error) }),
    );
    return () => controller.abort();
  }, [state]);
  const gone = [...selectVisibleRuns(state)].filter((id) => selectGoneRuns(state).has(id)).length;
  const beside = runsBesideTicked(state).length;
  const save = (): void => {
    if (blob) download(new Blob([blob], { type: 'text/html' }), `${safeFileName(selectLogdirNames(state, '+'))}.html`);
    onClose();
  };
  return (
    <Dialog title="Save as one HTML file" onClose={onClose}>
      <p>
        The file holds the viewer, this view, and the event files of the{' '}
        {plural(selectVisibleRuns(state).size - gone, 'run')} that you have ticked, with all their tags. It opens from
        disk, with no network.
      </p>
      {state.catalog.artifacts.length > 0 && <p>It also holds their traces and embeddings, as far as they fit.</p>}
      {beside > 0 && <p>It also holds {plural(beside, 'unticked run')} that the dashboard shows.</p>}
      {gone > 0 && <p className="warning">It leaves out {plural(gone, 'run')} whose files are gone.</p>}
      {leftOut && (
        <p className="warning left-out">
          It leaves out {describeLeftOut(leftOut)}
          {leftOut.files.some(({ reason }) => reason === 'changed') &&
            ' To save a running job whole, drop its folder on the page.'}
        </p>
      )}
      <p className={failure ? 'warning' : undefined} role="status">
        {failure ??
          (blob ? <strong>Size: {formatBytes(blob.size)}</strong> : isCutOff ? 'Waiting for the server…' : 'Packing…')}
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
