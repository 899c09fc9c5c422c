import type { Engine } from '../../engine/engine';
import type { Change } from '../../engine/ingest/logdir';
import type { LogdirStatus } from '../../engine/status';
import type { Catalog } from '../../model/catalog';

export interface Update {
  logdirs: LogdirStatus[];
  /** Present when the charts should ask again. */
  revision?: number;
  /** The parts that changed, if any did. */
  catalog?: Partial<Catalog>;
}

const PROGRESS_MS = 200;
const FIRST_REDRAW_MS = 1500;
const SLOWEST_REDRAW_MS = 3000;
/** A redraw this close to the last would only delay it. */
const NEAR_END_MS = 1200;
/** An update may take at most this share of the engine's time. */
const BUSY_SHARE = 0.1;

const sumOf = (logdirs: LogdirStatus[], field: 'bytes' | 'bytesRead'): number =>
  logdirs.reduce((sum, logdir) => sum + logdir[field], 0);

/** Turns the engine's stream of changes into a few updates: the first data and the end at once, the rest ever less often. */
export class Updates {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private isUrgent = false;
  private costMs = 0;
  private sentRevision = 0;
  private sentCatalog: Catalog | undefined;
  private readonly sentTexts = new Map<string, string>();
  private drawn = { atMs: 0, bytesRead: 0 };
  private redrawAt = 0;
  private redrawWaitMs = FIRST_REDRAW_MS;

  constructor(
    private readonly engine: Engine,
    private readonly send: (update: Update) => void,
  ) {}

  notice(change: Change): void {
    const isFirstData = change === 'shape' && !this.sentCatalog?.tags.length;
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
    const isDue =
      !this.isLoading() ||
      !this.sentCatalog?.tags.length ||
      (start >= this.redrawAt && !this.isNearEnd(update.logdirs, start));
    if (engine.revision !== this.sentRevision && isDue) {
      const { catalog } = engine.dataset;
      update.revision = this.sentRevision = engine.revision;
      if (catalog !== this.sentCatalog) update.catalog = this.changesIn((this.sentCatalog = catalog));
      this.redrawAt = start + this.redrawWaitMs;
      if (catalog.tags.length > 0) this.redrawWaitMs = SLOWEST_REDRAW_MS;
    }
    if (update.revision !== undefined) this.drawn = { atMs: start, bytesRead: sumOf(update.logdirs, 'bytesRead') };
    if (!this.isLoading()) this.redrawWaitMs = FIRST_REDRAW_MS;
    this.send(update);
    this.costMs = performance.now() - start;
    if (engine.revision !== this.sentRevision) this.notice('progress');
  }

  /** Most of a rebuilt catalog is as before, and each new part renders whatever shows it again. */
  private changesIn(catalog: Catalog): Update['catalog'] {
    const changed = Object.entries(catalog).filter(([part, value]) => {
      const [text, sent] = [JSON.stringify(value), this.sentTexts.get(part)];
      this.sentTexts.set(part, text);
      return text !== sent;
    });
    return changed.length > 0 ? Object.fromEntries(changed) : undefined;
  }

  /** Judged by the pace since the last redraw. A size that is unknown, or passed, says nothing. */
  private isNearEnd(logdirs: LogdirStatus[], nowMs: number): boolean {
    const [read, all] = [sumOf(logdirs, 'bytesRead'), sumOf(logdirs, 'bytes')];
    const sinceMs = nowMs - this.drawn.atMs;
    const leftMs = (sinceMs * (all - read)) / (read - this.drawn.bytesRead);
    return leftMs > 0 && leftMs < NEAR_END_MS && nowMs < this.redrawAt + NEAR_END_MS;
  }

  private isLoading(): boolean {
    return this.engine.logdirs.some((logdir) => logdir.isLoading);
  }
}
