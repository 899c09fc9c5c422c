import { Info, LoaderCircle, TriangleAlert } from 'lucide-react';
import { type ReactElement, type ReactNode, useRef, useState } from 'react';
import { plural } from '../../../analysis/format-number';
import { blamesSlowness } from '../../../analysis/profile/slow-rank';
import type { ProfileJob } from '../../../model/profile-jobs';
import type { CycleEntry, ProfileOverview } from '../../../protocol/profiles';
import { ask } from '../../../store/connection';
import { selectActiveFindings } from '../../../store/selectors/runs';
import { selectIsLoading, updateView, useStore } from '../../../store/store';
import { showFinding } from '../../../store/view/evidence';
import { Button } from '../../controls/Button';
import { type Options, Select } from '../../controls/fields';
import { OperatorTable } from './OperatorTable';
import { capitalised, selectProfileJobs, setProfile, useOnceRead } from './profile-view';
import { RankBars } from './RankBars';
import { RankTimeline } from './RankTimeline';
import './profile.css';

const MAX_PROBLEMS = 4;

export function ProfileTab(): ReactElement {
  const jobs = useStore(selectProfileJobs);
  const wanted = useStore(({ view }) => view.profile.job);
  const isLoading = useStore(selectIsLoading);
  const job = jobs.find(({ id }) => id === wanted) ?? jobs[0];
  if (job) return <JobProfile key={job.id} job={job} jobs={jobs} />;
  if (isLoading) return <p className="message">Reading…</p>;
  return (
    <div className="message">
      <h2>These logs hold no traces of PyTorch’s profiler</h2>
      <p>
        Write them with <code>on_trace_ready=tensorboard_trace_handler(logdir)</code>. TensorFlow’s and JAX’s own
        profiles are only listed.
      </p>
      <Button onClick={() => updateView({ tab: 'files' })}>See the files</Button>
    </div>
  );
}

function JobProfile({ job, jobs }: { job: ProfileJob; jobs: ProfileJob[] }): ReactElement {
  const cycle = useStore(({ view }) => view.profile.cycle);
  const wantedStep = useStore(({ view }) => view.profile.step);
  const [tries, setTries] = useState(0);
  const triesMade = useRef(0);
  const { reply, error, progress } = useOnceRead(
    { job: job.id, cycle, step: wantedStep, tries },
    ({ tries, ...args }, signal) => {
      const retries = tries > triesMade.current;
      triesMade.current = tries;
      return ask('profile', { ...args, retries }, signal);
    },
  );
  const shown = reply?.shown;
  const step = shown?.steps.find((each) => each === wantedStep);
  const fresh = { step: undefined, range: undefined };
  const steps: Options<string> = [
    ['', `Mean of ${plural(shown?.steps.length ?? 0, 'step')}`],
    ...(shown?.steps ?? []).map((each) => [`${each}`, `Step ${each}`] as const),
  ];
  return (
    <div className="tab-page profile">
      <div className="row wrap profile-choices">
        {jobs.length > 1 && (
          <Select
            label="Job"
            value={job.id}
            options={jobs.map(({ id, name }) => [id, name])}
            onChange={(job) => setProfile({ job, cycle: undefined, rank: undefined, ...fresh })}
          />
        )}
        {reply && shown && reply.cycles.length > 1 && (
          <Select
            label="Cycle"
            value={shown.id}
            options={reply.cycles.map(optionOf)}
            onChange={(cycle) => setProfile({ cycle, ...fresh })}
          />
        )}
        {shown && shown.steps.length > 1 && (
          <Select
            label="Step"
            value={`${step ?? ''}`}
            options={steps}
            onChange={(step) => setProfile({ step: step ? Number(step) : undefined, range: undefined })}
          />
        )}
        {progress && (
          <p className="row muted" role="status">
            <LoaderCircle aria-hidden />
            {progress}
          </p>
        )}
      </div>
      {error && <p className="message warning">{error}</p>}
      {shown && <Verdict cycle={shown} job={job} canTell={shown.ranks.length > 1} />}
      {reply && <Problems problems={reply.problems} onRetry={() => setTries(tries + 1)} />}
      {reply && shown && (
        <>
          <RankBars shown={shown} />
          <RankTimeline shown={shown} step={step ?? shown.steps[0] ?? null} />
          <OperatorTable job={job.id} jobs={jobs} cycles={reply.cycles} shown={shown} />
        </>
      )}
    </div>
  );
}

function optionOf({ id, label, slowRanks }: CycleEntry): [string, string] {
  return [id, capitalised(label) + (slowRanks.length > 0 ? `: rank ${slowRanks[0]} is slow` : '')];
}

function Verdict({ cycle, job, canTell }: { cycle: CycleEntry; job: ProfileJob; canTell: boolean }): ReactNode {
  const { slowRanks, sentence } = cycle;
  const agreeing = useStore(selectActiveFindings).find(
    (finding) => blamesSlowness(finding) && job.runs.includes(finding.runs[0]) && finding.ranks.includes(slowRanks[0]),
  );
  if (!canTell) return null;
  const Icon = slowRanks.length > 0 ? TriangleAlert : Info;
  return (
    <section className={slowRanks.length > 0 ? 'profile-verdict some' : 'profile-verdict'} aria-label="The slow rank">
      <Icon aria-hidden className={slowRanks.length > 0 ? 'warning' : 'muted'} />
      <div className="grow">
        <p>{sentence}</p>
        {agreeing && (
          <p className="muted">
            The scalars agree. {agreeing.message}{' '}
            <button type="button" className="link strong" onClick={() => showFinding(agreeing)}>
              Show me
            </button>
          </p>
        )}
      </div>
    </section>
  );
}

function Problems({ problems, onRetry }: Pick<ProfileOverview, 'problems'> & { onRetry(): void }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (problems.length === 0) return null;
  const shown = showsAll ? problems : problems.slice(0, MAX_PROBLEMS);
  return (
    <section className="profile-verdict some" aria-label="Problems with the traces">
      <TriangleAlert aria-hidden className="warning" />
      <div className="grow">
        {shown.map(({ path, sentence }, at) => (
          <p key={at}>
            <strong>{path}</strong>: {sentence}
          </p>
        ))}
        {shown.length < problems.length && (
          <button type="button" className="link" onClick={() => setShowsAll(true)}>
            {problems.length - shown.length} more
          </button>
        )}
      </div>
      {problems.some(({ canRetry }) => canRetry) && <Button onClick={onRetry}>Retry</Button>}
    </section>
  );
}
