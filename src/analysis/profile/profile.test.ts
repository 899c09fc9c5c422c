import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bytesOf } from '../../format/bytes';
import { eventText, type TracedJob, traceText, USUAL } from '../../format/testing/write-trace';
import type { Trace } from '../../format/trace/trace';
import { TraceParser } from '../../format/trace/trace-parser';
import { cyclesOf, type ReadTrace } from './cycles';
import { extend, type Intervals, lengthOf, unionOf, without } from './intervals';
import { BLOCK_FIELDS, laneOf } from './lane';
import type { Rows } from './rows';
import { type Verdict, verdictOn } from './slow-rank';
import { summarise } from './summarise';
import { sumOf } from './summary';
import { tableOf } from './tables';
import { breakdownOf, PARTS, rankStepsOf } from './waits';

function read(text: string): ReturnType<typeof summarise> {
  const parser = new TraceParser();
  parser.push(bytesOf(text));
  return summarise(parser.finish() as Trace, true);
}

const traceOf = (text: string, path = 'a'): ReadTrace => ({ id: path, path, summary: read(text).summary });
const tracesOf = (job: TracedJob): ReadTrace[] =>
  Array.from({ length: job.ranks ?? 4 }, (_, rank) => traceOf(traceText(job, rank)));
const verdictFor = (job: TracedJob): Verdict => verdictOn(rankStepsOf(cyclesOf(tracesOf(job))[0]));
const listOf = (...events: string[]): string => `[${events.join('')}]`;
const kernel = (name: string, stream: number, ts: number, dur: number, correlation = 0): string =>
  eventText('kernel', name, stream, ts, dur, `"stream": ${stream}, "correlation": ${correlation}`);

it('unites and subtracts intervals as sets of instants do', () => {
  const stretches = fc.array(fc.tuple(fc.nat(40), fc.nat(8)));
  const built = (all: [number, number][]): Intervals => {
    const intervals: Intervals = [];
    for (const [start, length] of all.toSorted(([a], [b]) => a - b)) extend(intervals, start, start + length);
    return intervals;
  };
  fc.assert(
    fc.property(stretches, stretches, fc.nat(50), fc.nat(50), (a, b, from, length) => {
      const has = (all: typeof a, at: number): boolean => all.some(([start, own]) => start <= at && at < start + own);
      const instants = Array.from({ length }, (_, at) => from + at);
      expect(lengthOf(unionOf(built(a), built(b)), from, from + length)).toBe(
        instants.filter((at) => has(a, at) || has(b, at)).length,
      );
      expect(lengthOf(without(built(a), built(b)), from, from + length)).toBe(
        instants.filter((at) => has(a, at) && !has(b, at)).length,
      );
    }),
  );
});

it('counts a GPU’s time by the names of its events', () => {
  const { gpu, topKernels } = read(
    listOf(
      kernel('gemm', 0, 0, 10),
      kernel('ncclDevKernel_AllReduce', 1, 5, 20),
      kernel('Memcpy HtoD', 2, 30, 5),
      kernel('hipBroadcast', 1, 40, 5),
      kernel('gemm', 0, 50, 10),
    ),
  ).summary;
  expect(gpu).toEqual({ idleUs: 15, computeUs: 20, nonComputeUs: 25, overlapPercent: 20 });
  expect(topKernels.map(({ name, totalUs, calls }) => `${name} ${totalUs} ${calls}`)).toEqual([
    'gemm 20 2',
    'ncclDevKernel_AllReduce 20 1',
    'hipBroadcast 5 1',
  ]);
});

it('gives a kernel to the step that launched it', () => {
  const steps = [0, 1].map((step) => eventText('user_annotation', `ProfilerStep#${step}`, 1, 100 * step, 100));
  const launch = eventText('cuda_runtime', 'cudaLaunchKernel', 1, 90, 2, '"correlation": 4');
  expect(read(listOf(...steps, launch, kernel('gemm', 7, 110, 40, 4))).summary.steps).toMatchObject([
    { durationUs: 100, spanUs: 150, computeUs: 40, idleUs: 110 },
    { durationUs: 100, spanUs: 50, computeUs: 0, idleUs: 50 },
  ]);
});

