import { Lock, Play } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { DEMO_ADDRESS, VARIANTS_DEMO_ADDRESS } from '../../../store/opening';
import { useStore } from '../../../store/store';
import { useTheme } from '../../../store/theme';
import { Button } from '../../controls/Button';
import icon from '../../icon.svg';
import { IS_SNAPSHOT, publishedLogdir } from '../page-kind';
import { ThemeButton } from '../ThemeButton';
import { LoadProgress } from './LoadProgress';
import { LogdirAlerts } from './LogdirAlerts';
import { AddressForm, LoadOnlySome, openTyped, PickButtons } from './OpenControls';
import { SnippetBox } from './SnippetBox';
import './open.css';

const CLUSTER_COMMAND = 'ssh -L 6006:localhost:6006 HOST rankboard LOGDIR --port 6006';

export function StartPage(): ReactElement {
  // A published folder and a snapshot carry the page without the demo.
  const hasDemo = publishedLogdir() === undefined && !IS_SNAPSHOT;
  return (
    <main className="start">
      <ThemeButton />
      <div className="start-column">
        <header className="stack">
          <h1 className="row">
            <img src={icon} alt="" width={32} height={32} />
            Rankboard
          </h1>
          <p className="muted">
            See every point of your TensorBoard logs, compare ranks, and find the one that misbehaves.
          </p>
        </header>
        <LogdirAlerts />
        <section className="drop-zone" aria-label="Open local files">
          <h2>Drop a logdir here</h2>
          <p className="muted">A folder, event files, or a .zip or .tar.gz of them</p>
          <PickButtons />
          <p className="row small muted">
            <Lock aria-hidden />
            Files stay on this computer: nothing is uploaded.
          </p>
          <LoadProgress />
        </section>
        <AddressForm />
        <LoadOnlySome />
        <section className="stack" aria-label="Logs on a cluster">
          <p className="muted">Logs on a cluster? Read them where they are, and open the address that this prints:</p>
          <SnippetBox snippet={CLUSTER_COMMAND} />
        </section>
      </div>
      {hasDemo && <Demos />}
    </main>
  );
}

function Demos(): ReactElement {
  const theme = useTheme();
  // This page also shows while a link's logs begin to load, and the picture must not hold them up.
  const [hasPicture] = useState(() => useStore.getState().opened.length === 0 && !location.search);
  return (
    <section className="stack start-demos" aria-label="Demos">
      {hasPicture && (
        <img
          src={`demo-pictures/${theme}.jpg`}
          alt="Rankboard with an experiment open: a list of runs, and charts of loss and accuracy with each line’s last value."
          width={1280}
          height={800}
        />
      )}
      <div className="row">
        <Button icon={Play} onClick={() => openTyped(DEMO_ADDRESS)}>
          Try the demo
        </Button>
        <span className="muted">Four ranks, one of them slow</span>
      </div>
      <div className="row">
        <Button icon={Play} onClick={() => openTyped(VARIANTS_DEMO_ADDRESS)}>
          Compare variants
        </Button>
        <span className="muted">Four variants with three seeds each, simulated</span>
      </div>
    </section>
  );
}
