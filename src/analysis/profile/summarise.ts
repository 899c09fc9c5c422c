import { LIMITS } from '../../format/limits';
import { KIND, type Trace } from '../../format/trace/trace';
import { compareText } from '../../model/natural-order';
import { ACTIVITY, type SortedEvents, sortEvents } from './activities';
import { gpuTimeOf, gpuWorkOf } from './gpu-time';
import { nest, type Rows, rowsOf } from './rows';
import { stepsOf } from './steps';
import { rounded, sumOf, type Total, type TraceSummary } from './summary';

const TOP_KERNELS = 5;

export function summarise({ facts, events: given }: Trace, wantsRows: boolean): { summary: TraceSummary; rows?: Rows } {
  const events = sortEvents(given);
  const { kind, activity } = events;
  const { depth, selfUs } = nest(events);
  const isOperator = (at: number): boolean =>
    kind[at] < KIND.kernel && kind[at] !== KIND.python && activity[at] !== ACTIVITY.step;
  const kernels = totalsOf(events, events.lengthUs, (at) => kind[at] >= KIND.kernel);
  const topKernels = kernels.filter(({ name }) => gpuWorkOf(name) !== 'other').slice(0, TOP_KERNELS);
  const summary: TraceSummary = {
    facts,
    steps: stepsOf(events),
    gpu: gpuTimeOf(events),
    operators: withinLimit(totalsOf(events, selfUs, isOperator)),
    kernels: withinLimit(kernels),
    topKernels: topKernels.map(({ name, totalUs, calls }) => ({ name, totalUs, calls })),
  };
  return { summary, rows: wantsRows ? rowsOf(events, depth) : undefined };
}

/** By name, the greatest own time first. */
function totalsOf(
  { name, names, lengthUs }: SortedEvents,
  selfUs: Float64Array,
  counts: (at: number) => boolean,
): Total[] {
  const totals = new Map<number, Total>();
  name.forEach((id, at) => {
    if (!counts(at)) return;
    const total = totals.get(id) ?? { name: names[id], calls: 0, totalUs: 0, selfUs: 0 };
    if (total.calls++ === 0) totals.set(id, total);
    total.totalUs += lengthUs[at];
    total.selfUs += selfUs[at];
  });
  return [...totals.values()]
    .map((total) => ({ ...total, totalUs: rounded(total.totalUs), selfUs: rounded(total.selfUs) }))
    .sort((a, b) => b.selfUs - a.selfUs || compareText(a.name, b.name));
}

function withinLimit(totals: Total[]): Total[] {
  const rest = totals.splice(LIMITS.traceTableRows);
  const [calls, totalUs, selfUs] = (['calls', 'totalUs', 'selfUs'] as const).map((field) =>
    sumOf(rest, (each) => each[field]),
  );
  return rest.length > 0 ? [...totals, { name: '(all smaller ones)', calls, totalUs, selfUs }] : totals;
}
