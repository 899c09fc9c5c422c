import type { Ticks } from '../../analysis/jobs/pauses';
import type { JobFacts } from '../../analysis/jobs/status';
import { stepLimitOf } from '../../analysis/jobs/step-limit';
import { NO_TIMING, timeAttempts, type TimedAttempt } from '../../analysis/jobs/timing';
import type { Catalog } from '../../model/catalog';
import { countPoints, joinArrays } from '../../model/columns';
import { attemptsOf, progressOf } from '../../model/history';
import type { Hparam } from '../../model/hparams';
import { type JobEntry, jobsIn } from '../../model/jobs';
import { leadOf, scalarExtentsOf, type TagExtents } from '../../model/lead-tag';
import { sharesOf } from '../../model/line';
import { type Run, scalarPartsOf, wallTimesOf } from '../../model/run';
import { sequelOf } from '../../model/step-counters';
import { OPENING_STEPS } from '../../segments/pieces';
import type { Dataset } from '../dataset';
import { mapSliced, type Sliced } from '../slices';
import { pinTag, ReadAhead } from '../storage/pin';
import { areSameInputs, type FindingsMemo, type Input, inputsOf, keyOf, type Timed } from './memo';

// Works out where each job's time went. A job is one or more stages: the folders that it was resumed into, in order.
// One run of each stage is timed, from the wall times of its lead tag, which is the one that tracks its steps best.

interface Stage {
  run: Run;
  tags: TagExtents[];
  lead: TagExtents | undefined;
}

interface Search {
  job: JobEntry;
  runs: Run[];
  stages: Stage[];
  inputs: Input[];
  timed?: Timed;
  facts?: Omit<JobFacts, 'lastWallTime'>;
}

/** A rank whose log lasts less than this share of the longest is not the one to time. */
const LASTING_SHARE = 0.98;
/** A tag with less than this share of the timed tag's points is an evaluation's, or the like. */
const SPARSE_SHARE = 1 / 3;
/** A tag that goes this much further than the timed one counts something other than steps. */
const SAME_COUNTER = 1.5;
/** Hugging Face's Trainer writes these once training is over. */
const END_MARK = /(^|\/)(train_runtime|total_flos)$/;

/** Remembers its results, so that the next search times only the jobs that have changed. */
export class JobsSearch {
  private byId = new Map<string, Search>();
  private catalog: Catalog | undefined;

  *search(dataset: Dataset, offSteps: ReadonlySet<string>): Sliced<JobFacts[]> {
    const { catalog, logdirs } = dataset;
    const memos = new Map(logdirs.map(({ name, logdir }) => [name, logdir.shelf?.memo]));
    const memoOf = ({ runs }: Search): FindingsMemo | undefined => memos.get(runs[0].logdir);
    const inputsFor = (leads: Run[]): Input[] => ['job', logdirs[0]?.logdir.shelf?.variant, ...leads.flatMap(inputsOf)];
    const searches = yield* mapSliced(jobsIn(catalog), (job): Search => {
      const runs = job.stages.map((ids) => dataset.runsWith(ids));
      const leads = runs.map(leadAmong);
      const [inputs, last] = [inputsFor(leads), this.byId.get(job.id)];
      const isSame = last !== undefined && areSameInputs(last.inputs, inputs);
      // A new catalog has new runs and settings, so only the timing can be reused then.
      if (isSame && this.catalog === catalog) return last;
      const stages = leads.map((run) => stageOf(run, offSteps));
      return { job, runs: runs.flat(), stages, inputs, timed: isSame ? last.timed : undefined };
    });
    const changed = searches.filter(({ timed }) => !timed);
    const keys = yield* mapSliced(changed, (search) => {
      const key = memoOf(search)?.isInUse ? keyOf(search.inputs) : 0;
      const kept = memoOf(search)?.timedAt(key);
      if (kept?.spans.every(({ stage }) => stage < search.stages.length)) search.timed = kept;
      return key;
    });
    const due = changed.filter(({ timed }) => !timed);
    const timedTags = ({ stages }: Search): { run: Run; tags: string[] }[] =>
      stages.map(({ run, lead }) => ({ run, tags: lead ? [lead.tag] : [] }));
    const ahead = new ReadAhead(due, timedTags, true);
    for (const [turn, search] of due.entries()) {
      yield ahead.before(turn);
      search.timed = yield* timeStages(search.stages);
    }
    changed.forEach((search, at) => {
      // If a log grew during the search, the result is of newer data than its key says, and is not saved.
      const isUnchanged = (): boolean => areSameInputs(inputsFor(search.stages.map(({ run }) => run)), search.inputs);
      if (keys[at] && search.timed && isUnchanged())
        memoOf(search)?.set(`job ${search.job.name}`, keys[at], search.timed);
    });
    [this.byId, this.catalog] = [new Map(searches.map((search) => [search.job.id, search])), catalog];
    const hparams = new Map(catalog.runs.map((run) => [run.id, run.hparams]));
    return yield* mapSliced(searches, (search) => ({
      ...(search.facts ??= factsOf(search, hparams)),
      lastWallTime: search.runs.reduce((last, { parts }) => Math.max(last, wallTimesOf(parts).lastWallTime), 0),
    }));
  }
}

