import { isLive, LIVE_SECONDS } from '../../analysis/findings/ends-early';
import { findFindings } from '../../analysis/findings/find';
import type { Finding, GroupData, PassCurve } from '../../analysis/findings/finding';
import { findingsOfJob } from '../../analysis/jobs/job-findings';
import type { JobFacts } from '../../analysis/jobs/status';
import { curveOf } from '../../analysis/series/curve';
import { hostOf, offStepsIn } from '../../model/catalog';
import { joinArrays } from '../../model/columns';
import { type Grouping, groupRuns, type RunGroup } from '../../model/grouping';
import { buildLine, mainStretchOf } from '../../model/line';
import { type Run, tagsOf, wallTimesOf } from '../../model/run';
import type { RunFinding } from '../../protocol/changes';
import type { Dataset } from '../dataset';
import { inSlices, mapSliced, type Sliced } from '../slices';
import { pinTag, ReadAhead } from '../storage/pin';
import { trainingRunsOf } from './held-out';
import { JobsSearch } from './jobs';
import { areSameInputs, type FindingsMemo, type Input, inputsOf, keyOf } from './memo';
import { NOTHING_UNSEEN, type Unseen, unseenIn } from './unseen';

// Runs the detectors of `analysis/findings` over each group of runs. A group's findings come from the last search if
// its inputs are unchanged, else from the memo in the cache or the index, and only else from its points.

interface Search {
  group: RunGroup;
  runs: Run[];
  /** `runs`, in order of rank. */
  members: Run[];
  data: Omit<GroupData, 'curve'>;
  runOfRank: Map<number, string>;
  /** Everything that the group's findings depend on, to be compared item by item. */
  inputs: Input[];
  findings?: Finding[];
}

/** Looks for findings again and again, each time only in the groups that changed. */
export class FindingsSearch {
  /** In seconds since the Unix epoch: when a job that was live at the last search counts as ended. */
  staleAt = Infinity;
  /** As of the last search. */
  jobs: JobFacts[] = [];
  private readonly jobsSearch = new JobsSearch();
  private byGroup = new Map<string, Pick<Search, 'inputs' | 'findings'>>();

  /** Findings among ranks come before those of single runs. `now` is in seconds since the Unix epoch. */
  *search(dataset: Dataset, grouping: Grouping, now: number): Sliced<RunFinding[]> {
    const groups = groupRuns(dataset.catalog, grouping);
    const grouped = new Set(groups.flatMap((group) => group.runs));
    const alone = dataset.runs
      .filter(({ id }) => !grouped.has(id))
      .map(({ id, name }) => ({ id, name, runs: [id], areRanks: false }));
    const unseen = groups.some(({ areRanks }) => areRanks) ? yield* unseenIn(dataset) : NOTHING_UNSEEN;
    const offSteps = offStepsIn(dataset.catalog.tags);
    const trainingRuns = trainingRunsOf(dataset.runs);
    const memos = new Map(dataset.logdirs.map(({ name, logdir }) => [name, logdir.shelf?.memo]));
    const memoOf = ({ runs }: Search): FindingsMemo | undefined => memos.get(runs[0].logdir);
    const tagFilter = dataset.logdirs[0]?.logdir.shelf?.variant;

    const searches = yield* mapSliced([...groups, ...alone], (group): Search => {
      const runs = dataset.runsWith(group.runs);
      const { data, members, runOfRank } = groupDataOf(group, runs, unseen, offSteps, now);
      const inputs = [
        isLive(data),
        data.name,
        data.areRanks,
        data.otherRanks.join(),
        data.mayHaveMoreRanks,
        data.members.flatMap(({ rank, isCut }) => (isCut ? [rank] : [])).join(),
        tagFilter,
        ...runs.flatMap(({ id }) => trainingRuns.get(id) ?? []).flatMap(inputsOf),
        ...runs.flatMap(inputsOf),
      ];
      const last = this.byGroup.get(group.id);
      const isSame = last !== undefined && areSameInputs(last.inputs, inputs);
      return { group, runs, members, data, runOfRank, inputs, findings: isSame ? last.findings : undefined };
    });
    const keys = new Map<Search, number>();
    for (const search of searches) {
      const memo = search.findings ? undefined : memoOf(search);
      if (!memo?.isInUse) continue;
      keys.set(search, keyOf(search.inputs));
      search.findings = memo.get(keys.get(search) as number);
      yield;
    }
    const due = searches.filter(({ findings }) => !findings);
    const ahead = new ReadAhead(due, ({ runs, data }) => runs.map((run) => ({ run, tags: data.tags })), false);
    for (const [turn, search] of due.entries()) {
      yield ahead.before(turn);
      const trainingOf = (member: number): GroupData | undefined => {
        const run = trainingRuns.get(search.members[member].id);
        return run && withPoints(groupDataOf({ name: run.name, areRanks: false }, [run], unseen, offSteps, now));
      };
      search.findings = yield* findFindings([{ ...withPoints(search), trainingOf }]);
      // If a log grew during the search, the result is of newer data than its key says, and is not saved.
      const ofRuns = search.runs.flatMap(inputsOf);
      if (!areSameInputs(ofRuns, search.inputs.slice(-ofRuns.length))) keys.delete(search);
    }
    for (const [search, key] of keys)
      memoOf(search)?.set(`${search.inputs[0]} ${search.group.name}`, key, search.findings ?? []);

    this.jobs = yield* this.jobsSearch.search(dataset, offSteps);
    this.byGroup = new Map(searches.map(({ group, inputs, findings }) => [group.id, { inputs, findings }]));
    this.staleAt = searches.reduce(
      (first, { data }) => (isLive(data) ? Math.min(first, data.lastWallTime + LIVE_SECONDS) : first),
      Infinity,
    );
    const ofGroups = [
      ...searches.filter(({ runs }) => runs.length > 1),
      ...searches.filter(({ runs }) => runs.length <= 1),
    ].flatMap(({ group, runOfRank, findings = [] }) =>
      findings.map((finding) => ({
        ...finding,
        groupId: group.id,
        // A finding that blames no rank is about the whole group, and so about its run if it has only one.
        runs:
          group.runs.length === 1 && finding.ranks.length === 0
            ? group.runs
            : finding.ranks.flatMap((rank) => runOfRank.get(rank) ?? []),
      })),
    );
    return [...ofGroups, ...this.jobs.flatMap(findingsOfJob)];
  }
}

