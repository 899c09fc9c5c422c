import { Hourglass, TriangleAlert, Unplug } from 'lucide-react';
import type { ReactElement } from 'react';
import { type Outage, selectHasFiles, useStore } from '../../../store/store';
import { Button } from '../../controls/Button';

/** Says why the page is not hearing from its server. It goes by itself when that is over. */
export function OutageAlert({ outage: { kind, message, logdirs: offered = [] } }: { outage: Outage }): ReactElement {
  const hasFiles = useStore(selectHasFiles);
  const wanted = useStore(({ opened, logdirs }) =>
    quoted(
      opened
        .filter(({ key }) => !offered.some((each) => each.key === key))
        .map(({ key }) => logdirs.find((each) => each.key === key)?.name ?? key),
    ),
  );
  const kept = hasFiles ? 'The charts stay as they were.' : '';
  const names = quoted(offered.map(({ name }) => name));
  const { Icon, cause, cure } = {
    unreachable: {
      Icon: Unplug,
      cause: 'The server is not answering.',
      cure: `${message || 'Check that “rankboard serve” and any tunnel to it are running.'} The page resumes by itself.`,
    },
    refused: {
      Icon: TriangleAlert,
      cause: 'The server refused the page’s request.',
      cure: `${message} The page keeps trying.`,
    },
    restarting: { Icon: Hourglass, cause: 'The server is back, and is reading the logs again.', cure: kept },
    'unknown-logdir': {
      Icon: TriangleAlert,
      cause: `The server is not serving ${wanted}.`,
      cure: `${names ? `It has ${names}.` : 'It was started without a logdir on disk.'} ${kept}`,
    },
    'other-version': { Icon: TriangleAlert, cause: message, cure: 'Reload the page, which keeps its view.' },
  }[kind];
  return (
    <div className={kind === 'restarting' ? 'alert calm' : 'alert'} role="alert">
      <Icon aria-hidden />
      <div className="stack grow">
        <p>
          <strong>{cause}</strong> {cure}
        </p>
      </div>
      {/* The server's root leads to all that it serves, under the filters that it was given. */}
      {names && <Button onClick={() => location.assign('./')}>Open {offered.length > 1 ? 'them' : 'it'}</Button>}
      {kind === 'other-version' && <Button onClick={() => location.reload()}>Reload</Button>}
    </div>
  );
}

const quoted = (names: string[]): string => names.map((name) => `“${name}”`).join(', ');
