import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bytesOf, joinBytes } from '../bytes';
import { LIMITS } from '../limits';
import { eventText, traceText } from '../testing/write-trace';
import { KIND, type Trace } from './trace';
import { TraceParser } from './trace-parser';

function parse(given: string | Uint8Array, chunkBytes = 2 ** 16): Trace | undefined {
  const [bytes, parser, reused] = [
    typeof given === 'string' ? bytesOf(given) : given,
    new TraceParser(),
    new Uint8Array(chunkBytes),
  ];
  for (let at = 0; at < bytes.length; at += chunkBytes) {
    const chunk = bytes.subarray(at, at + chunkBytes);
    reused.set(chunk);
    parser.push(reused.subarray(0, chunk.length));
  }
  return parser.finish();
}

const namesIn = (trace: Trace | undefined): string[] =>
  Array.from(trace?.events.name ?? [], (id) => trace?.events.names[id] ?? '');
const around = (event: string, tail = ''): string =>
  `{"traceEvents": [\n${eventText('cpu_op', 'first', 1, 1, 1)}${event}${eventText('cpu_op', 'last', 1, 9, 1).slice(0, -2)}]${tail}}`;
const WHOLE = { isCut: false, damagedPlaces: 0, leftOut: 0 };
const TEXT = traceText({ gpu: 'cuda', steps: [1, 2], operators: 2 }, 3);
const NAMES = namesIn(parse(TEXT));

it('reads valid JSON as JSON.parse does, however it is laid out and split', () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'"\\,:{}[] \na', 'é', '", "pid": ') });
  const event = fc.record({
    args: fc.dictionary(awkward, fc.oneof(awkward, fc.array(awkward), fc.jsonValue({ maxDepth: 2 }))),
    name: fc.oneof(awkward, fc.string({ unit: 'grapheme' })),
    ph: fc.constant('X'),
    ts: fc.integer({ min: -1e6, max: 1e6 }).map((ns) => ns / 1000),
    dur: fc.double({ min: 0, max: 1e9, noNaN: true }),
  });
  fc.assert(
    fc.property(
      fc.array(event, { minLength: 1 }),
      fc.nat(2),
      fc.boolean(),
      fc.integer({ min: 1, max: 600 }),
      (events, indent, isBare, chunk) => {
        const trace = parse(JSON.stringify(isBare ? events : { traceEvents: events }, null, indent), chunk) as Trace;
        expect(trace.facts).toMatchObject(WHOLE);
        expect(namesIn(trace)).toEqual(events.map(({ name }) => name));
        events.forEach(({ ts, dur }, at) => {
          expect(trace.facts.originUs + trace.events.startUs[at]).toBeCloseTo(ts, 6);
          expect(trace.events.lengthUs[at]).toBeCloseTo(dur, 5);
        });
      },
    ),
  );
});

it.each([
  ['a bare word', 'x', '"Grid": N/A, "List": [N/A, nan, -inf]'],
  ['a key without a value', 'x', '"Process Group Description": , "Last": '],
  ['backslashes', 'C:\\Users\\me\\train.py(3): main', '"File": "D:\\data\\"'],
  ['a last backslash', 'C:\\Users\\', undefined],
  ['quotes', '<string>(1): print("a", "b")', '"Call stack": "say("hi");", "Inputs": ["a "b" c", ""]'],
  ['a line break and control characters', 'one\ntwo\x01\t', undefined],
])('reads what PyTorch writes with %s', (_, name, args) => {
  for (const chunk of [1, 4096]) {
    const trace = parse(around(eventText('python_function', name, 1, 5, 2, args)), chunk);
    expect(namesIn(trace)).toEqual(['first', name, 'last']);
    expect(trace?.facts).toMatchObject(WHOLE);
    expect(trace?.events.lengthUs[1]).toBe(2);
  }
});

it('reads bytes that are no UTF-8, and facts that follow a raw log', () => {
  const tail =
    ', "INFO": ["said "no", then ] and {"], "distributedInfo": {"pg_config": [{"ranks": [0]}], "rank": 7, "world_size": 8}';
  const [before, after] = around(eventText('cpu_op', 'a|b', 1, 5, 2), tail).split('|');
  const trace = parse(joinBytes([bytesOf(before), Uint8Array.of(0xff), bytesOf(after)]));
  expect(namesIn(trace)[1]).toBe('a\uFFFDb');
  expect(trace?.facts).toMatchObject({ ...WHOLE, rank: 7, worldSize: 8 });
});

it('keeps nanoseconds beside a time since 1970', () => {
  const event = (ts: string): string => `{"ph":"X","name":"a","ts":${ts},"dur":1}`;
  expect(parse(`[${event('1682725898236567.001')},${event('1682725898236568.003')}]`)?.events.startUs[1]).toBeCloseTo(
    1.003,
    9,
  );
});

it('takes stream 0 for a GPU, and not AMD’s calls with a stream in quotes', () => {
  const { events } = parse(traceText({ gpu: 'rocm', steps: [1], operators: 1 }, 0)) as Trace;
  expect([...events.kind]).toEqual([
    KIND.annotation,
    KIND.annotation,
    KIND.operator,
    KIND.runtime,
    KIND.kernel,
    KIND.runtime,
    KIND.kernel,
  ]);
});

it('gives every whole event before a cut, and says that it is cut', () => {
  fc.assert(
    fc.property(fc.integer({ min: TEXT.indexOf('[') + 1, max: TEXT.lastIndexOf(']') - 1 }), (length) => {
      const [text, trace] = [TEXT.slice(0, length), parse(TEXT.slice(0, length), 333)];
      const whole = text.match(/"cat": "(?!gpu_user)[^}]*\}\s*\}/g)?.length ?? 0;
      expect(namesIn(trace)).toEqual(NAMES.slice(0, whole));
      expect(trace?.facts).toMatchObject({ isCut: true, damagedPlaces: 0, rank: 3 });
    }),
  );
});

it('loses only the events that damage touches', () => {
  const scrap = fc.oneof(fc.string({ unit: fc.constantFrom(...'{}[]",:\\\0 x1\n') }), fc.constant('\0'.repeat(900)));
  fc.assert(
    fc.property(
      fc.integer({ min: TEXT.indexOf('[') + 1, max: TEXT.length - 400 }),
      fc.nat(30),
      scrap,
      fc.integer({ min: 1, max: 999 }),
      (at, removed, added, chunk) => {
        const trace = parse(TEXT.slice(0, at) + added + TEXT.slice(at + removed), chunk) as Trace;
        expect(trace.facts.events).toBeGreaterThanOrEqual(NAMES.length - 3);
        expect([...trace.events.startUs, ...trace.events.lengthUs].every(Number.isFinite)).toBe(true);
        if (added.length === 900) expect(trace.facts.damagedPlaces).toBeGreaterThan(0);
      },
    ),
  );
});

it('passes over an event that is too large, too deep or without a time', () => {
  const large = parse(around(eventText('cpu_op', 'x'.repeat(2.1 * LIMITS.traceEventBytes), 1, 5, 2)), 2 ** 22);
  const deep = parse(around(eventText('cpu_op', 'x', 1, 5, 2, `"a": ${'['.repeat(1e5)}`)));
  const timeless = parse(around('{"ph": "X", "name": "x", "ts": 1e999, "dur": 1},'));
  for (const trace of [large, deep, timeless]) expect(namesIn(trace)).toEqual(['first', 'last']);
  expect([large?.facts.damagedPlaces, deep?.facts.damagedPlaces, timeless?.facts.leftOut]).toEqual([1, 1, 1]);
  expect(parse('<html>Not found</html>')).toBeUndefined();
});
