import type { Job } from './build-runs';
import { compareText } from './natural-order';
import type { Run } from './run';

/**
 * Makes one run of each chain of runs that resume one another. It has the id of the first, so a view stays as it is when
 * a job is resumed. A job's ranks are joined only all together, or those left over would pass for a job with ranks missing.
 */
export function joinResumed(
  runs: readonly Run[],
  groups: readonly Job[],
  resumes: readonly string[][],
): { runs: Run[]; groups: Job[] } {
  const byId = new Map(runs.map((run) => [run.id, run]));
  const chains = resumes.map((ids) => ids.flatMap((id) => byId.get(id) ?? []));
  const jobsOf = (chain: Run[]): string => JSON.stringify(chain.map(({ group }) => group?.id));
  const jobsByRun = new Map(chains.flatMap((chain) => chain.map(({ id }) => [id, jobsOf(chain)])));
  const isWhole = new Map(
    groups.map(({ id, members }) => [id, new Set(members.map(({ run }) => jobsByRun.get(run))).size === 1]),
  );
  const joined = new Map<string, Run>();
  const absorbed = new Set<string>();
  for (const chain of chains) {
    if (chain.some(({ group }) => group && !isWhole.get(group.id))) continue;
    joined.set(chain[0].id, oneRunOf(chain));
    for (const { id } of chain.slice(1)) absorbed.add(id);
  }
  return {
    runs: runs.flatMap((run) => (absorbed.has(run.id) ? [] : (joined.get(run.id) ?? run))),
    groups: groups.flatMap((job) => {
      const [{ run }] = job.members;
      return absorbed.has(run) ? [] : { ...job, name: joined.get(run)?.group?.name ?? job.name };
    }),
  };
}

function oneRunOf(chain: Run[]): Run {
  const [first, last] = [chain[0], chain[chain.length - 1]];
  return {
    ...first,
    name: spanName(first.name, last.name),
    group: first.group && { ...first.group, name: spanName(first.group.name, last.group?.name ?? last.name) },
    settingsFile: chain.findLast(({ settingsFile }) => settingsFile)?.settingsFile,
    projectors: chain.flatMap(({ projectors = [] }) => projectors),
    stages: chain.map(({ id, name }) => ({ id, name })),
    parts: chain.flatMap(({ parts }) => parts).sort((a, b) => compareText(a.file.path, b.file.path)),
  };
}

/** `a/version_0/gpu_1` and `a/version_2/gpu_1` give `a/version_0 → version_2/gpu_1`. */
function spanName(first: string, last: string): string {
  const [from, to] = [first.split('/'), last.split('/')];
  const most = Math.min(from.length, to.length) - 1;
  let [head, tail] = [0, 0];
  while (head < most && from[head] === to[head]) head++;
  while (head + tail < most && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  return `${from.slice(0, from.length - tail).join('/')} → ${to.slice(head).join('/')}`;
}