/** For a caller that looks once. */
export function findOnce(
  dataset: Dataset,
  grouping: Grouping = { by: 'ranks' },
  now = Date.now() / 1000,
): Promise<RunFinding[]> {
  return inSlices(new FindingsSearch().search(dataset, grouping, now));
}

/** Gives the detectors the group's points. Only the tag that was opened last is held in memory. */
function withPoints({ data, members }: Pick<Search, 'data' | 'members'>): GroupData {
  const pinned = new Map<number, Run>();
  const stepJoiners = members.map(stepJoiner);
  return {
    ...data,
    *open(tag, wanted = [...members.keys()]) {
      pinned.clear();
      const runs = yield* pinTag(
        wanted.map((member) => members[member]),
        'scalar',
        tag,
      );
      runs.forEach((run, at) => pinned.set(wanted[at], run));
    },
    curve: (tag, member) => passCurveOf(pinned.get(member) ?? members[member], tag, stepJoiners[member]),
    *wallTimes(tag, member) {
      const [run] = yield* pinTag([members[member]], 'scalar', tag, true);
      const line = buildLine(run, tag);
      return line?.solid.length === 1 && !line.isOrdinal ? curveOf(line.solid[0].pieces, 'wallTime') : undefined;
    },
  };
}

function groupDataOf(
  { name, areRanks }: Pick<RunGroup, 'name' | 'areRanks'>,
  runs: Run[],
  unseen: Unseen,
  offSteps: ReadonlySet<string>,
  now: number,
): Pick<Search, 'data' | 'members' | 'runOfRank'> {
  const members = runs.map((run, index) => ({ run, rank: areRanks ? (run.rank ?? index) : index }));
  members.sort((a, b) => a.rank - b.rank);
  const runOfRank = new Map(members.map(({ run, rank }) => [rank, run.id]));
  const listedRanks = areRanks ? unseen.ranksOf(runs[0].group?.name ?? '') : [];
  const lastWallTimes = members.map(({ run }) => wallTimesOf(run.parts).lastWallTime);
  const data: Search['data'] = {
    name,
    areRanks,
    now,
    members: members.map(({ run, rank }) => ({ rank, label: run.name, host: hostOf(run), isCut: unseen.isCut(run) })),
    mayHaveMoreRanks: runs.some(unseen.hidesRanks),
    otherRanks: [...listedRanks].filter((rank) => !runOfRank.has(rank)),
    tags: [...new Set(runs.flatMap((run) => tagsOf(run, 'scalar')))].filter((tag) => !offSteps.has(tag)),
    lastWallTime: lastWallTimes.reduce((a, b) => Math.max(a, b), -Infinity),
    lastWallTimeOf: (member) => lastWallTimes[member],
    recordCountOf: (member) => members[member].run.parts.reduce((sum, { file }) => sum + file.contents.records, 0),
  };
  return { data, runOfRank, members: members.map(({ run }) => run) };
}

type JoinSteps = (columns: Float64Array[]) => Float64Array;

/** Tags that are logged together share their columns of steps, so the last join usually serves the next tag too. */
function stepJoiner(): JoinSteps {
  let last: { columns: Float64Array[]; joined: Float64Array } | undefined;
  return (columns) => {
    if (last?.columns.length !== columns.length || last.columns.some((column, at) => column !== columns[at]))
      last = { columns, joined: joinArrays(columns) };
    return last.joined;
  };
}

function passCurveOf(run: Run, tag: string, joinSteps: JoinSteps): PassCurve | undefined {
  const line = buildLine(run, tag);
  const main = line && !line.isOrdinal ? mainStretchOf(line) : undefined;
  if (!line || !main) return undefined;
  const passes = line.solid.map(({ pieces }) => ({
    x: joinSteps(pieces.map(({ step }) => step)),
    y: joinArrays(pieces.map(({ value }) => value)),
  }));
  const curve = passes[line.solid.indexOf(main)];
  return line.passes && passes.length > 1 ? { ...curve, passes } : curve;
}
