import { KIND } from '../../format/trace/trace';
import type { SortedEvents } from './activities';
import { extend, type Intervals, lengthOf, without } from './intervals';
import { type GpuTime, rounded } from './summary';

// Holistic Trace Analysis's definitions, which go by a GPU event's name alone.

const COMMUNICATION = /^(nccl|hip|hccl)|ncclKernel/;
const NOT_COMPUTE =
  /Memcpy|Memset|dma|Sync|^(Stream Wait Event|cuda.*LaunchKernel|runFunction|job_exe|packet|pe_exe|cpum_exe_subgraph|collective_subgraph_execution)/;

export function gpuWorkOf(name: string): 'communication' | 'compute' | 'other' {
  return COMMUNICATION.test(name) ? 'communication' : NOT_COMPUTE.test(name) ? 'other' : 'compute';
}

/** Over the whole trace and all streams. Null without GPU events. */
export function gpuTimeOf({ order, kind, name, names, startUs, lengthUs }: SortedEvents): GpuTime | null {
  const all: Intervals = [];
  const byWork: Record<ReturnType<typeof gpuWorkOf>, Intervals> = { communication: [], compute: [], other: [] };
  const ofName = new Map<number, Intervals>();
  let [firstUs, lastUs] = [Infinity, -Infinity];
  for (const at of order) {
    if (kind[at] < KIND.kernel) continue;
    const own = ofName.get(name[at]) ?? byWork[gpuWorkOf(names[name[at]])];
    ofName.set(name[at], own);
    const endUs = startUs[at] + lengthUs[at];
    extend(own, startUs[at], endUs);
    extend(all, startUs[at], endUs);
    firstUs = Math.min(firstUs, startUs[at]);
    lastUs = Math.max(lastUs, endUs);
  }
  if (ofName.size === 0) return null;
  const [busyUs, computeUs, communicationUs] = [all, byWork.compute, byWork.communication].map((each) =>
    lengthOf(each),
  );
  const hiddenUs = communicationUs - lengthOf(without(byWork.communication, byWork.compute));
  return {
    idleUs: rounded(Math.max(0, lastUs - firstUs - busyUs)),
    computeUs: rounded(computeUs),
    nonComputeUs: rounded(Math.max(0, busyUs - computeUs)),
    overlapPercent: communicationUs > 0 ? Math.round((1e4 * Math.max(0, hiddenUs)) / communicationUs) / 100 : null,
  };
}
