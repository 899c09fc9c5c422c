import { Hourglass, TriangleAlert, X } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { formatCount } from '../../../analysis/format-number';
import type { LogdirStatus } from '../../../protocol/changes';
import type { Failure } from '../../../sources/source';
import { close, markOpen, reload } from '../../../store/opening';
import { useWaitingParts } from '../../../store/page-parts';
import { type Opened, selectIsServed, useStore } from '../../../store/store';
import { Button, IconButton } from '../../controls/Button';
import { AwaitedLocalAlert } from './AwaitedLocalAlert';
import { HeldCredentials, KeysForm, SignInForm } from './Credentials';
import { DirChooser } from './DirChooser';
import { LoadOnlySome } from './OpenControls';
import { OutageAlert } from './OutageAlert';
import { SnippetBox } from './SnippetBox';

/** Whatever keeps an open logdir from being shown whole, with the way out. */
export function LogdirAlerts(): ReactNode {
  const opened = useStore((state) => state.opened);
  const logdirs = useStore((state) => state.logdirs);
  const outage = useStore((state) => state.outage);
  // Even with its own engine, the page may be waiting for the server to send code.
  const waitsForCode = useWaitingParts() > 0;
  if (outage || waitsForCode) return <OutageAlert outage={outage ?? { kind: 'unreachable', message: '' }} />;
  const alerts = opened.map((entry) => {
    const status = logdirs.find(({ key }) => key === entry.key);
    return status && !status.isLoading && <LogdirAlert key={entry.key} entry={entry} status={status} />;
  });
  return (
    <>
      <AwaitedLocalAlert />
      {alerts}
    </>
  );
}

export function retry(key: string): void {
  markOpen();
  reload(key);
}

function LogdirAlert({ entry, status }: { entry: Opened; status: LogdirStatus }): ReactNode {
  const { key, name, failure, firstFailed, choices, files, wasCancelled, isFollowing } = status;
  const giveUp = (): void => close(entry);
  if (choices) return <DirChooser logdirKey={key} name={name} choices={choices} onCancel={giveUp} />;
  const isWaiting = failure?.kind === 'no-event-files' && isFollowing;
  const shown = failure ?? firstFailed?.failure;
  if (!shown && !wasCancelled) return null;
  const Icon = isWaiting ? Hourglass : TriangleAlert;
  const progress = files > 0 ? ` at ${formatCount(Math.floor((100 * status.bytesRead) / (status.bytes || 1)))}%` : '';
  const isFinal = shown?.kind === 'limit' || shown?.kind === 'bad-address' || isWaiting;
  return (
    <div className={isWaiting ? 'alert calm' : 'alert'} role="alert">
      <Icon aria-hidden />
      <div className="stack grow">
        {isWaiting ? (
          <p>Waiting for event files in “{name}”. Charts will appear as soon as the job writes.</p>
        ) : shown ? (
          <FailureWords failure={shown} about={failure ? undefined : firstFailed?.path} />
        ) : (
          <p>
            Loading “{name}” was cancelled{progress}.{files > 0 && ' The charts show only what was read.'}
          </p>
        )}
        {failure?.needsMemory && <p>{adviceOnMemory(entry)}</p>}
        {failure?.offersFilter && <LoadOnlySome />}
      </div>
      {!isFinal && <Button onClick={() => retry(key)}>{shown ? 'Retry' : 'Load the rest'}</Button>}
      {files === 0 && <IconButton icon={X} label={`Close ${name}`} onClick={giveUp} />}
    </div>
  );
}

function adviceOnMemory({ isServed, address }: Opened): string {
  if (isServed) return 'Or start the server with its cache, or with a higher limit, as in --max-memory 8GB.';
  if (address !== undefined)
    return 'Or run “rankboard index” on the logs and upload the result. Only what is on screen is then read.';
  return 'Or open it with the command “rankboard LOGDIR”, which keeps on disk what does not fit.';
}

function FailureWords({ failure, about }: { failure: Failure; about?: string }): ReactElement {
  const { cause, cure, snippet, token, login, signedInTo } = failure;
  const origin = signedInTo ?? token?.origin;
  // A server signs in with its own credentials, and is sent none by the page.
  const maySignIn = !useStore(selectIsServed);
  return (
    <>
      <p>
        <strong>
          {about !== undefined && !cause.includes(about) && `${about}: `}
          {cause}
        </strong>{' '}
        {cure}
      </p>
      {snippet && <SnippetBox snippet={snippet} />}
      {maySignIn &&
        token &&
        (token.isKeys ? <KeysForm origin={token.origin} /> : <SignInForm token={token} login={login} />)}
      {maySignIn && origin && <HeldCredentials origin={origin} />}
    </>
  );
}
