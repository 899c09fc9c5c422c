import { groupBy } from '../../model/multimap';
import type { Cycle, RankTrace } from './cycles';
import { type StepSummary, sumOf } from './summary';

// A collective ends on all ranks together. So of each rank's nth, the shortest is the transfer, and whatever another
// rank's is longer by, that rank waited. No clock has to agree with another. Sibling process groups are taken
// together, as they move the same amounts, and gloo's events do not name their group.

export const PARTS = ['data', 'compute', 'communication', 'waiting', 'idle'] as const;
export type Part = (typeof PARTS)[number];

/** Microseconds. The parts add up to the total. */
export type Breakdown = Record<Part | 'total', number>;

export interface RankSteps {
  trace: RankTrace;
  /** False where its collectives match no other rank's. Its waiting then counts as communication. */
  isPaired: boolean;
  steps: Map<number | null, Breakdown>;
}

type Calls = StepSummary['collectives'][number];

/** Calls are paired where the step, the name and the count agree. */
const keyOf = (step: number | null, { name, lengthUs }: Calls): string => `${step} ${lengthUs.length} ${name}`;

export function rankStepsOf({ traces }: Cycle): RankSteps[] {
  const all = traces.flatMap(({ summary }) =>
    summary.steps.flatMap(({ step, collectives }) => collectives.map((calls) => ({ key: keyOf(step, calls), calls }))),
  );
  const shared = [...groupBy(all, ({ key }) => key)].filter(([, own]) => own.length > 1);
  const transfers = new Map(
    shared.map(([key, own]) => [
      key,
      own[0].calls.lengthUs.map((_, nth) =>
        own.reduce((least, { calls }) => Math.min(least, calls.lengthUs[nth]), Infinity),
      ),
    ]),
  );
  return traces.map((trace) => {
    let [pairedUs, allUs] = [0, 0];
    const steps = trace.summary.steps.map(({ step, collectives, ...own }) => {
      let exposedWaitUs = 0;
      for (const calls of collectives) {
        const [transfer, lengthUs] = [transfers.get(keyOf(step, calls)), sumOf(calls.lengthUs, Number)];
        allUs += lengthUs;
        if (transfer) pairedUs += lengthUs;
        transfer?.forEach((transferUs, nth) => {
          // The transfer comes last, when compute is least likely to hide it.
          exposedWaitUs += Math.max(0, calls.exposedUs[nth] - transferUs);
        });
      }
      const waiting = Math.min(exposedWaitUs, own.communicationUs);
      const parts = { data: own.dataUs, compute: own.computeUs, communication: own.communicationUs - waiting, waiting };
      return [step, { ...parts, idle: own.idleUs, total: own.spanUs }] as const;
    });
    return { trace, isPaired: pairedUs > allUs / 2, steps: new Map(steps) };
  });
}

/** Of one step, or the mean of all. Undefined if the rank lacks the step. */
export function breakdownOf({ steps }: RankSteps, step?: number): Breakdown | undefined {
  const counted = [...steps].filter(([own]) => step === undefined || own === step);
  const means = [...PARTS, 'total' as const].map((part) => [
    part,
    sumOf(counted, ([, own]) => own[part]) / counted.length,
  ]);
  return counted.length > 0 ? Object.fromEntries(means) : undefined;
}