/** Of the runs that lasted, the one with the most points is timed. That is rank 0 as a rule. */
function leadAmong(runs: readonly Run[]): Run {
  if (runs.length === 1) return runs[0];
  const spans = runs.map(({ parts }) => wallTimesOf(parts));
  const start = spans.reduce((first, { firstWallTime }) => Math.min(first, firstWallTime), Infinity);
  const end = spans.reduce((last, { lastWallTime }) => Math.max(last, lastWallTime), -Infinity);
  const lasted = (at: number): boolean =>
    !runs[at].group || spans[at].lastWallTime - start >= LASTING_SHARE * (end - start);
  const points = runs.map(({ parts }, at) =>
    lasted(at) ? parts.reduce((sum, { file }) => sum + file.contents.scalarPoints, 0) : -1,
  );
  const best = points.reduce((most, own, at) => (own > points[most] ? at : most), 0);
  return runs.find(({ name, group }) => !group && /(^|\/)train_inner$/.test(name)) ?? runs[best];
}

function stageOf(run: Run, offSteps: ReadonlySet<string>): Stage {
  const tags = scalarExtentsOf(run, offSteps);
  return { run, tags, lead: leadOf(tags) };
}

function* timeStages(stages: readonly Stage[]): Sliced<Timed> {
  let attempts: TimedAttempt[] = [];
  let [earlierAttempts, lastStep, tag] = [0, NaN, ''];
  for (const [stage, { run: unpinned, tags, lead }] of stages.entries()) {
    const [run] = yield* pinTag([unpinned], 'scalar', lead?.tag ?? '', true);
    const history = attemptsOf(run);
    // With one attempt no point was replaced, so the last step is the largest. That saves `progressOf`, which is slow
    // over a large sweep.
    lastStep =
      lead && history.length === 1
        ? tags.flatMap(({ extents }) => extents).reduce((most, { last }) => Math.max(most, last.step), -Infinity)
        : progressOf(run).lastStep;
    if (!lead) continue;
    tag = lead.tag;
    sharesOf(history, scalarPartsOf(run, tag)).forEach((shares, index) => {
      if (shares.length === 0) return;
      const { pieces } = shares.reduce((a, b) => (countPoints(b.pieces) > countPoints(a.pieces) ? b : a));
      const [step, wallTime] = [pieces.map((each) => each.step), pieces.map((each) => each.wallTime)].map(joinArrays);
      const next = sequelTo(attempts.at(-1), { step, wallTime });
      if (!next) return;
      if (history[index].restart?.kind === 'start-over' || next.ticks.step[0] <= attempts[0]?.step[0])
        [earlierAttempts, attempts] = [earlierAttempts + attempts.length, []];
      attempts.push({ ...next.ticks, stage, fromStep: next.fromStep });
    });
  }
  const timedStep = attempts.at(-1)?.step.at(-1) ?? NaN;
  if (timedStep > 0 && lastStep > SAME_COUNTER * timedStep && attempts[0].step.length > OPENING_STEPS)
    lastStep = timedStep;
  const sparse = stages.flatMap(({ tags, lead }) =>
    tags.flatMap(({ extents, count }) => (count < SPARSE_SHARE * (lead?.count ?? 0) ? extents : [])),
  );
  return { ...timeAttempts(tag, attempts, sparse), lastStep, earlierAttempts };
}

/**
 * An attempt's points without the stray ones at its start, and the step that it went on from. Undefined if it has only
 * strays.
 */
function sequelTo(
  before: Ticks | undefined,
  { step, wallTime }: Ticks,
): { ticks: Ticks; fromStep?: number } | undefined {
  if (!before) return { ticks: { step, wallTime } };
  const reach = { first: before.step[0], last: before.step.at(-1) as number, count: before.step.length };
  const opening = [...step.subarray(0, OPENING_STEPS)];
  const sequel = sequelOf(reach, { opening, count: step.length, lastStep: step.at(-1) as number });
  if (sequel.kind === 'stops') return undefined;
  const ticks = { step: step.subarray(sequel.strays), wallTime: wallTime.subarray(sequel.strays) };
  return { ticks, fromStep: sequel.kind === 'resumes' || sequel.kind === 'starts-over' ? sequel.step : undefined };
}

function factsOf(
  { job, runs, stages, timed }: Search,
  hparamsByRun: ReadonlyMap<string, Hparam[]>,
): Required<Search>['facts'] {
  // The latest run's setting counts.
  const hparams = new Map(runs.flatMap(({ id }) => hparamsByRun.get(id) ?? []).map((each) => [each.name, each]));
  const timing = timed ?? { ...NO_TIMING, lastStep: NaN, earlierAttempts: 0 };
  const { tags, lead } = stages[stages.length - 1];
  const lastTimeOf = (own: TagExtents | undefined): number => own?.extents.at(-1)?.last.wallTime ?? NaN;
  return {
    ...timing,
    id: job.id,
    name: job.name,
    logdir: runs[runs.length - 1].logdir,
    leads: stages.map(({ run: { id, name, group } }) => ({
      run: id,
      groupId: group?.id ?? id,
      group: group?.name ?? name,
    })),
    lastStep: Number.isNaN(timing.lastStep) ? null : timing.lastStep,
    stepLimit: stepLimitOf([...hparams.values()], stepsPerEpochIn(tags, timing.tag)) ?? null,
    hasEndMark: tags.some((own) => END_MARK.test(own.tag) && lastTimeOf(own) >= lastTimeOf(lead) - 1),
  };
}

/** Keras counts epochs as its steps, and Hugging Face logs the epoch with its fraction. */
function stepsPerEpochIn(tags: readonly TagExtents[], timedTag: string): number {
  if (timedTag.startsWith('epoch_')) return 1;
  const point = tags.find(({ tag }) => tag === 'train/epoch')?.extents.at(-1)?.last;
  return point && point.value > 0 ? point.step / point.value : NaN;
}
