import { bytesOf, copyOf, joinBytes } from '../bytes';
import { LIMITS } from '../limits';
import { CLOSE_LIST, LooseJson, MALFORMED, NEEDS_MORE, OPEN_OBJECT } from './loose-json';
import { type EventKind, EventsBuilder, KIND, type Trace } from './trace';

// Reads a trace in Chrome's format as it streams by. Only the list of events is parsed. What lies around it can hold
// raw log lines, so the few facts there are found by pattern, as is the next event after damage.

const BARE_LIST_START = /^(\xef\xbb\xbf)?\s*\[/;
/** What ends each state but `events`: before the list, lost in damage within it, and after it. */
const SOUGHT = {
  before: /"traceEvents"\s*:\s*\[/,
  lost: /\{\s*"(ph|name|cat|args|pid|ts|dur)"\s*:/,
  // Damage can look like the list's end.
  after: /\{\s*"ph"\s*:/,
};
/** A pattern above fits in so many bytes, and so does the start of an event that a damaged one ran into. */
const PATTERN_BYTES = 256;
const SEARCH_BYTES = 2 ** 14;
/** Put after the last byte, since a string's end is known only by what follows it. */
const CLOSING = bytesOf('\n,');
const MAX_AROUND_BYTES = 2 ** 24;
/** Times past this, some centuries, would make every sum meaningless. */
const MAX_US = 1e17;

/** One character a byte, so that a match's index is a place in the bytes. */
const bytewise = new TextDecoder('latin1');

const CPU_KINDS = new Map<string, EventKind | null>([
  ['user_annotation', KIND.annotation],
  ['python_function', KIND.python],
  ...['Runtime', 'cuda_runtime', 'cuda_driver', 'mtia_runtime', 'xpu_runtime', 'overhead'].map(
    (category) => [category, KIND.runtime] as const,
  ),
  // These span the whole trace, repeat the CPU's annotations, or wait for a whole GPU.
  ...['Trace', 'gpu_user_annotation', 'cuda_sync'].map((category) => [category, null] as const),
]);

/** Null for what is not kept. */
function kindOf(category: string, hasStream: boolean): EventKind | null {
  const onCpu = CPU_KINDS.get(category);
  if (!hasStream) return onCpu === undefined ? KIND.operator : onCpu;
  if (category === 'cuda_sync') return KIND.sync;
  if (onCpu === null) return null;
  return /mem(cpy|set)$/i.test(category) ? KIND.memory : KIND.kernel;
}

export class TraceParser {
  private state: 'before' | 'events' | 'lost' | 'after' = 'before';
  private readonly json = new LooseJson();
  private readonly builder = new EventsBuilder();
  private readonly threadNames = new Map<string, string>();
  private held: Uint8Array[] = [];
  private heldBytes = 0;
  /** An unfinished event is tried again once its bytes have doubled, which keeps the work linear. */
  private wantedBytes = 0;
  private isClosed = false;
  private around = '';
  private originUs = NaN;
  private textBytes = 0;
  private damagedPlaces = 0;
  private leftOut = 0;

  /** The chunk may be reused afterwards. */
  push(chunk: Uint8Array): void {
    this.textBytes += chunk.length;
    this.heldBytes += chunk.length;
    const waits = this.heldBytes < this.wantedBytes;
    this.held.push(waits ? copyOf(chunk) : chunk);
    if (!waits) this.read();
  }

  /** Undefined if no list of events was met. */
  finish(): Trace | undefined {
    this.held.push(CLOSING);
    this.isClosed = true;
    this.read();
    if (this.state === 'before') return undefined;
    const [{ builder, textBytes, damagedPlaces, leftOut }, rest] = [this, bytewise.decode(this.held[0])];
    const around = this.around + rest;
    const distributed = around.slice(around.search(/"distributedInfo"\s*:\s*\{|$/));
    const numberIn = (text: string, key: string): number | undefined => {
      const digits = new RegExp(`"${key}"\\s*:\\s*"?(\\d{1,19})`).exec(text)?.[1];
      return digits === undefined ? undefined : Number(digits);
    };
    for (const [key, name] of this.threadNames) builder.relabel(key, name);
    const facts = {
      rank: numberIn(distributed, 'rank'),
      worldSize: numberIn(distributed, 'world_size'),
      originUs: (this.originUs || 0) + (numberIn(around, 'baseTimeNanoseconds') ?? 0) / 1000,
      events: builder.count,
      isCut: this.state === 'events' || (this.state === 'lost' && !/\]/.test(rest)),
    };
    return { facts: { ...facts, textBytes, damagedPlaces, leftOut }, events: builder.take() };
  }

  private read(): void {
    const { json } = this;
    json.bytes = this.held.length === 1 ? this.held[0] : joinBytes(this.held);
    json.at = 0;
    while (this.state === 'events' ? this.readEvents() : this.search(this.state));
    if (json.bytes.length - json.at > LIMITS.traceEventBytes) this.loseTrack(json.bytes.length);
    this.held = [copyOf(json.bytes.subarray(json.at))];
    this.heldBytes = this.held[0].length;
    this.wantedBytes = Math.max(2 * this.heldBytes, PATTERN_BYTES);
  }

  /** Looks for the events' start, or for the next event. False once the bytes are used up. */
  private search(state: keyof typeof SOUGHT): boolean {
    const { json } = this;
    const text = bytewise.decode(json.bytes.subarray(json.at, json.at + SEARCH_BYTES));
    const bare = state === 'before' && this.around === '' ? BARE_LIST_START.exec(text) : null;
    const found = bare ?? SOUGHT[state].exec(text);
    const used = found ? found.index + (state === 'before' ? found[0].length : 0) : text.length - PATTERN_BYTES;
    if (!found && used <= 0) return false;
    if (this.around.length < MAX_AROUND_BYTES) this.around += text.slice(0, used);
    json.at += used;
    if (found) this.state = 'events';
    return true;
  }

  /** False once the bytes are used up. */
  private readEvents(): boolean {
    const { json } = this;
    let start = json.at;
    try {
      for (; json.peekItem() === OPEN_OBJECT; start = json.at) {
        start = json.at++;
        this.readEvent();
      }
      if (json.peek() !== CLOSE_LIST) throw MALFORMED;
      this.state = 'after';
    } catch (error) {
      const isAtCut = this.isClosed && json.at >= json.bytes.length - CLOSING.length;
      if (error === NEEDS_MORE || isAtCut) return ((json.at = start), false);
      if (error !== MALFORMED) throw error;
      this.loseTrack(Math.max(start + 1, json.at - PATTERN_BYTES));
    }
    return true;
  }

  private loseTrack(goesOnAt: number): void {
    [this.state, this.json.at] = ['lost', goesOnAt];
    this.damagedPlaces++;
  }

  private readEvent(): void {
    const { json } = this;
    let phase = '',
      category = '',
      name = '',
      process = '',
      thread = '',
      label = '';
    let wholeUs = NaN,
      fractionUs = 0,
      lengthUs = NaN,
      stream = NaN,
      correlation = 0;
    for (let key; (key = json.key()) !== undefined;) {
      if (key === 'ph') phase = json.text();
      else if (key === 'cat') category = json.text();
      else if (key === 'name') name = json.text();
      else if (key === 'pid') process = json.text();
      else if (key === 'tid') thread = json.text();
      else if (key === 'ts') [wholeUs, fractionUs] = [json.number(), json.fraction];
      else if (key === 'dur') lengthUs = json.number() + json.fraction;
      else if (key !== 'args' || json.peek() !== OPEN_OBJECT) json.skip();
      else
        for (json.at++; (key = json.key()) !== undefined;) {
          if (key === 'stream') stream = json.number();
          else if (key === 'correlation') correlation = json.number();
          else if (key === 'name') label = json.text();
          else json.skip();
        }
    }
    if (phase === 'M' && name === 'thread_name' && label && this.threadNames.size < LIMITS.traceTracks)
      this.threadNames.set(`thread ${process} ${thread}`, label.trim().slice(0, PATTERN_BYTES));
    const kind = phase === 'X' ? kindOf(category, stream >= 0) : null;
    if (kind === null) return;
    const place = kind >= KIND.kernel ? 'stream' : kind === KIND.python ? 'python' : 'thread';
    const own = place === 'stream' ? stream : thread;
    const isSound = Math.abs(wholeUs) < MAX_US && lengthUs >= 0 && lengthUs < MAX_US;
    const track =
      isSound && this.builder.count < LIMITS.traceEvents
        ? this.builder.trackFor(`${place} ${process} ${own}`, () => ({
            place,
            label:
              place === 'stream'
                ? `stream ${own} (GPU ${process})`
                : `${place === 'python' ? 'Python' : 'thread'} ${own}`,
          }))
        : undefined;
    if (track === undefined) return void this.leftOut++;
    if (this.builder.count === 0) this.originUs = wholeUs;
    this.builder.add(name, kind, track, wholeUs - this.originUs + fractionUs, lengthUs, correlation);
  }
}
