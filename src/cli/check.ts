import type { Command } from 'commander';
import { plural } from '../analysis/format-number';
import { findOnce } from '../engine/findings/search';
import { tagsOf } from '../model/run';
import { printable, UserError } from '../runtime/node/terminal';
import { addCacheOptions } from './cache';
import { addLoadOptions, type LoadOptions, warnOfFileTroubles, withLogdir } from './load';

export function addCheckCommand(program: Command): void {
  addCacheOptions(addLoadOptions(program.command('check')))
    .description('name the rank that misbehaves; exit 1 if there are findings')
    .option('--json', 'print the groups and findings as JSON')
    .addHelpText('after', '\nExample:\n  rankboard check runs/heat || scancel "$SLURM_JOB_ID"')
    .action((logdir: string, options: LoadOptions & { json?: boolean }) =>
      withLogdir(logdir, options, async (engine) => {
        warnOfFileTroubles(engine);
        const { catalog } = engine.dataset;
        if (catalog.runs.length === 0) throw new UserError('No record could be read, so there is nothing to check.');
        const hasScalars = engine.dataset.runs.some((run) => tagsOf(run, 'scalar').length > 0);
        // A mistyped filter must not pass for a healthy job.
        if (!hasScalars && (options.tags || options.excludeTags)) {
          throw new UserError('The tag filter leaves no scalar to check. "rankboard inspect" lists the tags.');
        }
        const found = await findOnce(engine.dataset);
        const findings = found.map(({ kind, group, ranks, tags, step, message }) => ({
          kind,
          group,
          ranks,
          tags,
          step,
          message,
        }));
        const groups = catalog.groups.map(({ name, members }) => ({ name, ranks: members.map(({ rank }) => rank) }));
        const checked = groups.map(({ name, ranks }) => `${name} (${plural(ranks.length, 'rank')})`).join(', ');
        const lines = findings.map(({ kind, message }) => `[${kind}] ${message}`);
        const allClear = `No findings in ${checked || `${plural(catalog.runs.length, 'run')} without ranks`}.`;
        console.log(
          options.json ? JSON.stringify({ groups, findings }, null, 1) : printable(lines.join('\n') || allClear),
        );
        process.exitCode = findings.length > 0 ? 1 : 0;
      }),
    );
}
