import { formatBytes } from '../../format/bytes';
import { LIMITS } from '../../format/limits';
import { formatCount, formatNumber, plural } from '../format-number';
import { sumOf, type TraceSummary } from './summary';
import type { Part } from './waits';

export const PART_NAMES: Record<Part, string> = {
  data: 'Data loading',
  compute: 'Compute',
  communication: 'Communication',
  waiting: 'Waiting for others',
  idle: 'Idle',
};

function unitFor(timeUs: number): [size: number, name: string] {
  const size = Math.abs(timeUs);
  return size >= 999_500 ? [1e6, 's'] : size >= 999.5 ? [1e3, 'ms'] : [1, 'µs'];
}

export function formatTime(timeUs: number): string {
  const [size, unit] = unitFor(timeUs);
  return Math.abs(timeUs) < 0.001 ? '0' : `${formatNumber(timeUs / size, 3)} ${unit}`;
}

/** Such as "22 to 32 ms". */
export function formatTimes(timesUs: readonly number[]): string {
  const [leastUs, mostUs] = [timesUs.reduce((a, b) => Math.min(a, b)), timesUs.reduce((a, b) => Math.max(a, b))];
  const [size, unit] = unitFor(mostUs);
  const ends = new Set([leastUs, mostUs].map((timeUs) => formatNumber(Math.round((1000 * timeUs) / size) / 1000, 2)));
  return `${[...ends].join(' to ')} ${unit}`;
}

/** To follow a finding in the scalars. */
export function agreementIn({ label, sentence }: { label: string; sentence: string }): string {
  return `The profile of ${label} agrees. ${sentence}`;
}

/** What a trace lacks, in sentences. */
export function troublesOf({ facts, steps }: TraceSummary): string[] {
  const { isCut, damagedPlaces, leftOut, events, textBytes } = facts;
  const collectives = sumOf(steps, (step) => sumOf(step.collectives, ({ lengthUs }) => lengthUs.length));
  return [
    isCut &&
      `It is cut after ${formatBytes(textBytes)}, as when a job is killed or still writing. It gave ${plural(events, 'whole event')}, and what it lacks counts as idle.`,
    damagedPlaces > 0 &&
      `It is damaged in ${plural(damagedPlaces, 'place')}, and the events around them are used. Copy it again from where it was written.`,
    leftOut > 0 &&
      `It has ${plural(leftOut, 'event')} with no valid time, or past the limit of ${formatCount(LIMITS.traceEvents)} events on ${formatCount(LIMITS.traceTracks)} threads. Those are left out. Use the file as the profiler wrote it, or profile fewer steps.`,
    steps.length >= LIMITS.traceSteps && `Only its first ${plural(steps.length, 'step')} are used. Profile fewer.`,
    collectives >= LIMITS.traceCollectives &&
      `Waiting is known only for its first ${plural(collectives, 'collective')}. Profile fewer steps.`,
    events + leftOut === 0 &&
      !isCut &&
      'It has no events. Check that the profiler’s schedule reached its active steps.',
  ].filter((sentence) => sentence !== false);
}