describe.each([undefined, 'cuda', 'rocm'] as const)('with the GPU %s', (gpu) => {
  it('splits each rank’s step, and names a slow DataLoader', () => {
    const job = { gpu, slow: { rank: 2, dataUs: 160_000 } };
    const ranks = rankStepsOf(cyclesOf(tracesOf(job))[0]);
    const same = { compute: USUAL.computeUs, communication: USUAL.transferUs, idle: USUAL.restUs, total: 232_000 };
    expect(breakdownOf(ranks[0])).toEqual({ ...same, data: USUAL.dataUs, waiting: 140_000 });
    expect(breakdownOf(ranks[2], 6)).toEqual({ ...same, data: 160_000, waiting: 0 });
    expect(verdictOn(ranks).sentence).toBe(
      'Rank 2 is slow: its DataLoader takes 160 ms a step against 20 ms, and the others wait 140 ms a step for it.',
    );
  });

  it('names slow compute, also of one rank in two', () => {
    expect(verdictFor({ gpu, ranks: 2, slow: { rank: 0, computeUs: 70_000 } }).sentence).toBe(
      'Rank 0 is slow: its compute takes 70 ms a step against 60 ms, and rank 1 waits 10 ms a step for it.',
    );
  });
});

it('blames nobody for one late step or a small lead, and seldom for noise', () => {
  expect(verdictFor({ delayUs: (rank, step) => (rank === 1 && step === 6 ? 500_000 : 0) }).slowRanks).toEqual([]);
  expect(verdictFor({ slow: { rank: 1, dataUs: 22_000 } }).slowRanks).toEqual([]);
  const noises = fc.sample(fc.array(fc.noBias(fc.nat(40_000)), { minLength: 20, maxLength: 20 }), {
    seed: 1,
    numRuns: 100,
  });
  const blamed = noises.filter(
    (noise) =>
      verdictFor({ operators: 1, steps: [0, 1, 2, 3, 4], delayUs: (rank, step) => noise[4 * step + rank] }).slowRanks
        .length > 0,
  );
  expect(blamed.length).toBeLessThanOrEqual(2);
});

it('names all the ranks of a slow host, and is not misled by a cut trace', () => {
  expect(verdictFor({ ranks: 8, delayUs: (rank) => (rank >= 6 ? 50_000 + rank : 0) })).toMatchObject({
    slowRanks: [7, 6],
    sentence: expect.stringMatching(
      /^Ranks 7 and 6 are slow, rank 7 most: it runs no operator for 52 ms a step against 2 ms/,
    ),
  });
  const job = { slow: { rank: 2, dataUs: 160_000 } };
  const [cycle, ...others] = cyclesOf(tracesOf(job).with(0, traceOf(traceText(job, 0).slice(0, 1500))));
  expect([others, verdictOn(rankStepsOf(cycle)).slowRanks]).toEqual([[], [2]]);
});

describe('with several process groups', () => {
  type Event = [name: string, startMs: number, lengthMs: number, thread?: number];
  /** Each rank does the same in three steps. */
  function verdictAmong(ranks: Event[][], worldSize = ranks.length): Verdict {
    const traces = ranks.map((events, rank) => {
      const stepMs = Math.max(...events.map(([, startMs, lengthMs]) => startMs + lengthMs));
      const texts = [0, 1, 2].flatMap((step) =>
        [[`ProfilerStep#${step}`, 0, stepMs] as Event, ...events].map(([name, startMs, lengthMs, thread = 1]) =>
          eventText('cpu_op', name, thread, 1000 * (step * stepMs + startMs), 1000 * lengthMs),
        ),
      );
      const info = JSON.stringify({ rank, world_size: worldSize });
      return traceOf(`{"distributedInfo": ${info}, "traceEvents": ${listOf(...texts)}}`);
    });
    return verdictOn(rankStepsOf(cyclesOf(traces)[0]));
  }
  const work = (lengthMs: number): Event => ['aten::mm', 0, lengthMs];
  const reduce = (startMs: number, endMs: number, thread = 2): Event => [
    'gloo:all_reduce',
    startMs,
    endMs - startMs,
    thread,
  ];

  it('spares the slow rank’s partner, and counts buckets that wait together once', () => {
    const buckets = (startMs: number): Event[] => [3, 4, 5].map((thread) => reduce(startMs, 160, thread));
    const elsewhere = [work(50), reduce(50, 55), ...buckets(55)];
    const slow = [work(150), reduce(150, 155), ...buckets(155)];
    const partner = [work(50), reduce(50, 155), ...buckets(155)];
    expect(verdictAmong([elsewhere, elsewhere, slow, partner])).toEqual({
      slowRanks: [2],
      sentence: expect.stringContaining('the others wait 100 ms a step'),
    });
  });

  it('spares a rank that waits in a collective which few others have', () => {
    const usual = [work(50), reduce(50, 160)];
    const partner: Event[] = [work(50), ['gloo:broadcast', 50, 105, 2], reduce(155, 160)];
    const slow: Event[] = [work(150), ['gloo:send', 150, 5, 2], reduce(155, 160)];
    expect(verdictAmong([usual, usual, slow, partner]).slowRanks).toEqual([2]);
  });

  it('spares a group with a faster link', () => {
    const [near, far] = [55, 150].map((endMs) => [work(50), reduce(50, endMs)]);
    expect(verdictAmong([near, near, far, far]).slowRanks).toEqual([]);
  });

  it('spares the slowest traced rank if it waits for one that is not traced', () => {
    const ranks = [50, 50, 100].map((workMs) => [work(workMs), reduce(workMs, 400)]);
    expect([3, 4].map((worldSize) => verdictAmong(ranks, worldSize).slowRanks)).toEqual([[2], []]);
  });
});

