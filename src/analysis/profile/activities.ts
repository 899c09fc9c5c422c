import { KIND, type TraceEvents } from '../../format/trace/trace';

/** What an event does for its step. A timeline is coloured by it. */
export const ACTIVITY = {
  step: 0,
  data: 1,
  /** An operator of ATen, or a kernel: the work itself. */
  compute: 2,
  /** Any other operator, which may only be waiting for a collective. */
  wrapper: 3,
  /** It lasts from when its rank arrives until all ranks are done. */
  collective: 4,
  /** The call that starts a collective. */
  enqueuing: 5,
  memory: 6,
  other: 7,
} as const;
export type Activity = (typeof ACTIVITY)[keyof typeof ACTIVITY];

export const STEP_NAME = /^ProfilerStep#(\d{1,15})$/;

function activityOf(name: string, kind: number): Activity {
  if (kind === KIND.kernel)
    return /^([nrh]ccl|msccl)|nccl(Dev)?Kernel/.test(name) ? ACTIVITY.collective : ACTIVITY.compute;
  if (kind === KIND.memory) return ACTIVITY.memory;
  if (kind !== KIND.operator && kind !== KIND.annotation) return ACTIVITY.other;
  if (STEP_NAME.test(name)) return ACTIVITY.step;
  if (/^enumerate\(Data(Loader|Pipe)\)#/.test(name)) return ACTIVITY.data;
  if (/^(gloo|mpi):/.test(name)) return ACTIVITY.collective;
  if (/^(nccl:|_?c10d(_functional)?::|record_param_comms)/.test(name)) return ACTIVITY.enqueuing;
  if (kind === KIND.annotation) return ACTIVITY.other;
  return name.startsWith('aten::') ? ACTIVITY.compute : ACTIVITY.wrapper;
}

/** A trace's events with what every analysis of them needs. */
export interface SortedEvents extends TraceEvents {
  activity: Uint8Array;
  /** The events by start. Of two that start together, the longer is first, as it holds the other. */
  order: Uint32Array;
}

export function sortEvents(events: TraceEvents): SortedEvents {
  const { startUs, lengthUs, name, kind, names } = events;
  const kinds = Object.keys(KIND).length;
  const known = new Int8Array(names.length * kinds).fill(-1);
  const activity = kind.map((own, at) => {
    const slot = name[at] * kinds + own;
    return known[slot] < 0 ? (known[slot] = activityOf(names[name[at]], own)) : known[slot];
  });
  const order = name.map((_, at) => at).sort((a, b) => startUs[a] - startUs[b] || lengthUs[b] - lengthUs[a] || a - b);
  return { ...events, activity, order };
}
