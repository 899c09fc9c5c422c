import { silencesIn, watchedAfter } from '../analysis/jobs/watching';
import { messageOf } from '../format/error-message';
import { nextTask } from '../format/next-task';
import { type Catalog, EMPTY_CATALOG } from '../model/catalog';
import { groupingForFindings } from '../model/grouping';
import { type Changes, type ChangesQuery, type Cursor, jobsAfter, type Witness } from '../protocol/changes';
import { type Refusal, refusalOf } from '../protocol/requests';
import { pause } from '../sources/http/patience';
import { abandonRequests, type Connection, isTransient, setConnection } from './connection';
import { engineForOpened, serverEngine } from './engines';
import { hasUnfinishedWork, whenSettled } from './activity';
import { RedrawPace } from './redraw-pace';
import { selectJobEntries } from './selectors/findings';
import { selectHosts } from './selectors/hosts';
import { selectComparedGroups } from './selectors/runs';
import { selectSections } from './selectors/sections';
import { NOT_BY_USER, notify, type Outage, selectIsServed, type State, useStore } from './store';
import { withIdsForNames } from './view/run-references';
import { DEFAULT_VIEW } from './view/view';

// The page's one polling loop. Each poll sends the cursor from the last reply, and gets what has changed since.
//
// An engine's epoch changes when its server restarts. The poller then sends "witnesses", a few points that the old
// engine had. If the new one has them too, the logs are the same and the view stays; otherwise the page starts afresh.

/** A server that has stopped is noticed within this time, also where nothing is being followed. */
const HEARTBEAT_MS = 5000;
const HIDDEN_HEARTBEAT_MS = 60_000;
const FIRST_RETRY_MS = 500;
const SLOWEST_RETRY_MS = 3000;
/** Requests that keep failing while polls succeed are made again no faster than this. */
const RECHECK_MS = 500;
/** After a load, polling waits no longer than this for the charts. */
const LONGEST_DRAWING_MS = 2000;

const NO_CURSOR: Cursor = { revision: -1, stamps: {}, wantedMs: 0, isLoading: true };

/** Asks the engine what has changed, for as long as anything may, and brings the store up to date. */
export class Poller {
  private target: Omit<Connection, 'epoch'> | undefined;
  private epoch: string | undefined;
  private cursor = NO_CURSOR;
  private witnesses: Witness[] = [];
  /** True from finding a new epoch until the new engine has said whether it has the same logs. */
  private isRecovering = false;
  private looksAt: ChangesQuery['looksAt'];
  /** False once nothing will change by itself. A ping is then enough to notice an outage. */
  private expectsNews = true;
  /** True if the store's `revision` must go up even without new data, so that failed queries are asked again. */
  private owesRevision = false;
  private pace = new RedrawPace();
  private loop = new AbortController();
  private recheck: ReturnType<typeof setTimeout> | undefined;

  /** Call when what is open, or how it is read, has changed. */
  retarget(): void {
    const { opened, filter, view } = useStore.getState();
    const transport = engineForOpened();
    const scope = {
      logdirs: opened.map(({ key, place }) => ({ key, place })),
      filter,
      ranksFromTags: view.ranksFromTags,
      joinsResumed: view.joinsResumed,
    };
    if (transport !== this.target?.transport) {
      [this.epoch, this.witnesses, this.isRecovering] = [undefined, [], false];
      useStore.setState({ outage: undefined });
    }
    // The server may have read its logs long before this page came.
    if (transport === serverEngine()) this.looksAt = 'all';
    this.target = transport && { transport, scope };
    this.cursor = {
      ...NO_CURSOR,
      stamps: transport ? { ...this.cursor.stamps, findings: undefined, jobs: undefined } : {},
    };
    this.owesRevision = true;
    this.pace = new RedrawPace();
    if (!transport) {
      setConnection(undefined);
      useStore.setState({ catalog: EMPTY_CATALOG, logdirs: [] });
    }
    this.restart();
  }

  /** Polls now. With `looksAtLogs`, the engine also checks the followed logs at once, and not at its next interval. */
  restart({ looksAtLogs = false } = {}): void {
    if (looksAtLogs) this.looksAt ??= 'followed';
    this.expectsNews = true;
    this.resume();
  }

