import type { Command } from 'commander';
import { plural } from '../analysis/format-number';
import { blamesSlowness } from '../analysis/profile/slow-rank';
import { tableOf } from '../analysis/profile/tables';
import { breakdownOf, PARTS } from '../analysis/profile/waits';
import { formatTime, PART_NAMES } from '../analysis/profile/wording';
import { alignedRows } from '../analysis/text/aligned-rows';
import type { Dataset } from '../engine/dataset';
import type { Engine } from '../engine/engine';
import { findOnce } from '../engine/findings/search';
import { cycleBlaming, type JobProfile, type JudgedCycle, notesOn } from '../engine/profile/job-profile';
import { Profiles, progressOf } from '../engine/profile/profiles';
import type { Reading } from '../engine/profile/trace-store';
import { formatBytes } from '../format/bytes';
import type { ProfileJob } from '../model/profile-jobs';
import { printable, showProgress, UserError, warn } from '../runtime/node/terminal';
import { isUndrawnProfile } from '../sources/event-files';
import { addCacheOptions } from './cache';
import { addLoadOptions, type LoadOptions, withLogdir } from './load';

const MAX_RANKS = 16;
const MAX_NAMES = 5;
const MAX_NAME_LENGTH = 70;

interface Profiled extends JobProfile {
  job: ProfileJob;
}

export function addProfileCommand(program: Command): void {
  addCacheOptions(addLoadOptions(program.command('profile')))
    .description('say where each rank’s time goes in PyTorch’s profiler traces, and which rank is slow')
    .option('--json', 'print every rank of every cycle as JSON')
    .addHelpText('after', '\nExample:\n  rankboard profile runs/traced')
    .action((logdir: string, options: LoadOptions & { json?: boolean }) =>
      withLogdir(logdir, options, async (engine) => {
        const all = await profileAll(engine);
        for (const { path, sentence } of all.flatMap(({ problems }) => problems)) warn(`${path}: ${sentence}`);
        const jobs = all.filter(({ cycles }) => cycles.length > 0);
        if (jobs.length === 0) throw new UserError(all.length > 0 ? 'No trace gave an event.' : whyNoTraces(engine));
        console.log(
          options.json ? JSON.stringify(jsonOf(jobs), null, 1) : printable(await textOf(jobs, engine.dataset)),
        );
      }),
    );
}

function whyNoTraces(engine: Engine): string {
  const hasOthers = engine.logdirs[0].listing.artifacts?.some(({ path }) => isUndrawnProfile(path));
  const others = hasOthers ? ' TensorFlow’s and JAX’s own profiles, which it has, are not read.' : '';
  return `${engine.status()[0].name} holds no traces of PyTorch’s profiler. Their names end in .pt.trace.json or .pt.trace.json.gz; give any other by its own path.${others}`;
}

async function profileAll(engine: Engine): Promise<Profiled[]> {
  const [profiles, all] = [new Profiles(engine, { hasTimeline: false }), [] as Profiled[]];
  let readings: Reading[] = [];
  const hideProgress = showProgress(() => {
    const { bytesRead, filesDone, files } = progressOf(readings);
    return `Reading ${formatBytes(bytesRead)}, ${filesDone} of ${plural(files, 'trace')}`;
  });
  try {
    for (const job of profiles.jobsIn(engine.dataset))
      all.push({ job, ...(await profiles.whole(engine.dataset, job, (own) => (readings = own))) });
    return all;
  } finally {
    hideProgress();
  }
}

function jsonOf(jobs: Profiled[]): object {
  const cycles = jobs.flatMap(({ job, cycles }) =>
    cycles.map(({ ranks, slowRanks, sentence }) => ({
      job: job.name,
      ranks: ranks.map((own) => {
        const {
          rank,
          summary: { steps, gpu, topKernels },
        } = own.trace;
        const marked = steps.flatMap(({ step, durationUs }) => (step === null ? [] : [{ step, durationUs }]));
        return { rank, steps: marked, gpu, topKernels };
      }),
      slowRank: slowRanks[0] ?? null,
      message: sentence,
      time: ranks.map((own) => ({
        rank: own.trace.rank,
        file: own.trace.path,
        ...Object.fromEntries(
          Object.entries(breakdownOf(own) ?? {}).map(([part, timeUs]) => [`${part}Us`, Number(timeUs.toFixed(3))]),
        ),
      })),
    })),
  );
  return { ...cycles.at(-1), cycles };
}

