import { EngineRefusal, refuse, type Scope } from '../../protocol/requests';
import type { Source } from '../../sources/source';
import type { Member } from '../collection';
import type { Engine } from '../engine';
import type { LogdirOptions } from '../ingest/logdir';
import type { Load } from '../load';

/** A logdir that clients may name. */
export interface Mount {
  /** Makes a source for each load, since a source remembers what it has listed. */
  source(): Source;
  options: Omit<LogdirOptions, 'filter'>;
}

interface Held {
  load: Load;
  askedAtMs: number;
  /** The server started it before any client asked, and keeps it when none does. */
  isPinned: boolean;
}

/** A page that is open asks every few seconds, and a hidden one every minute. */
const UNWATCHED_MS = 15_000;
const ABANDONED_MS = 300_000;
const MAX_LOADS_PER_MOUNT = 8;

/** The loads of each logdir. A filter leaves data unread, so each has its own load, which clients share. */
export class Mounts {
  private readonly mounts = new Map<string, Mount & { loads: Map<string, Held> }>();
  /** Filters whose loads hit a limit, and were ended to make room for another filter's. */
  private readonly evicted = new Set<string>();

  /** With `hasOneClient`, a new filter ends the load of the one before. */
  constructor(
    private readonly engine: Engine,
    private readonly hasOneClient: boolean,
    private readonly onRemove: (load: Load) => void,
  ) {}

  /** Mounting a key again keeps its loads, and has them read on through the new source and options. */
  add(key: string, mount: Mount): void {
    const loads = this.mounts.get(key)?.loads ?? new Map<string, Held>();
    this.mounts.set(key, { ...mount, loads });
    for (const { load } of loads.values()) {
      load.logdir.source = mount.source();
      Object.assign(load.logdir.options, mount.options);
      void load.follower.load();
    }
  }

  remove(key: string): void {
    const loads = this.mounts.get(key)?.loads ?? new Map<string, Held>();
    for (const filterKey of loads.keys()) this.end(loads, filterKey);
    this.mounts.delete(key);
  }

  /** Only a poll may start a load, so that a late query cannot bring back one that has ended. */
  membersOf({ logdirs, filter }: Scope, use: 'query' | 'poll' | 'pin'): Member[] {
    const { runs, excludeRuns, tags, excludeTags } = filter;
    const isOneOfSeveral = logdirs.length > 1 && Boolean(runs || excludeRuns);
    const filterKey = JSON.stringify([runs || '', excludeRuns || '', tags || '', excludeTags || '', isOneOfSeveral]);
    const mounts = logdirs.map(({ key }) => this.mounts.get(key) ?? this.refuseUnknown());
    const members = mounts.map(({ loads, source, options }, at): Member => {
      let held = loads.get(filterKey);
      if (!held) {
        if (use === 'query') refuse('outdated', 'These logs are no longer open.');
        this.makeRoom(loads, filterKey);
        const { load } = this.engine.open(source(), { ...options, filter, isOneOfSeveral });
        loads.set(filterKey, (held = { load, askedAtMs: 0, isPinned: use === 'pin' }));
      }
      held.askedAtMs = performance.now();
      return { ...logdirs[at], load: held.load };
    });
    if (use === 'poll' && !this.hasOneClient) this.endAbandoned();
    return members;
  }

  private makeRoom(loads: Map<string, Held>, wanted: string): void {
    for (const [filterKey, { load, askedAtMs, isPinned }] of loads) {
      // A load that hit the limit holds all the memory, and its message tells the user to narrow the filter, so it
      // makes way for the new one. A filter that was evicted evicts no other, or two tabs would take turns for ever.
      const isAtLimit = load.logdir.failure?.kind === 'limit' && !this.evicted.has(wanted);
      if (isAtLimit) this.evicted.add(filterKey);
      const isUnwatched = !isPinned && performance.now() - askedAtMs > UNWATCHED_MS;
      if (this.hasOneClient || isAtLimit || isUnwatched) this.end(loads, filterKey);
    }
    if (loads.size >= MAX_LOADS_PER_MOUNT) refuse('busy', `These logs are open under ${loads.size} other filters.`);
  }

  private endAbandoned(): void {
    for (const { loads } of this.mounts.values()) {
      for (const [filterKey, { askedAtMs, isPinned }] of loads) {
        if (!isPinned && performance.now() - askedAtMs > ABANDONED_MS) this.end(loads, filterKey);
      }
    }
  }

  private end(loads: Map<string, Held>, filterKey: string): void {
    const { load } = loads.get(filterKey) as Held;
    loads.delete(filterKey);
    this.engine.remove(load);
    this.onRemove(load);
  }

  private refuseUnknown(): never {
    const logdirs = [...this.mounts].map(([key, { source, options }]) => ({
      key,
      name: options.name ?? source().name,
    }));
    throw new EngineRefusal({ kind: 'unknown-logdir', message: 'That logdir is not being served.', logdirs });
  }
}
