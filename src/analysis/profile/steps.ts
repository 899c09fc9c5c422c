import { LIMITS } from '../../format/limits';
import { KIND } from '../../format/trace/trace';
import { ACTIVITY, type SortedEvents, STEP_NAME } from './activities';
import { extend, firstAbove, type Intervals, lengthOf, unionOf, without } from './intervals';
import { rounded, type StepSummary } from './summary';

interface Window extends Pick<StepSummary, 'step' | 'durationUs' | 'startUs'> {
  endUs: number;
}

/** Gives every instant of each step to one part. docs/profiles.md has the order in which the parts are asked. */
export function stepsOf(events: SortedEvents): StepSummary[] {
  const { order, activity, kind, startUs, lengthUs, name, names } = events;
  const { windows, track } = windowsOf(events);
  const starts = windows.map((window) => window.startUs);
  const ownEnds = windows.map((window) => window.endUs);
  const launchedAtUs = launchesIn(events);
  // A kernel belongs to the step that launched it, and any other event to the last step that began before it.
  const stepOf = (at: number): number => {
    const index = firstAbove(starts, launchedAtUs(at)) - 1;
    return index === windows.length - 1 && launchedAtUs(at) > ownEnds[index] ? -1 : index;
  };
  const hasGpu = kind.includes(KIND.kernel);
  const { data, compute, communication } = partsOf(events, hasGpu, track);
  const collectives = windows.map(() => new Map<number, StepSummary['collectives'][number]>());
  // Where collectives overlap, the time up to `coveredUs` has gone to an earlier one.
  let [coveredUs, kept] = [-Infinity, 0];
  for (const at of order) {
    const isCollective = activity[at] === ACTIVITY.collective;
    const index = isCollective || kind[at] === KIND.kernel || kind[at] === KIND.memory ? stepOf(at) : -1;
    if (index < 0) continue;
    const endUs = startUs[at] + lengthUs[at];
    if (kind[at] >= KIND.kernel) windows[index].endUs = Math.max(windows[index].endUs, endUs);
    if (!isCollective || kept++ >= LIMITS.traceCollectives) continue;
    const calls = collectives[index].get(name[at]) ?? { name: names[name[at]], lengthUs: [], exposedUs: [] };
    collectives[index].set(name[at], calls);
    calls.lengthUs.push(rounded(lengthUs[at]));
    calls.exposedUs.push(rounded(lengthOf(communication, Math.max(coveredUs, startUs[at]), endUs)));
    coveredUs = Math.max(coveredUs, endUs);
  }

  let lastEndUs = -Infinity;
  return windows.map(({ step, durationUs, ...window }, index) => {
    const from = Math.max(window.startUs, lastEndUs);
    const to = (lastEndUs = Math.max(window.endUs, from));
    const [dataUs, computeUs, communicationUs] = [data, compute, communication].map((part) =>
      rounded(lengthOf(part, from, to)),
    );
    const idleUs = rounded(Math.max(0, to - from - dataUs - computeUs - communicationUs));
    const times = {
      startUs: rounded(window.startUs),
      spanUs: rounded(to - from),
      dataUs,
      computeUs,
      communicationUs,
      idleUs,
    };
    return { step, durationUs: rounded(durationUs), ...times, collectives: [...collectives[index].values()] };
  });
}

/** The steps as the CPU has them, and the thread that they are on. */
function windowsOf({ order, activity, startUs, lengthUs, name, names, track }: SortedEvents): {
  windows: Window[];
  track?: number;
} {
  const steps = order.filter((at) => activity[at] === ACTIVITY.step).subarray(0, LIMITS.traceSteps);
  const windows = Array.from(steps, (at) => ({
    step: Number(STEP_NAME.exec(names[name[at]])?.[1]),
    durationUs: lengthUs[at],
    startUs: startUs[at],
    endUs: startUs[at] + lengthUs[at],
  }));
  if (steps.length > 0 || order.length === 0) return { windows, track: track[steps[0]] };
  const [from, to] = [
    startUs[order[0]],
    startUs.reduce((last, own, at) => Math.max(last, own + lengthUs[at]), -Infinity),
  ];
  return { windows: [{ step: null, durationUs: to - from, startUs: from, endUs: to }] };
}

/** For GPU work, when the call that launched it began. For all else, its own start. */
function launchesIn({ kind, correlation, startUs }: SortedEvents): (at: number) => number {
  const calls = correlation.map((_, at) => at).filter((at) => kind[at] === KIND.runtime && correlation[at] > 0);
  const ids = calls.sort((a, b) => correlation[a] - correlation[b]).map((at) => correlation[at]);
  return (at) => {
    const index = kind[at] >= KIND.kernel ? firstAbove(ids, correlation[at]) - 1 : -1;
    return startUs[index >= 0 && ids[index] === correlation[at] ? calls[index] : at];
  };
}

/** When each part is under way. No two of them overlap. */
function partsOf(
  { order, activity, kind, track, startUs, lengthUs }: SortedEvents,
  hasGpu: boolean,
  stepTrack: number | undefined,
): Record<'data' | 'compute' | 'communication', Intervals> {
  const during = Object.values(ACTIVITY).map((): Intervals => []);
  for (const at of order) {
    const own = activity[at];
    // A thread that loads ahead holds nothing up. With a GPU, what counts is whether that is busy.
    if (own === ACTIVITY.data && track[at] !== (stepTrack ?? track[at])) continue;
    if (hasGpu && own === ACTIVITY.compute && kind[at] !== KIND.kernel) continue;
    extend(during[own], startUs[at], startUs[at] + lengthUs[at]);
  }
  const [loading, work, collective] = [during[ACTIVITY.data], during[ACTIVITY.compute], during[ACTIVITY.collective]];
  if (hasGpu) {
    const compute = unionOf(work, during[ACTIVITY.memory]);
    return {
      compute,
      communication: without(collective, compute),
      data: without(loading, unionOf(compute, collective)),
    };
  }
  const communication = without(collective, unionOf(loading, work));
  const compute = without(unionOf(work, during[ACTIVITY.wrapper]), unionOf(loading, communication));
  return { data: loading, compute, communication };
}
