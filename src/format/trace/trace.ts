import { LIMITS } from '../limits';

/** What an event is, whichever way its version of the profiler spells that. Those from `kernel` on run on a GPU. */
export const KIND = { operator: 0, annotation: 1, python: 2, runtime: 3, kernel: 4, memory: 5, sync: 6 } as const;
export type EventKind = (typeof KIND)[keyof typeof KIND];

/** A thread, the Python calls of one, or a GPU's stream. */
export interface Track {
  label: string;
  place: 'thread' | 'python' | 'stream';
}

/** The events that have a length, in the order written. Event i is entry i of each column. */
export interface TraceEvents {
  /** From `TraceFacts.originUs`, and maybe before it. */
  startUs: Float64Array;
  lengthUs: Float64Array;
  /** Shared by GPU work and the call that launched it; 0 for none. */
  correlation: Uint32Array;
  name: Uint32Array;
  track: Uint16Array;
  kind: Uint8Array;
  names: string[];
  tracks: Track[];
}

export interface TraceFacts {
  rank?: number;
  worldSize?: number;
  /** Since the Unix epoch, on its host's clock. */
  originUs: number;
  events: number;
  /** The size of its text, once unpacked. */
  textBytes: number;
  /** It ends among its events. */
  isCut: boolean;
  /** Places where bytes between the events made no sense. */
  damagedPlaces: number;
  /** Events past a limit, and those whose times are no numbers. */
  leftOut: number;
}

export interface Trace {
  facts: TraceFacts;
  events: TraceEvents;
}

const OTHER_NAMES = '(names past the limit)';
const FIRST_ROOM = 2 ** 12;

function resized<Column extends { subarray(start: number, end: number): Column; set(from: never): void }>(
  column: Column,
  length: number,
): Column {
  const next = new (column.constructor as new (length: number) => Column)(length);
  next.set(column.subarray(0, length) as never);
  return next;
}

/** Columns that grow, with each name and each track held once. */
export class EventsBuilder {
  count = 0;
  private readonly nameIds = new Map<string, number>();
  private readonly trackIds = new Map<string, number>();
  private nameLength = 0;
  private readonly all: TraceEvents = {
    startUs: new Float64Array(),
    lengthUs: new Float64Array(),
    correlation: new Uint32Array(),
    name: new Uint32Array(),
    track: new Uint16Array(),
    kind: new Uint8Array(),
    names: [OTHER_NAMES],
    tracks: [],
  };

  /** Undefined past the limit. */
  trackFor(key: string, describe: () => Track): number | undefined {
    if (!this.trackIds.has(key) && this.trackIds.size < LIMITS.traceTracks)
      this.trackIds.set(key, this.all.tracks.push(describe()) - 1);
    return this.trackIds.get(key);
  }

  relabel(key: string, label: string): void {
    const track = this.all.tracks[this.trackIds.get(key) ?? -1];
    if (track) track.label = label;
  }

  add(name: string, kind: EventKind, track: number, startUs: number, lengthUs: number, correlation: number): void {
    const [{ all }, at] = [this, this.count++];
    if (at === all.kind.length) this.resize(Math.max(FIRST_ROOM, Math.ceil(1.5 * at)));
    all.startUs[at] = startUs;
    all.lengthUs[at] = lengthUs;
    all.correlation[at] = correlation;
    all.name[at] = this.nameIds.get(name) ?? this.addName(name, kind);
    all.track[at] = track;
    all.kind[at] = kind;
  }

  take(): TraceEvents {
    this.resize(this.count);
    return this.all;
  }

  /** Python's calls, whose names hold addresses, may take only half the room, so that operators and steps keep theirs. */
  private addName(name: string, kind: EventKind): number {
    const share = kind === KIND.python ? 0.5 : 1;
    if (this.nameIds.size >= share * LIMITS.traceNames || this.nameLength >= share * LIMITS.traceNameBytes) return 0;
    this.nameLength += name.length;
    this.nameIds.set(name, this.all.names.length);
    return this.all.names.push(name) - 1;
  }

  private resize(length: number): void {
    for (const column of ['startUs', 'lengthUs', 'correlation', 'name', 'track', 'kind'] as const)
      Object.assign(this.all, { [column]: resized(this.all[column], length) });
  }
}
