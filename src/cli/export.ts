import { once } from 'node:events';
import { fstatSync, statSync } from 'node:fs';
import path from 'node:path';
import { type Command, Option } from 'commander';
import { plural } from '../analysis/format-number';
import type { Engine } from '../engine/engine';
import { longTable, rankTable } from '../engine/export/long';
import { type SelectedRun, tagPatternToLoad } from '../engine/export/selection';
import { encodeTable } from '../engine/export/table';
import { wideTable } from '../engine/export/wide';
import { distinctNamer } from '../format/encode/safe-name';
import { groupBy } from '../model/multimap';
import type { TableOptions } from '../protocol/requests';
import { showProgress, UserError, warn } from '../runtime/node/terminal';
import { addCacheOptions } from './cache';
import { exportImages } from './export-images';
import { listOf, parseRanks, type RankRanges, select } from './export-selection';
import { filterOf } from './filters';
import { addLoadOptions, type LoadOptions, warnOfFileTroubles, withLogdir } from './load';
import { checkFree, writeWhole } from './whole-file';

interface ExportOptions extends LoadOptions {
  format?: TableOptions['format'];
  out?: string;
  rank?: RankRanges;
  wide?: boolean;
  perRank?: boolean;
  latest?: boolean;
  images?: boolean;
  force?: boolean;
}

/** Writes the selection, and returns what it wrote, in words. */
type Write = (selection: SelectedRun[], onProgress: (share: number) => void, engine: Engine) => Promise<string>;

const EXAMPLES = `
Examples:
  rankboard export runs/heat | head
  rankboard export runs/heat --out all.parquet
  rankboard export runs/heat --tags '^Loss/' --rank 0,2-3 --wide --out loss.csv
  rankboard export runs/heat --per-rank --out tables
  rankboard export runs/heat --images --out pictures`;

export function addExportCommand(program: Command): void {
  const command = program
    .command('export')
    .description('write every scalar point as CSV or Parquet, or every image')
    .addOption(new Option('--format <format>', "default: by --out's extension, else csv").choices(['csv', 'parquet']))
    .option('--out <path>', 'a file (default: standard output); for --per-rank and --images, a directory (default: .)')
    .option('--wide', 'a row per run and step, with a column per tag')
    .addOption(
      new Option('--per-rank', 'a file data_rank_N for each rank: wall_time,name,step,value').conflicts('wide'),
    )
    .option('--latest', 'leave out what a restart took back')
    .addOption(new Option('--images', 'the images, as their original bytes').conflicts(['wide', 'perRank', 'format']))
    .option('--force', 'replace files that exist')
    .option('--rank <ranks>', 'only these ranks, such as 2 or 0,4-7', parseRanks);
  addCacheOptions(addLoadOptions(command)).addHelpText('after', EXAMPLES).action(runExport);
}

async function runExport(logdir: string, options: ExportOptions): Promise<void> {
  const write = options.images
    ? imageWriter(options)
    : options.perRank
      ? rankWriter(options)
      : await tableWriter(options);
  const tags = tagPatternToLoad(filterOf(options).tags);
  await withLogdir(logdir, { ...options, tags }, async (engine) => {
    warnOfFileTroubles(engine);
    const selection = select(engine, options.images ? 'image' : 'scalar', options);
    if (selection.length === 0) {
      const message = `There are no ${options.images ? 'images' : 'scalars'} to export.`;
      if (options.images || options.perRank) throw new UserError(message);
      warn(message);
    }
    let done = 0;
    // Rows on their way to the terminal, or to a pager on it, would be mixed with the progress line.
    const isQuiet = !options.images && !options.perRank && isStandardOutput(options.out) && !fstatSync(1).isFile();
    const hideProgress = isQuiet ? () => {} : showProgress(() => `Writing, ${Math.floor(100 * done)}%`);
    const written = await write(selection, (share) => (done = share), engine).finally(hideProgress);
    if (written && process.stderr.isTTY) warn(`Wrote ${written}.`);
  });
}

function isStandardOutput(out: string | undefined): out is '-' | undefined {
  return out === undefined || out === '-';
}

async function tableWriter({
  out,
  format = formatOf(out),
  wide,
  latest = false,
  force = false,
}: ExportOptions): Promise<Write> {
  if (!isStandardOutput(out)) await checkFree(out, force);
  else if (format === 'parquet' && process.stdout.isTTY) {
    throw new UserError('Parquet is not text. Name a file, as in --out data.parquet.');
  }
  return async (selection, onProgress) => {
    const chunks = encodeTable((wide ? wideTable : longTable)(selection, latest), format, onProgress);
    if (!isStandardOutput(out)) return writeWhole(out, chunks, force).then(() => out);
    for await (const chunk of chunks) if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
    return '';
  };
}

function formatOf(out = ''): TableOptions['format'] {
  const extension = path.extname(out).toLowerCase();
  if (/^\.(gz|zip|xlsx?|jsonl?|tsv|feather|arrow)$/.test(extension)) {
    throw new UserError(
      `Rankboard does not write ${extension} files. End --out in .csv or .parquet, or give --format.`,
    );
  }
  return /^\.(parquet|pq)$/.test(extension) ? 'parquet' : 'csv';
}

function directoryOf({ out = '.' }: ExportOptions): string {
  const stats = statSync(out, { throwIfNoEntry: false });
  const isFile = stats ? !stats.isDirectory() : /^-$|\.(csv|parquet)$/i.test(out);
  if (isFile) throw new UserError(`This export is several files, so --out must name a directory, not ${out}.`);
  return out;
}

function imageWriter(options: ExportOptions): Write {
  const out = directoryOf(options);
  const { force = false, latest = false } = options;
  return async (selection, onProgress, engine) =>
    `${plural(await exportImages(engine, selection, { out, force, latest }, onProgress), 'image')} to ${out}`;
}

function rankWriter(options: ExportOptions): Write {
  const { format = 'csv', latest = false, force = false } = options;
  const out = directoryOf(options);
  return async (selection, onProgress) => {
    const files = rankFiles(selection, out, format);
    for (const { file } of files) await checkFree(file, force);
    for (const [index, { file, selected }] of files.entries()) {
      const chunks = encodeTable(rankTable(selected, latest), format, (share) =>
        onProgress((index + share) / files.length),
      );
      await writeWhole(file, chunks, force);
    }
    return `${plural(files.length, 'file')} to ${out}`;
  };
}

/** Where two jobs both have a rank, each job gets a folder, since the table has no column to tell them apart. */
function rankFiles(selection: SelectedRun[], out: string, format: string): { file: string; selected: SelectedRun }[] {
  const ranked = selection.filter(({ run }) => run.rank !== undefined);
  const others = listOf(selection.filter(({ run }) => run.rank === undefined).map(({ run }) => run.name));
  if (ranked.length === 0) throw new UserError(`None of these runs is a rank: ${others}. Leave out --per-rank.`);
  if (others) warn(`Left out, since they are not ranks: ${others}.`);
  const shareRanks = new Set(ranked.map(({ run }) => run.rank)).size < ranked.length;
  const nameFolder = distinctNamer();
  return [...groupBy(ranked, ({ run }) => run.group?.name ?? run.name)].flatMap(([job, members]) => {
    const folder = shareRanks ? path.join(out, nameFolder(job)) : out;
    return members.map((selected) => ({
      file: path.join(folder, `data_rank_${selected.run.rank}.${format}`),
      selected,
    }));
  });
}
