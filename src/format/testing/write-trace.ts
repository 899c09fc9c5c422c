// Traces laid out as PyTorch's profiler writes them. In each step a rank loads data, computes, and joins an all-reduce,
// which ends on all ranks a transfer after the last has arrived.

export interface TracedJob {
  ranks?: number;
  steps?: number[];
  /** NVIDIA's and AMD's spelling. Without one, the ranks talk over gloo. */
  gpu?: 'cuda' | 'rocm';
  operators?: number;
  slow?: { rank: number; dataUs?: number; computeUs?: number };
  /** What a rank loses before it computes, in no operator. */
  delayUs?(rank: number, step: number): number;
}

export const USUAL = { dataUs: 20_000, computeUs: 60_000, transferUs: 10_000, restUs: 2000 };
const CLOCK_US = 7_361_412_000_000;

export function eventText(
  cat: string,
  name: string,
  tid: number,
  ts: number,
  dur: number,
  args = '"External id": 1',
): string {
  return `  {
    "ph": "X", "cat": "${cat}", "name": "${name}", "pid": 0, "tid": ${tid},
    "ts": ${ts.toFixed(3)}, "dur": ${dur.toFixed(3)},
    "args": {
      ${args}
    }
  },
`;
}

const OPERATORS = ['mm', 'add', 'relu', 'softmax'];
const SHAPES = '"External id": 7, "Input type": ["float", "float"], "Input Dims": [[64, 512], [512, 512]], "Ev Idx": 3';

export function* tracePieces(job: TracedJob, rank: number): Generator<string> {
  const { ranks = 4, steps = [5, 6, 7], gpu, operators = 8, slow, delayUs = () => 0 } = job;
  const timesOf = (own: number): typeof USUAL => ({ ...USUAL, ...(own === slow?.rank && slow) });
  const stream = (id: number, correlation: number): string => `"stream": ${id}, "correlation": ${correlation}`;
  let correlation = 0;
  function* launched(name: string, id: number, startUs: number, lengthUs: number): Generator<string> {
    const [call, args] = gpu === 'rocm' ? ['hipLaunchKernel', '"stream": "0x0", '] : ['cudaLaunchKernel', ''];
    yield eventText(
      'cuda_runtime',
      call,
      1,
      startUs,
      Math.min(1, lengthUs / 4),
      `${args}"correlation": ${++correlation}`,
    );
    yield eventText('kernel', name, id, startUs, lengthUs, stream(id, correlation));
  }
  yield `{\n  "schemaVersion": 1,\n  "distributedInfo": {"backend": "${gpu ? 'nccl' : 'gloo'}", "rank": ${rank}, "world_size": ${ranks}},\n  "traceEvents": [\n`;
  // Each host has a clock of its own.
  let startUs = CLOCK_US + 1e6 * steps[0] + 12_345 * rank;
  for (const step of steps) {
    const arrivalOf = (own: number): number => timesOf(own).dataUs + delayUs(own, step) + timesOf(own).computeUs;
    const endUs = Math.max(...Array.from({ length: ranks }, (_, own) => arrivalOf(own))) + USUAL.transferUs;
    const { dataUs, computeUs } = timesOf(rank);
    yield eventText('user_annotation', `ProfilerStep#${step}`, 1, startUs, endUs + USUAL.restUs);
    yield eventText(
      'user_annotation',
      'enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__',
      1,
      startUs,
      dataUs,
    );
    const [arrivedUs, eachUs] = [startUs + arrivalOf(rank), computeUs / operators];
    for (let at = 0; at < operators; at++) {
      const [name, fromUs] = [OPERATORS[at % OPERATORS.length], arrivedUs - computeUs + at * eachUs];
      yield eventText('cpu_op', `aten::${name}`, 1, fromUs, gpu ? eachUs / 2 : eachUs, SHAPES);
      if (gpu) yield* launched(`${name}_kernel`, 0, fromUs, eachUs);
    }
    const waitUs = startUs + endUs - arrivedUs;
    if (gpu) yield* launched('ncclDevKernel_Generic', 20, arrivedUs, waitUs);
    if (gpu) yield eventText('gpu_user_annotation', `ProfilerStep#${step}`, 0, startUs + dataUs, endUs - dataUs);
    else yield eventText('user_annotation', 'gloo:all_reduce', 2, arrivedUs, waitUs);
    startUs += endUs + USUAL.restUs;
  }
  yield `  {"name": "Record Window End", "ph": "i", "s": "g", "pid": "", "tid": "", "ts": 0}\n  ],\n  "baseTimeNanoseconds": 1790857026000000000\n}`;
}

export const traceText = (job: TracedJob, rank: number): string => [...tracePieces(job, rank)].join('');
