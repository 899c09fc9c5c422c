import { type Finding, isNote } from '../../analysis/findings/finding';
import { type JobState, type JobStatus, statusesOf } from '../../analysis/jobs/status';
import type { Catalog } from '../../model/catalog';
import type { Grouping } from '../../model/grouping';
import { jobsIn } from '../../model/jobs';
import type { RunFinding } from '../../protocol/changes';
import type { Dataset } from '../dataset';
import { inSlices } from '../slices';
import { FindingsSearch } from './search';

// Findings and jobs in the form that `check --json` and the library give them.

type PublicFinding = Pick<Finding, 'kind' | 'group' | 'ranks' | 'hosts' | 'tags' | 'step' | 'message'>;

interface PublicJob extends Pick<JobStatus, 'name' | 'lastStep' | 'goodput' | 'lostSteps' | 'lostSeconds'> {
  /** By name, in the order that they resume one another. */
  runs: string[];
  state: JobState;
}

export interface Report {
  findings: RunFinding[];
  notes: RunFinding[];
  jobs: JobStatus[];
}

export async function reportOn(dataset: Dataset, grouping: Grouping = { by: 'ranks' }): Promise<Report> {
  const [search, now] = [new FindingsSearch(), Date.now() / 1000];
  const found = await inSlices(search.search(dataset, grouping, now));
  return {
    findings: found.filter(({ kind }) => !isNote(kind)),
    notes: found.filter(({ kind }) => isNote(kind)),
    jobs: statusesOf(search.jobs, () => now),
  };
}

export function publicFinding({ kind, group, ranks, hosts, tags, step, message }: Finding): PublicFinding {
  return { kind, group, ranks, hosts, tags, step, message };
}

export function publicJobs(jobs: readonly JobStatus[], catalog: Catalog): PublicJob[] {
  const names = new Map(catalog.runs.map(({ id, name }) => [id, name]));
  const runsOf = new Map(jobsIn(catalog).map(({ id, stages }) => [id, stages.flat()]));
  return jobs.map(({ id, name, state, lastStep, goodput, lostSteps, lostSeconds }) => {
    const runs = runsOf.get(id)?.flatMap((run) => names.get(run) ?? []) ?? [];
    return { name, runs, state, lastStep, goodput, lostSteps, lostSeconds };
  });
}
