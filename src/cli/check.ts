import type { Command } from 'commander';
import { plural } from '../analysis/format-number';
import { caveatOn, coverageOf } from '../analysis/jobs/coverage';
import { blamesSlowness } from '../analysis/profile/slow-rank';
import { agreementIn } from '../analysis/profile/wording';
import type { Engine } from '../engine/engine';
import { publicFinding, publicJobs, reportOn } from '../engine/findings/report';
import { Profiles } from '../engine/profile/profiles';
import type { Catalog } from '../model/catalog';
import { groupRuns, type RunGroup } from '../model/grouping';
import { jobsIn } from '../model/jobs';
import type { RunFinding } from '../protocol/changes';
import { printable, UserError } from '../runtime/node/terminal';
import { addCacheOptions } from './cache';
import { type CheckOptions, FAULT_KINDS, mistakeIn, parseGrouping, parseKinds, parseSeconds } from './check-options';
import { lineOf, watchLogdir } from './check-watch';
import { addLoadOptions, warnOfFileTroubles, withLogdir } from './load';

const HELP = `
Kinds: ${FAULT_KINDS.join(', ')}

Examples:
  rankboard check runs/heat || scancel "$SLURM_JOB_ID"
  rankboard check runs/heat --watch --kinds non-finite,stall | while read -r line; do scancel "$SLURM_JOB_ID"; done &`;

export function addCheckCommand(program: Command): void {
  addCacheOptions(addLoadOptions(program.command('check')))
    .description('say what went wrong in a job, and on which rank; exit 1 if there are findings')
    .option('--json', 'print the groups, findings, notes and jobs as JSON; with --watch, a finding a line')
    .option('--kinds <list>', 'only findings of these kinds fail the check, or are printed by --watch', parseKinds)
    .option(
      '--group-by <what>',
      'compare the runs of each: job, folder, hparam:NAME, pattern:REGEX; or none',
      parseGrouping,
    )
    .option('--watch', 'follow the logdir until interrupted, and print each new finding once')
    .option('--silence <time>', 'with --watch, how long a job may write nothing, such as 20m', parseSeconds)
    .addHelpText('after', HELP)
    .action(async (logdir: string, options: CheckOptions) => {
      if (options.silence && !options.watch) throw new UserError('--silence needs --watch.');
      if (options.watch) return watchLogdir(logdir, options);
      await withLogdir(logdir, options, (engine) => checkOnce(engine, options));
    });
}

async function checkOnce(engine: Engine, options: CheckOptions): Promise<void> {
  warnOfFileTroubles(engine);
  const { groupBy = { by: 'ranks' }, kinds } = options;
  const { catalog } = engine.dataset;
  if (catalog.runs.length === 0) throw new UserError('No record could be read, so there is nothing to check.');
  const mistake = mistakeIn(options, catalog);
  if (mistake) throw new UserError(mistake);
  const groups = groupRuns(catalog, groupBy);

  const { findings: found, notes, jobs } = await reportOn(engine.dataset, groupBy);
  const findings = await withProfiles(found, engine);
  if (options.json) {
    const json = {
      groups: publicGroups(groups, catalog),
      findings: findings.map(publicFinding),
      notes: notes.map(publicFinding),
      jobs: publicJobs(jobs, catalog),
    };
    console.log(JSON.stringify(json, null, 1));
  } else {
    const named = groups.map(
      ({ name, runs, areRanks }) => `${name} (${plural(runs.length, areRanks ? 'rank' : 'run')})`,
    );
    const alone = `${plural(catalog.runs.length, 'run')}${catalog.groups.length > 0 ? '' : ' without ranks'}`;
    const caveat = caveatOn(coverageOf(groups, jobsIn(catalog), jobs));
    const lines =
      findings.length > 0 ? findings.map(lineOf) : [`No findings in ${named.join(', ') || alone}. ${caveat}`.trim()];
    console.log(printable([...lines, ...notes.map(lineOf)].join('\n')));
  }
  process.exitCode = findings.some(({ kind }) => kinds?.includes(kind) ?? true) ? 1 : 0;
}

/** Adds what the profiler's traces say, where they blame the same rank. */
function withProfiles(findings: RunFinding[], engine: Engine): Promise<RunFinding[]> {
  const profiles = new Profiles(engine, { hasTimeline: false });
  return Promise.all(
    findings.map(async (finding) => {
      const {
        runs: [run],
        ranks,
        message,
      } = finding;
      const agreement = blamesSlowness(finding) && (await profiles.agreement(engine.dataset, { run, ranks }));
      return agreement ? { ...finding, message: `${message} ${agreementIn(agreement)}` } : finding;
    }),
  );
}

/** In a group of plain runs, a finding's "ranks" are places in `runs`. */
function publicGroups(groups: readonly RunGroup[], catalog: Catalog): object[] {
  const byId = new Map(catalog.runs.map((run) => [run.id, run]));
  return groups.map(({ name, runs, areRanks }) =>
    areRanks
      ? { name, ranks: runs.map((id, at) => byId.get(id)?.rank ?? at).sort((a, b) => a - b) }
      : { name, ranks: [...runs.keys()], runs: runs.map((id) => byId.get(id)?.name) },
  );
}
