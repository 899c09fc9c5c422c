import type { Engine } from '../engine/engine';
import type { Change } from '../engine/loading/logdir';
import type { LogdirStatus } from '../engine/status';
import type { Catalog } from '../model/catalog';

export interface Update {
  logdirs: LogdirStatus[];
  /** Present when the charts should ask again. */
  revision?: number;
  /** Present when the runs or tags may have changed. */
  catalog?: Catalog;
}

const PROGRESS_MS = 200;
const FIRST_REDRAW_MS = 600;
const SLOWEST_REDRAW_MS = 3000;
/** An update may take at most this share of the engine's time. */
const BUSY_SHARE = 0.1;

/** Turns the engine's stream of changes into a few updates: the first data and the end at once, the rest ever less often. */
export class Updates {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private isUrgent = false;
  private costMs = 0;
  private sentRevision = 0;
  private sentCatalog: Catalog | undefined;
  private sentText = '';
  private redrawAt = 0;
  private redrawWaitMs = FIRST_REDRAW_MS;

  constructor(
    private readonly engine: Engine,
    private readonly send: (update: Update) => void,
  ) {}

  notice(change: Change): void {
    const isFirstData = change === 'shape' && !this.sentCatalog?.runs.length;
    const isUrgent = isFirstData || (change === 'shape' && !this.isLoading());
    if (this.timer !== undefined && (this.isUrgent || !isUrgent)) return;
    clearTimeout(this.timer);
    this.isUrgent = isUrgent;
    this.timer = setTimeout(() => this.flush(), isUrgent ? 0 : Math.max(PROGRESS_MS, this.costMs / BUSY_SHARE));
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const start = performance.now();
    const { engine } = this;
    const update: Update = { logdirs: engine.status() };
    const isDue = !this.isLoading() || !this.sentCatalog?.runs.length || start >= this.redrawAt;
    if (engine.revision !== this.sentRevision && isDue) {
      const { catalog } = engine.dataset;
      update.revision = this.sentRevision = engine.revision;
      // A rebuilt catalog is often the same, and a new one renders the whole page again.
      const text = catalog === this.sentCatalog ? this.sentText : JSON.stringify(catalog);
      if (text !== this.sentText) update.catalog = catalog;
      [this.sentCatalog, this.sentText] = [catalog, text];
      this.redrawAt = start + this.redrawWaitMs;
      if (catalog.runs.length > 0) this.redrawWaitMs = Math.min(SLOWEST_REDRAW_MS, 2 * this.redrawWaitMs);
    }
    if (!this.isLoading()) this.redrawWaitMs = FIRST_REDRAW_MS;
    this.send(update);
    this.costMs = performance.now() - start;
    if (engine.revision !== this.sentRevision) this.notice('progress');
  }

  private isLoading(): boolean {
    return this.engine.logdirs.some((logdir) => logdir.isLoading);
  }
}