it('tells cycles apart, also with a trace missing, after a restart, and where no trace has a rank', () => {
  const shapeOf = (traces: ReadTrace[]): string[] =>
    cyclesOf(traces).map(({ id, traces }) => `${id}: ${traces.map(({ rank }) => rank).join('')}`);
  const later = (traces: ReadTrace[]): ReadTrace[] =>
    traces.map((trace) => {
      const copy = structuredClone(trace);
      copy.summary.facts.originUs += 1e9;
      return copy;
    });
  const [first, second] = [tracesOf({ steps: [5, 6] }), tracesOf({ steps: [50, 51] })];
  expect(shapeOf([...later(first), ...second, ...first.slice(1)])).toEqual(['5: 123', '50: 0123', '5.2: 0123']);
  const unranked = [0, 1].map((rank) =>
    traceOf(traceText({}, rank).replace('distributedInfo', 'other'), `host_${rank}`),
  );
  expect(shapeOf([...unranked, ...later(unranked.slice(1))])).toEqual(['5: 01', '5.2: 0']);
});

it('tables give the spread over ranks, and a difference', () => {
  const [{ traces }] = cyclesOf(tracesOf({ ranks: 2, slow: { rank: 1, computeUs: 120_000 } }));
  const mm = ({ name }: { name: string }): boolean => name === 'aten::mm';
  expect(tableOf('operators', traces).find(mm)).toMatchObject({
    calls: 2,
    selfUs: 22_500,
    leastUs: 15_000,
    mostUs: 30_000,
    mostRank: 1,
  });
  expect(tableOf('operators', [traces[1]], [traces[0]]).find(mm)).toMatchObject({ selfUs: 30_000, otherUs: 15_000 });
});

it('any events give parts that add up, and a lane that has each event once', () => {
  const sort = fc.constantFrom(
    ['cpu_op', 'aten::mm'],
    ['cpu_op', 'Backward'],
    ['user_annotation', 'gloo:all_reduce'],
    ['user_annotation', 'enumerate(DataLoader)#next'],
    ['user_annotation', 'ProfilerStep#'],
    ['kernel', 'gemm'],
    ['kernel', 'ncclKernel'],
  );
  fc.assert(
    fc.property(
      fc.array(fc.tuple(sort, fc.nat(2), fc.nat(1000), fc.nat(300)), { minLength: 1, maxLength: 60 }),
      fc.integer({ min: 1, max: 300 }),
      (events, widthPx) => {
        const text = listOf(
          ...events.map(([[cat, name], tid, ts, dur], at) =>
            cat === 'kernel' ? kernel(name, tid, ts, dur) : eventText(cat, name.replace(/#$/, `#${at}`), tid, ts, dur),
          ),
        );
        const { summary, rows } = read(text);
        for (const time of rankStepsOf(cyclesOf([{ id: '', path: '', summary }])[0])[0].steps.values()) {
          expect(sumOf(PARTS, (part) => time[part])).toBeCloseTo(time.total);
          expect(Math.min(...PARTS.map((part) => time[part]))).toBeGreaterThanOrEqual(0);
        }
        const counts = laneOf(rows as Rows, 0, [-2000, 2000], widthPx, true).rows.flatMap(({ blocks }) =>
          [...blocks].filter((_, at) => at % BLOCK_FIELDS === 2),
        );
        expect(sumOf(counts, Number)).toBe(events.filter(([[, name]]) => name !== 'ProfilerStep#').length);
      },
    ),
  );
});

it('a lane goes with the pixels, and zooms to single operators', () => {
  const rows = read(traceText({ steps: [1], operators: 5000 }, 0)).rows as Rows;
  expect(laneOf(rows, 0, [0, 100_000], 300, false).rows[0].blocks.length / BLOCK_FIELDS).toBeLessThan(200);
  const {
    rows: [{ blocks }],
    names,
  } = laneOf(rows, 0, [20_001, 20_020], 300, false);
  expect([[...blocks.filter((_, at) => at % BLOCK_FIELDS < 3)], names.slice(0, 2)]).toEqual([
    [20_000, 20_012, 1, 20_012, 20_024, 1],
    ['aten::mm', 'aten::add'],
  ]);
});
