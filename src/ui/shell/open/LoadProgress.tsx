import type { ReactNode } from 'react';
import { formatCount } from '../../../analysis/format-number';
import { formatBytes } from '../../../format/bytes';
import { ownEngine } from '../../../store/engines';
import { selectIsLoading, selectIsServed, useStore } from '../../../store/store';
import { Button } from '../../controls/Button';

/** Floats over the page, so that nothing jumps when a load ends. */
export function LoadProgress(): ReactNode {
  const isLoading = useStore(selectIsLoading);
  const logdirs = useStore((state) => state.logdirs);
  const isCutOff = useStore(({ outage }) => outage !== undefined);
  const isServed = useStore(selectIsServed);
  if (!isLoading || isCutOff) return null;
  const sum = (field: 'bytes' | 'bytesRead' | 'files' | 'filesDone'): number =>
    logdirs.reduce((total, logdir) => total + (logdir.isLoading ? logdir[field] : 0), 0);
  const [bytes, bytesRead, files] = [sum('bytes'), sum('bytesRead'), sum('files')];
  const ofBytes = bytes > bytesRead ? ` of ${formatBytes(bytes)}` : '';
  const share = bytes > bytesRead ? bytesRead / bytes : sum('filesDone') / (files || 1);
  return (
    <div className="load-progress notice row">
      <div className="stack grow">
        <output className="small" aria-live="off">
          {files === 0
            ? 'Looking for event files…'
            : `${formatBytes(bytesRead)}${ofBytes} · ${formatCount(sum('filesDone'))} of ${formatCount(files)} files`}
        </output>
        <progress aria-label="Loading" value={share} />
      </div>
      {/* All tabs share the server's load, so one of them may not cancel it. */}
      {!isServed && <Button onClick={() => ownEngine().cancel()}>Cancel</Button>}
    </div>
  );
}
