import { Lock, Play } from 'lucide-react';
import type { ReactElement } from 'react';
import { DEMO_ADDRESS } from '../../../store/opening';
import { Button } from '../../controls/Button';
import icon from '../../icon.svg';
import { IS_SNAPSHOT, publishedLogdir } from '../page-kind';
import { ThemeButton } from '../ThemeButton';
import { LoadProgress } from './LoadProgress';
import { LogdirAlerts } from './LogdirAlerts';
import { AddressForm, LoadOnlySome, openTyped, PickButtons } from './OpenControls';
import './open.css';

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
          <p className="muted">TensorBoard logs with every point kept, ranks side by side, and the odd one named.</p>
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
        <div className="start-foot">
          <LoadOnlySome />
          {hasDemo && (
            <Button look="quiet" icon={Play} onClick={() => openTyped(DEMO_ADDRESS)}>
              Try the demo
            </Button>
          )}
        </div>
      </div>
    </main>
  );
}
