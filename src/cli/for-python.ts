import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { defaultScalars } from '../analysis/experiments/default-scalars';
import { hparamColumns, type ScalarChoice, tableColumns } from '../analysis/experiments/run-columns';
import { type Cell, runRows } from '../analysis/experiments/run-rows';
import type { Dataset } from '../engine/dataset';
import { longTable } from '../engine/export/long';
import { rawColumnsOf } from '../engine/export/raw-columns';
import { tagPatternToLoad } from '../engine/export/selection';
import { wideTable } from '../engine/export/wide';
import { summariseRuns } from '../engine/queries/statistics';
import { inSlices } from '../engine/slices';
import { stagesOf } from '../model/catalog';
import { UserError } from '../runtime/node/terminal';
import { addCacheOptions } from './cache';
import { parseRanks, type RankRanges, select } from './export-selection';
import { filterOf } from './filters';
import { addLoadOptions, type LoadOptions, warnOfFileTroubles, withLogdir } from './load';

// The Python package always comes with its own build of these two commands, so they are no public interface.

interface PointsOptions extends LoadOptions {
  rank?: RankRanges;
  wide?: boolean;
  latest?: boolean;
}

interface RunsOptions extends LoadOptions {
  metric?: string[];
  statistic: ScalarChoice['statistic'];
}

export function addPythonCommands(program: Command): void {
  const hidden = (name: string): Command => addCacheOptions(addLoadOptions(program.command(name, { hidden: true })));
  hidden('python-points')
    .option('--rank <ranks>', '', parseRanks)
    .option('--wide')
    .option('--latest')
    .action(sendPoints);
  hidden('python-runs')
    .option('--metric <tags...>')
    .addOption(new Option('--statistic <name>').choices(['last', 'min', 'max']).default('last'))
    .action((logdir: string, options: RunsOptions) =>
      withLogdir(logdir, options, async (engine) => {
        warnOfFileTroubles(engine);
        console.log(await runsJson(engine.dataset.joined, options));
      }),
    );
}

function sendPoints(logdir: string, options: PointsOptions): Promise<void> {
  return withLogdir(logdir, { ...options, tags: tagPatternToLoad(filterOf(options).tags) }, async (engine) => {
    warnOfFileTroubles(engine);
    const table = (options.wide ? wideTable : longTable)(select(engine, 'scalar', options), options.latest ?? false);
    await pipeline(rawColumnsOf(table), process.stdout, { end: false });
  });
}

/**
 * The Runs table, with `[title, cells, isFloat]` for each column. It is written by hand because Python reads NaN and
 * Infinity in JSON, which `JSON.stringify` would turn into null.
 */
async function runsJson(dataset: Dataset, { metric, statistic }: RunsOptions): Promise<string> {
  const { runs } = dataset.catalog;
  if (runs.length === 0) throw new UserError('No record could be read, so there are no runs.');
  const unknown = metric?.find((tag) => !dataset.scalarTags.has(tag));
  if (unknown !== undefined) throw new UserError(`“${unknown}” is no scalar tag. "rankboard inspect" lists the tags.`);
  const tags = metric ?? defaultScalars(runs, [...dataset.scalarTags.keys()]).map(({ tag }) => tag);
  const scalars = [...new Set(tags)].map((tag) => ({ tag, statistic }));
  const rows = runRows(runs);
  const summaries = await inSlices(summariseRuns(dataset.runsWith(runs.map(({ id }) => id)), scalars));
  const all = tableColumns(rows, hparamColumns(rows), scalars, summaries, metric !== undefined);
  const taken = new Set([
    'Run',
    'Folders',
    ...all.filter(({ source }) => source !== 'hparam').map(({ title }) => title),
  ]);
  const textOf = (cell: Cell | string[]): string =>
    typeof cell === 'number' ? String(cell) : JSON.stringify(cell ?? null);
  const column = (title: string, cells: (Cell | string[])[], isFloat = false): string =>
    `[${textOf(title)},[${cells.map(textOf).join()}],${isFloat}]`;
  const others = all.map(({ source, unit, title, cells }) =>
    source === 'hparam'
      ? column(taken.has(title) ? `${title} (hparam)` : title, cells)
      : column(title, cells, unit !== 'count'),
  );
  const names = rows.map(({ name }) => name);
  const folders = rows.map((row) => row.runs.flatMap(stagesOf).map(({ name }) => name));
  return `[${[column('Run', names), ...others, column('Folders', folders)].join()}]`;
}
