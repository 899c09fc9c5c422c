import { type ReactElement, useEffect, useRef, useState } from 'react';
import { messageOf } from '../../../format/error-message';
import type { ProfiledRank } from '../../../protocol/profiles';
import { baseName } from '../../../sources/event-files';
import { fetchDownload } from '../../../store/connection';
import { Button } from '../../controls/Button';
import { download } from '../../controls/download';
import { Dialog } from '../../controls/overlays';
import { handToPerfetto, PERFETTO_HOST } from './perfetto';

export function PerfettoDialog({ rank, onClose }: { rank: ProfiledRank; onClose(): void }): ReactElement {
  const [state, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  const underWay = useRef<AbortController>(undefined);
  useEffect(() => () => underWay.current?.abort(), []);
  const fileName = baseName(rank.path);
  const isOnDisk = location.protocol === 'file:';
  const run = (act: (read: () => Promise<Blob>, signal: AbortSignal) => Promise<void>): void => {
    const { signal } = (underWay.current = new AbortController());
    setState({ isBusy: true });
    act(() => fetchDownload('artifact', { id: rank.trace }, signal), signal).then(onClose, (error: unknown) =>
      setState({ error: messageOf(error) }),
    );
  };
  return (
    <Dialog title={`Open rank ${rank.rank} in Perfetto`} onClose={onClose}>
      <p>
        This opens another site, <strong>{PERFETTO_HOST}</strong>, in a new tab, and hands it{' '}
        <code className="profile-tip">{fileName}</code>. Rankboard uploads nothing, but that site’s code can read the
        whole trace.
      </p>
      {isOnDisk && (
        <p className="warning">A page on disk cannot hand a file over. Save the trace, and open it there.</p>
      )}
      {state.error && (
        <p className="warning" role="alert">
          {state.error}
        </p>
      )}
      <div className="row wrap">
        <Button
          look="primary"
          disabled={state.isBusy || isOnDisk}
          onClick={() => run((read, signal) => handToPerfetto(fileName, read, signal))}
        >
          Open {PERFETTO_HOST}
        </Button>
        <Button disabled={state.isBusy} onClick={() => run(async (read) => download(await read(), fileName))}>
          Save the trace
        </Button>
        {state.isBusy && (
          <span className="muted" role="status">
            Working…
          </span>
        )}
      </div>
    </Dialog>
  );
}
