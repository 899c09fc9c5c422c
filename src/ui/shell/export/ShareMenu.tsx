import { FileCode, Link, Share2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { isPresigned } from '../../../sources/address';
import { linkOf } from '../../../store/location/location-sync';
import { notify, type State, useStore } from '../../../store/store';
import { BarButton, Button } from '../../controls/Button';
import { copyText } from '../../controls/download';
import { Popover, showDialog } from '../../controls/overlays';
import { IS_SNAPSHOT } from '../page-kind';
import { SnapshotDialog } from './SnapshotDialog';

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** What the user should know before passing the link on. */
function cautionsOn(state: State): string[] {
  const { opened } = state;
  const isLocal = opened.some(({ address }) => address === undefined);
  return [
    !linkOf(state).isWhole &&
      'This view is over the limit of 64 KiB for a link, so the link leaves it out. Use Views > Export instead.',
    IS_SNAPSHOT && 'The data is in this file, and will not travel with the link. Send the file itself.',
    !IS_SNAPSHOT &&
      isLocal &&
      'These files are local, and will not travel with the link. It shows this view once the same files are opened.',
    opened.some(({ address }) => address && isPresigned(address)) &&
      'The link holds a presigned URL: whoever has it can read the data, until the signature expires.',
    !isLocal &&
      LOOPBACK.test(location.hostname) &&
      'The page is served from this computer, so others cannot open the link.',
  ].filter((caution) => caution !== false);
}

async function copyLink(): Promise<void> {
  const state = useStore.getState();
  if (!(await copyText(linkOf(state).url)))
    return notify('warning', 'The browser refused to copy. Copy the link from the address bar.');
  notify('info', ['Link copied.', ...cautionsOn(state)].join(' '));
}

export function ShareMenu(): ReactElement {
  const trigger = <BarButton icon={Share2} label="Share" />;
  return (
    <Popover label="Share" trigger={trigger}>
      {(close) => (
        <>
          <div className="menu">
            <Button look="quiet" icon={Link} onClick={() => void copyLink().then(close)}>
              Copy link
            </Button>
            {!IS_SNAPSHOT && (
              <Button
                look="quiet"
                icon={FileCode}
                onClick={() => (close(), showDialog((onClose) => <SnapshotDialog onClose={onClose} />))}
              >
                Save as one HTML file
              </Button>
            )}
          </div>
          {cautionsOn(useStore.getState()).map((caution) => (
            <p key={caution} className="small muted">
              {caution}
            </p>
          ))}
        </>
      )}
    </Popover>
  );
}
