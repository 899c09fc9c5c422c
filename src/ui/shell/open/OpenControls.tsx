import { Files, FolderOpen } from 'lucide-react';
import { lazy, type ReactElement, Suspense, useState } from 'react';
import { recentAddresses } from '../../../store/browser-storage';
import { openLink } from '../../../store/location/location-sync';
import { pastedLinkIn } from '../../../store/location/pasted-link';
import { closeFailed, markOpen, openAddress } from '../../../store/opening';
import { pagePart } from '../../../store/page-parts';
import { useStore } from '../../../store/store';
import { Button } from '../../controls/Button';
import { ErrorBoundary, PartPending } from '../../controls/ErrorBoundary';
import { HeldCredentials } from './Credentials';
import { pickFiles, pickFolder } from './FileTargets';

export function openTyped(address: string): void {
  const link = pastedLinkIn(address, location.href);
  closeFailed();
  if (link?.opens === 'there') {
    // Leaving this page would lose any dropped files.
    if (useStore.getState().opened.length > 0) window.open(link.url, '_blank', 'noopener');
    else location.assign(link.url);
    return;
  }
  if (link) return openLink(link.url);
  markOpen();
  openAddress(address);
}

export function PickButtons({ onPick }: { onPick?(): void }): ReactElement {
  const button = (pick: () => void) => (): void => {
    pick();
    onPick?.();
  };
  return (
    <div className="row">
      <Button look="primary" icon={FolderOpen} onClick={button(pickFolder)}>
        Choose a folder
      </Button>
      <Button icon={Files} onClick={button(pickFiles)}>
        Choose files
      </Button>
    </div>
  );
}

export function AddressForm({ onOpen }: { onOpen?(): void }): ReactElement {
  const [text, setText] = useState('');
  const [recent, setRecent] = useState(recentAddresses.read);
  const open = (address: string): void => {
    openTyped(address);
    onOpen?.();
  };
  const forget = (): void => {
    recentAddresses.write([]);
    setRecent([]);
  };
  return (
    <div className="stack">
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          if (text.trim()) open(text);
        }}
      >
        <input
          type="text"
          className="grow"
          inputMode="url"
          aria-label="URL of a hosted logdir"
          placeholder="https://…, s3://…, gs://… or hf://…"
          spellCheck={false}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Button type="submit">Open URL</Button>
      </form>
      {recent.length > 0 && (
        <div className="recent" role="group" aria-label="Recent URLs">
          <div className="row small muted">
            <span className="grow">Recent</span>
            <button type="button" className="link" onClick={forget}>
              Clear
            </button>
          </div>
          {recent.map((address) => (
            <button key={address} type="button" className="link clip" title={address} onClick={() => open(address)}>
              {address}
            </button>
          ))}
        </div>
      )}
      <HeldCredentials />
    </div>
  );
}

// Loaded on demand, since it includes the regular expression engine, which the start page does not need.
const LoadFilterForm = lazy(pagePart(() => import('./LoadFilterForm')));

export function LoadOnlySome(): ReactElement {
  const [isOpen, setIsOpen] = useState(() => Object.values(useStore.getState().filter).some(Boolean));
  return (
    <details className="load-only" open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>Load only some runs or tags</summary>
      <ErrorBoundary what="The filter">
        <Suspense fallback={<PartPending />}>{isOpen && <LoadFilterForm />}</Suspense>
      </ErrorBoundary>
    </details>
  );
}
