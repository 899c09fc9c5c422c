import { groupBy } from '../../model/multimap';
import { formatCount, formatDuration } from '../format-number';
import type { JobState, JobStatus } from './status';

type Progress = Pick<JobStatus, 'state' | 'lastStep' | 'stepLimit' | 'secondsLeft'>;

const STATE_WORDS: Record<JobState, string> = {
  running: 'running',
  silent: 'gone quiet',
  finished: 'finished',
  // Most logs do not say where they were to end, so this blames nothing.
  stopped: 'ended',
};

function stepsOf(jobs: readonly Progress[]): string {
  const steps = jobs.flatMap(({ lastStep }) => lastStep ?? []).sort((a, b) => a - b);
  if (steps.length === 0) return '';
  const [least, most] = [steps[0], steps[steps.length - 1]];
  const [limit, ...otherLimits] = new Set(jobs.map(({ state, stepLimit }) => state !== 'finished' && stepLimit));
  const reached =
    least === most ? `at step ${formatCount(most)}` : `between steps ${formatCount(least)} and ${formatCount(most)}`;
  return ` ${reached}${limit && otherLimits.length === 0 ? ` of ${formatCount(limit)}` : ''}`;
}

function timeLeftOf(jobs: readonly Progress[]): string {
  if (jobs.some(({ state, secondsLeft }) => state !== 'running' || secondsLeft === null)) return '';
  const seconds = jobs.reduce((most, { secondsLeft }) => Math.max(most, secondsLeft ?? 0), 0);
  const unit = seconds < 86_400 ? 60 : 3600;
  return seconds < 60 ? ', under a minute left' : `, about ${formatDuration(unit * Math.round(seconds / unit))} left`;
}

/** How the jobs are going: a sentence per state, the running ones first. */
export function describeProgress(jobs: readonly Progress[]): string {
  const byState = groupBy(jobs, ({ state }) => state);
  return Object.entries(STATE_WORDS)
    .flatMap(([state, words]) => {
      const own = byState.get(state as JobState);
      if (!own) return [];
      const count = own.length < jobs.length ? formatCount(own.length) : jobs.length === 2 ? 'Both' : 'All';
      const subject = jobs.length === 1 ? words[0].toUpperCase() + words.slice(1) : `${count} ${words}`;
      return `${subject}${stepsOf(own)}${timeLeftOf(own)}.`;
    })
    .join(' ');
}