  /** Stops polling during a command, so that an older reply cannot be taken for its result. */
  async restartAfter(command: () => unknown): Promise<void> {
    this.loop.abort();
    try {
      await command();
    } catch (error) {
      if (!isTransient(error)) notify('warning', messageOf(error));
    }
    this.cursor = { ...this.cursor, isLoading: true };
    this.pace = new RedrawPace();
    this.restart();
  }

  /** Call when a request has found the engine gone or changed. */
  checkConnectionSoon(): void {
    this.recheck ??= setTimeout(() => {
      this.recheck = undefined;
      this.owesRevision = true;
      this.restart();
    }, RECHECK_MS);
  }

  stop(): void {
    clearTimeout(this.recheck);
    this.recheck = undefined;
    this.loop.abort();
  }

  private resume(): void {
    this.loop.abort();
    this.loop = new AbortController();
    if (this.target) void this.run(this.target, this.loop.signal);
  }

  private async run(target: Omit<Connection, 'epoch'>, signal: AbortSignal): Promise<void> {
    const isServed = target.transport === serverEngine();
    for (let failures = 0; !signal.aborted;) {
      let waitMs: number;
      try {
        waitMs =
          this.expectsNews || this.isRecovering ? await this.poll(target, signal) : await this.ping(target, signal);
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        const refusal = refusalOf(error);
        if (!isServed)
          return notify(
            'warning',
            `Rankboard’s engine failed (${refusal.message}). Reload the page, and open the logs again.`,
          );
        this.noteFailure(refusal);
        waitMs =
          refusal.kind === 'outdated' && failures === 0
            ? 0
            : Math.min(SLOWEST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures);
        failures++;
      }
      if (isServed) waitMs = Math.min(waitMs, document.hidden ? HIDDEN_HEARTBEAT_MS : HEARTBEAT_MS);
      if (waitMs === Infinity || signal.aborted) return;
      if (waitMs > 0) await pause(waitMs, signal).catch(() => {});
    }
  }

  private async ping(target: Omit<Connection, 'epoch'>, signal: AbortSignal): Promise<number> {
    const { epoch } = await target.transport.ask(
      'ping',
      { epoch: this.epoch, scope: target.scope, args: null },
      signal,
    );
    setConnection({ ...target, epoch });
    if (this.owesRevision) useStore.setState(({ revision }) => ({ revision: revision + 1, outage: undefined }));
    this.owesRevision = false;
    return Infinity;
  }

  /** Returns the milliseconds until the next poll. */
  private async poll(target: Omit<Connection, 'epoch'>, signal: AbortSignal): Promise<number> {
    const { view, logdirs } = useStore.getState();
    const args: ChangesQuery = {
      cursor: this.cursor,
      grouping: groupingForFindings(view.grouping),
      isLive: view.isLive,
      isPageHidden: document.hidden,
      looksAt: this.looksAt,
      skipsData: this.isRecovering || !this.pace.isDue(logdirs, performance.now(), hasUnfinishedWork()),
      witnesses: this.isRecovering ? this.witnesses : undefined,
    };
    const changes = await target.transport.ask('changes', { epoch: this.epoch, scope: target.scope, args }, signal);
    const catalog = changes.catalog && (await prepared({ ...useStore.getState().catalog, ...changes.catalog }));
    signal.throwIfAborted();
    const hasNewData = changes.cursor.revision !== this.cursor.revision;
    const endsLongLoad = this.cursor.isLoading && !changes.cursor.isLoading && this.pace.isLong(performance.now());
    [this.epoch, this.cursor, this.looksAt] = [changes.epoch, changes.cursor, undefined];
    this.expectsNews = changes.nextPollMs !== undefined;
    // Until the new engine has read everything, the page keeps what the old one gave it.
    if (this.isRecovering && changes.cursor.isLoading) {
      this.setOutage({ kind: 'restarting', message: '' });
      return 0;
    }
    this.isRecovering = false;
    this.witnesses = changes.witnesses;
    setConnection({ ...target, epoch: changes.epoch });
    const isRedraw = hasNewData || this.owesRevision;
    this.owesRevision = false;
    applyChanges(changes, catalog, isRedraw);
    if (hasNewData && useStore.getState().catalog.tags.length > 0)
      this.pace.noteRedraw(changes.logdirs, performance.now());
    // The next poll starts the search for findings, which would take processor time from the charts.
    if (endsLongLoad) await untilDrawn();
    return changes.nextPollMs ?? Infinity;
  }

