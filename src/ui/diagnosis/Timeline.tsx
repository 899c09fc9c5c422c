import { Info, TriangleAlert } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { isNote } from '../../analysis/findings/finding';
import { formatCount, formatRoughly, plural } from '../../analysis/format-number';
import type { JobStatus } from '../../analysis/jobs/status';
import { placeOfStep, SPAN_KINDS, type Span } from '../../analysis/jobs/timing';
import {
  describeGoodput,
  describeLosses,
  describePace,
  describeSpan,
  describeState,
} from '../../analysis/jobs/wording';
import { listAt } from '../../model/multimap';
import type { RunFinding } from '../../protocol/changes';
import { selectJobEntries, selectMembersOf } from '../../store/selectors/findings';
import { selectUndismissed, selectVisibleRuns } from '../../store/selectors/runs';
import { useStore } from '../../store/store';
import { showFinding } from '../../store/view/evidence';

const MAX_JOBS = 50;
const KEY: Record<Span['kind'], string> = { kept: 'Kept', redone: 'Lost steps', wait: 'Waiting', stall: 'Stalled' };

interface Marked {
  finding: RunFinding;
  stage: number;
}

/** A bar for each job with a ticked run, showing where its time went. Spotlit, live and flagged jobs come first. */
export function Timeline(): ReactElement {
  const jobs = useStore((state) => state.jobs);
  const [entries, visible] = [useStore(selectJobEntries), useStore(selectVisibleRuns)];
  const [findings, membersOf] = [useStore(selectUndismissed), useStore(selectMembersOf)];
  const spotlight = useStore(({ view }) => view.spotlight);
  const rows = useMemo(() => {
    const places = new Map(
      entries.flatMap(({ id, stages }) => stages.flatMap((runs, stage) => runs.map((run) => [run, { id, stage }]))),
    );
    const marks = new Map<string, Marked[]>();
    for (const finding of findings) {
      const place = places.get(finding.runs[0] ?? membersOf(finding)[0]);
      if (place) listAt(marks, place.id).push({ finding, stage: place.stage });
    }
    const jobsOf = (runs: Iterable<string>): Set<string | undefined> =>
      new Set([...runs].map((run) => places.get(run)?.id));
    const [ticked, spotlit] = [jobsOf(visible), jobsOf(spotlight)];
    const urgencyOf = ({ id, state }: JobStatus): number =>
      1000 * Number(spotlit.has(id)) +
      100 * Number(state === 'running' || state === 'silent') +
      (marks.get(id)?.[0].finding.severity ?? Number(state === 'stopped') / 2);
    return (jobs ?? [])
      .filter(({ id, spans }) => ticked.has(id) && spans.length > 0)
      .sort((a, b) => urgencyOf(b) - urgencyOf(a))
      .map((job) => ({ job, marks: marks.get(job.id) ?? [] }));
  }, [jobs, entries, visible, findings, membersOf, spotlight]);
  const kinds = SPAN_KINDS.filter((kind) => rows.some(({ job }) => job.spans.some((span) => span.kind === kind)));
  return (
    <section className="timeline" aria-label="Where the time went" tabIndex={0}>
      <div className="row wrap">
        <h2 className="grow">Where the time went</h2>
        {kinds.length > 1 &&
          kinds.map((kind) => (
            <span key={kind} className="timeline-key small muted">
              <span className={`span ${kind}`} />
              {KEY[kind]}
            </span>
          ))}
      </div>
      {rows.slice(0, MAX_JOBS).map(({ job, marks }) => (
        <JobRow key={job.id} job={job} marks={marks} />
      ))}
      {rows.length > MAX_JOBS && (
        <p className="muted">{plural(rows.length - MAX_JOBS, 'more job')}. Filter the runs to see them.</p>
      )}
      {rows.length === 0 && (
        <p className="muted">
          {jobs
            ? 'There is no timeline: each ticked run logged its scalars at one moment, or logged none.'
            : 'Checking the logs…'}
        </p>
      )}
    </section>
  );
}

function JobRow({ job, marks }: { job: JobStatus; marks: Marked[] }): ReactElement {
  const { name, spans, stepsPerSecond, earlierAttempts } = job;
  const placed = marks.flatMap(({ finding, stage }) => {
    const { kind, step } = finding;
    const own = { stall: 'stall', restart: 'wait' }[kind as string];
    const at = spans.findIndex((span) => span.kind === own && span.steps[0] === step);
    const place = at >= 0 ? { span: at, share: 0.5 } : step !== null && placeOfStep(spans, step, stage);
    return place ? [{ finding, ...place }] : [];
  });
  const showsPace = marks.some(({ finding }) => finding.kind === 'slowdown');
  const fastest = Math.max(...spans.filter(({ kind }) => kind === 'kept').flatMap(pacesIn));
  const whole = spans.reduce((sum, { seconds }) => sum + seconds, 0) || 1;
  const facts = [
    describeState(job),
    stepsPerSecond && describePace(stepsPerSecond),
    describeGoodput(job),
    describeLosses(job),
    earlierAttempts > 0 && `Not counted: ${plural(earlierAttempts, 'attempt')} before the job started over`,
    showsPace && 'Height shows the pace',
  ].filter(Boolean);
  return (
    <div className="timeline-job" role="group" aria-label={name}>
      <p>
        <strong>{name}</strong> <span className="muted">{facts.join(' · ')}</span>
      </p>
      <ol className={placed.length > 0 ? 'marked' : undefined}>
        {spans.map((span, index) => (
          <li key={index} style={{ flexGrow: (1000 * span.seconds) / whole }}>
            <div
              className={`span ${span.kind}`}
              role="img"
              aria-label={describeSpan(span)}
              title={describeSpan(span)}
              style={showsPace && span.kind === 'kept' ? { clipPath: outlineOf(pacesIn(span), fastest) } : undefined}
            />
            <span className="span-label small muted" aria-hidden>
              {span.kind === 'kept' ? (
                <>
                  <span>step {formatCount(span.steps[0])}</span>
                  <span>step {formatCount(span.steps[span.steps.length - 1])}</span>
                </>
              ) : (
                <span>{formatRoughly(span.seconds)}</span>
              )}
            </span>
            {placed
              .filter((mark) => mark.span === index)
              .toReversed()
              .map(({ finding, share }, nth) => (
                <button
                  key={nth}
                  type="button"
                  className={`timeline-mark ${isNote(finding.kind) ? 'muted' : 'warning'}`}
                  style={{ left: `${100 * share}%` }}
                  aria-label={finding.message}
                  title={finding.message}
                  onClick={() => showFinding(finding)}
                >
                  {isNote(finding.kind) ? <Info aria-hidden /> : <TriangleAlert aria-hidden />}
                </button>
              ))}
          </li>
        ))}
      </ol>
    </div>
  );
}

/** Steps per second in each of the span's equal slices of time. */
function pacesIn({ steps, seconds }: Span): number[] {
  return steps.slice(1).map((step, at) => (Math.max(0, step - steps[at]) * (steps.length - 1)) / seconds);
}

/** A CSS clip path that makes each slice of a span as high as its pace. */
function outlineOf(paces: readonly number[], fastest: number): string {
  const tops = paces.flatMap((pace, at) =>
    [at, at + 1].map((edge) => `${(100 * edge) / paces.length}% ${100 - (100 * pace) / fastest}%`),
  );
  return `polygon(0 100%, ${tops.join(', ')}, 100% 100%)`;
}
