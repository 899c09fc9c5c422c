import type { ReactNode } from 'react';
import { blamesSlowness } from '../../analysis/profile/slow-rank';
import { agreementIn } from '../../analysis/profile/wording';
import type { RunFinding } from '../../protocol/changes';
import { ask } from '../../store/connection';
import { updateView } from '../../store/store';
import { useTraceQuery } from '../hooks/use-trace-query';

/** Follows a finding's sentence, where the profiler's traces blame the same rank. */
export function ProfileAgrees({ finding }: { finding: RunFinding }): ReactNode {
  const {
    runs: [run],
    ranks,
  } = finding;
  const asked = run !== undefined && blamesSlowness(finding) ? { run, ranks } : undefined;
  const { args, reply } = useTraceQuery(asked, (args, signal) => ask('profileAgrees', args, signal));
  if (!reply || JSON.stringify(args) !== JSON.stringify(asked)) return null;
  return (
    <span className="muted">
      {' '}
      {agreementIn(reply)}{' '}
      <button
        type="button"
        className="link"
        onClick={() => updateView({ tab: 'profile', profile: { job: reply.job, cycle: reply.id } })}
      >
        See the profile
      </button>
    </span>
  );
}