  private noteFailure({ kind, ...rest }: Refusal): void {
    abandonRequests();
    this.owesRevision = true;
    if (kind === 'outdated') {
      this.isRecovering = true;
      [this.epoch, this.cursor] = [undefined, { ...NO_CURSOR, stamps: this.cursor.stamps }];
    } else {
      const hasOwnWords = kind === 'unreachable' || kind === 'unknown-logdir' || kind === 'other-version';
      this.setOutage({ kind: hasOwnWords ? kind : 'refused', ...rest });
    }
  }

  private setOutage(outage: Outage): void {
    if (JSON.stringify(outage) !== JSON.stringify(useStore.getState().outage)) useStore.setState({ outage });
  }
}

function untilDrawn(): Promise<void> {
  return new Promise((resolve) => {
    const cancel = whenSettled(resolve);
    setTimeout(() => (cancel(), resolve()), LONGEST_DRAWING_MS);
  });
}

/**
 * Works out what the page derives from a new catalog, each part in a task of its own. With thousands of runs or tags,
 * doing all of it in the render would freeze the page. The selectors remember their results.
 */
async function prepared(catalog: Catalog): Promise<Catalog> {
  for (const select of [selectComparedGroups, selectHosts, selectJobEntries, selectSections]) {
    await nextTask();
    select({ ...useStore.getState(), catalog });
  }
  await nextTask();
  return catalog;
}

function applyChanges(changes: Changes, newCatalog: Catalog | undefined, isRedraw: boolean): void {
  const { logdirs, findings, hasWitnesses } = changes;
  if (hasWitnesses === false) {
    const { freshStarts, view } = useStore.getState();
    const fresh = {
      ...DEFAULT_VIEW,
      isLive: view.isLive,
      ranksFromTags: view.ranksFromTags,
      joinsResumed: view.joinsResumed,
    };
    useStore.setState({
      view: fresh,
      zoomHistory: [],
      findings: undefined,
      watchedJobs: [],
      gesture: undefined,
      freshStarts: freshStarts + 1,
    });
    const names = logdirs.map(({ name }) => `“${name}”`).join(', ');
    notify('warning', `The server came back with other logs in ${names}, so the page has started afresh.`);
  }
  // A server prints its notices on its terminal, so only those of the page's own engine pop up. The Files tab has all.
  const known = new Set(useStore.getState().logdirs.flatMap(({ notices }) => notices));
  if (!selectIsServed(useStore.getState()))
    for (const notice of logdirs.flatMap(({ notices }) => notices)) if (!known.has(notice)) notify('info', notice);
  useStore.setState((state) => {
    const catalog = newCatalog ?? state.catalog;
    const view = newCatalog ? withIdsForNames(state.view, catalog) : state.view;
    return {
      logdirs,
      catalog,
      outage: undefined,
      revision: state.revision + Number(isRedraw),
      ...(findings !== undefined && { findings: findings ?? undefined }),
      ...jobsPartOf(state, changes),
      ...(view !== state.view && { view, gesture: NOT_BY_USER }),
    };
  });
}

/** `silences` keeps its identity while its contents are the same, or every poll would redraw every chart. */
function jobsPartOf(state: State, changes: Changes): Partial<State> {
  const [jobs, { logdirs }] = [jobsAfter(state.jobs, changes), changes];
  if (!jobs) return { jobs };
  const followed = new Set(logdirs.filter(({ isFollowing }) => isFollowing).map(({ name }) => name));
  const watchedJobs = watchedAfter(state.watchedJobs, jobs, ({ logdir }) => followed.has(logdir));
  const silences = silencesIn(jobs, watchedJobs);
  return { jobs, watchedJobs, ...(JSON.stringify(silences) !== JSON.stringify(state.silences) && { silences }) };
}