async function textOf(jobs: Profiled[], dataset: Dataset): Promise<string> {
  const blamesAny = jobs.some(({ cycles }) => cycles.some(({ slowRanks }) => slowRanks.length > 0));
  const findings = blamesAny ? (await findOnce(dataset)).filter(blamesSlowness) : [];
  const parts = jobs.flatMap((profile) =>
    profile.cycles.flatMap((cycle) => {
      const agreeing = findings.find(
        ({ runs, ranks }) => profile.job.runs.includes(runs[0]) && cycleBlaming(profile, ranks) === cycle,
      );
      const heading = `${profile.job.name}, ${cycle.label}: ${cycle.sentence}`;
      const lines = [heading, ...(agreeing ? [`The scalars agree. ${agreeing.message}`] : []), ...notesOn(cycle)];
      return [lines.join('\n'), ...(cycle === profile.cycles.at(-1) ? [timesOf(cycle), greatestOf(cycle)] : [])];
    }),
  );
  return parts.join('\n\n');
}

function timesOf({ ranks, slowRanks }: JudgedCycle): string {
  const hasGpu = ranks.some(({ trace }) => trace.summary.gpu);
  const isSlow = ({ trace }: JudgedCycle['ranks'][number]): number => Number(slowRanks.includes(trace.rank));
  const shown = ranks.length > MAX_RANKS ? ranks.toSorted((a, b) => isSlow(b) - isSlow(a)).slice(0, MAX_RANKS) : ranks;
  const rows = shown.map((own) => {
    const [time, { gpu }] = [breakdownOf(own), own.trace.summary];
    const ofGpu = [
      gpu ? formatTime(gpu.idleUs) : '-',
      typeof gpu?.overlapPercent === 'number' ? `${gpu.overlapPercent}%` : '-',
    ];
    return [
      `${own.trace.summary.facts.isCut ? '(cut) ' : ''}${own.trace.rank}`,
      ...['total' as const, ...PARTS].map((part) => formatTime(time?.[part] ?? 0)),
      ...(hasGpu ? ofGpu : []),
    ];
  });
  const head = [
    'Rank',
    'Step',
    ...PARTS.map((part) => PART_NAMES[part]),
    ...(hasGpu ? ['GPU idle in all', 'Overlap'] : []),
  ];
  const rest =
    ranks.length > shown.length ? `\nAnd ${plural(ranks.length - shown.length, 'more rank')}: --json has all.` : '';
  return linesOf([head, ...rows], () => true) + rest;
}

function greatestOf({ traces }: JudgedCycle): string {
  const hasGpu = traces.some(({ summary }) => summary.gpu);
  const rows = tableOf(hasGpu ? 'kernels' : 'operators', traces)
    .slice(0, MAX_NAMES)
    .map(({ name, selfUs, leastUs, mostUs }) => [
      name.replace(/\s+/g, ' ').slice(0, MAX_NAME_LENGTH),
      ...[selfUs, leastUs, mostUs].map(formatTime),
    ]);
  const head = [hasGpu ? 'Kernel' : 'Operator', 'Own time a step', 'Least rank', 'Greatest rank'];
  return linesOf(
    [head, ...rows].map((row) => row.slice(0, traces.length > 1 ? undefined : 2)),
    (column) => column > 0,
  );
}

function linesOf(rows: string[][], isNumeric: (column: number) => boolean): string {
  return alignedRows(rows, isNumeric)
    .map((row) => row.join('  '))
    .join('\n');
}
