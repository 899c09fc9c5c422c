import { expect, it } from 'vitest';
import type { ArtifactEntry, RunEntry } from './catalog';
import { profileJobsOf } from './profile-jobs';

function jobsOf(traces: string[], runs: string[]): string[] {
  const artifacts = traces.map((id) => ({ id, logdir: 'logs', role: 'trace' }) as ArtifactEntry);
  return profileJobsOf({ artifacts, runs: runs.map((id) => ({ id, logdir: 'logs' }) as RunEntry) }).map(
    ({ name, traces, runs }) => `${name}: ${traces.length} beside ${runs.join()}`,
  );
}

it('joins the folders of ranks, hosts and cycles, and keeps experiments apart', () => {
  expect(jobsOf(['0:rank_0/a', '0:rank_1/a'], ['0:rank_0', '0:rank_0/hparams', '0:rank_1'])).toEqual([
    'rank_*: 2 beside 0:rank_0,0:rank_1',
  ]);
  expect(
    jobsOf(['0:a/trace/iteration_10/node0/x', '0:a/trace/iteration_20/node1/x', '0:b/x'], ['0:a/tb', '0:b', '0:c']),
  ).toEqual(['a/trace/node*: 2 beside 0:a/tb', 'b: 1 beside 0:b']);
});

it('gives traces no runs that could be another job’s', () => {
  expect(jobsOf(['0:x'], ['0:a', '0:b'])).toEqual(['logs: 1 beside ']);
  expect(jobsOf(['0:x'], ['1:a'])).toEqual(['logs: 1 beside ']);
});
