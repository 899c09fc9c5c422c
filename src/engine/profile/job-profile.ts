import { formatCount, plural } from '../../analysis/format-number';
import { listOf } from '../../analysis/findings/wording';
import { type Cycle, cyclesOf } from '../../analysis/profile/cycles';
import { hasCollectives, type Verdict, verdictOn, worldSizeOf } from '../../analysis/profile/slow-rank';
import { breakdownOf, type RankSteps, rankStepsOf } from '../../analysis/profile/waits';
import { troublesOf } from '../../analysis/profile/wording';
import type { CycleEntry, ProfileOverview } from '../../protocol/profiles';
import type { TraceResult } from './read-trace';

export interface JudgedCycle extends Cycle, Verdict {
  ranks: RankSteps[];
}

/** All that one job's traces say. */
export interface JobProfile {
  cycles: JudgedCycle[];
  problems: ProfileOverview['problems'];
}

export function jobProfileOf(results: readonly ({ id: string; path: string } & TraceResult)[]): JobProfile {
  const read = results.flatMap(({ id, path, summary }) => (summary ? [{ id, path, summary }] : []));
  const cycles = cyclesOf(read).map((cycle): JudgedCycle => {
    const ranks = rankStepsOf(cycle);
    return { ...cycle, ...verdictOn(ranks), ranks };
  });
  const problems = results.flatMap(({ path, summary, problem }) =>
    (summary ? troublesOf(summary) : [problem]).map((sentence) => ({ path, sentence, canRetry: !summary })),
  );
  return { cycles, problems };
}

export const entryOf = ({ id, label, slowRanks, sentence }: JudgedCycle): CycleEntry => ({
  id,
  label,
  slowRanks,
  sentence,
});

export function cycleIn({ cycles }: JobProfile, id: string | undefined): JudgedCycle | undefined {
  return cycles.find((cycle) => cycle.id === id) ?? cycles.at(-1);
}

/** The last cycle that blames one of these ranks most. */
export function cycleBlaming({ cycles }: JobProfile, ranks: readonly number[]): JudgedCycle | undefined {
  return cycles.findLast(({ slowRanks }) => ranks.includes(slowRanks[0]));
}

export function overviewOf(
  profile: JobProfile,
  cycleId: string | undefined,
  wanted: number | undefined,
): ProfileOverview {
  const [cycle, cycles] = [cycleIn(profile, cycleId), profile.cycles.map(entryOf)];
  const elsewhere = new Set(
    profile.cycles.flatMap((each) => (each === cycle ? [] : each.traces.map(({ path }) => path))),
  );
  const problems = profile.problems.filter(({ path }) => !elsewhere.has(path));
  if (!cycle) return { cycles, problems };
  const steps = cycle.steps.filter((step) => step !== null);
  const ranks = cycle.ranks.map((own) => {
    const { rank, id, path, summary } = own.trace;
    const spans = summary.steps.map(({ step, startUs, spanUs }) => ({ step, startUs, spanUs }));
    const time = breakdownOf(
      own,
      steps.find((step) => step === wanted),
    );
    return { rank, trace: id, path, time, gpu: summary.gpu, isCut: summary.facts.isCut, steps: spans };
  });
  return { cycles, problems, shown: { ...entryOf(cycle), steps, ranks, notes: notesOn(cycle) } };
}

/** What the figures leave out. */
export function notesOn({ traces, ranks, steps }: JudgedCycle): string[] {
  const worldSize = worldSizeOf(ranks);
  const unpaired = ranks.filter((rank) => !rank.isPaired && hasCollectives(rank));
  const whose = `${unpaired.length > 1 ? 'ranks' : 'rank'} ${listOf(unpaired.map(({ trace }) => `${trace.rank}`))}`;
  return [
    worldSize > traces.length &&
      `There are traces of ${formatCount(traces.length)} of the job’s ${plural(worldSize, 'rank')}.`,
    unpaired.length > 0 &&
      (traces.length > 1
        ? `The collectives of ${whose} match no other rank’s, so waiting counts as communication there.`
        : 'Without another rank’s trace, waiting counts as communication.'),
    steps[0] === null && 'No steps are marked, so a trace counts as one. Call the profiler’s step() to mark them.',
  ].filter((note) => note !== false);
}
