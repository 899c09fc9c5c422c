import { createHash } from 'node:crypto';
import type { Command } from 'commander';
import { formatCount, formatNumber, plural } from '../analysis/format-number';
import type { Engine } from '../engine/engine';
import { inspect, type InspectedSeries, type Inspection } from '../engine/inspect';
import { formatBytes } from '../format/bytes';
import type { TagKind } from '../format/decode/summary';
import { partsOfName } from '../model/embeddings';
import { groupBy } from '../model/multimap';
import { describePresent } from '../protocol/changes';
import { printable } from '../runtime/node/terminal';
import { addLoadOptions, fileTroubles, type LoadOptions, warnOfFileTroubles, withLogdir } from './load';

type TableSeries = Omit<InspectedSeries, 'kind'> & { kind: TagKind };

export function addInspectCommand(program: Command): void {
  addLoadOptions(program.command('inspect'))
    .description('list what a logdir holds and what is damaged; exit 1 if any bytes were unread')
    .option('--json', 'print every raw directory and tag as JSON')
    .addHelpText('after', '\nExample:\n  rankboard inspect runs/heat --json')
    .action((logdir: string, options: LoadOptions & { json?: boolean }) =>
      withLogdir(logdir, { ...options, readsEvents: true }, async (engine) => {
        const inspection = await inspect(engine, options.json ? () => createHash('sha256') : undefined);
        if (options.json) warnOfFileTroubles(engine);
        console.log(options.json ? toJson(inspection) : printable(report(engine, inspection)));
        const hasUnread = Object.keys(inspection.unreadBytes).length > 0 || engine.status()[0].firstFailed;
        process.exitCode = hasUnread ? 1 : 0;
      }),
    );
}

/** JSON has a negative zero, which `JSON.stringify` alone would lose. */
function toJson(inspection: Inspection): string {
  const keepSign = (key: string, value: unknown): unknown =>
    /^(min|max)$/.test(key) && Object.is(value, -0) ? '-0' : value;
  return JSON.stringify(inspection, keepSign, 1).replace(/("(?:min|max)": )"-0"/g, '$1-0.0');
}

function report(engine: Engine, inspection: Inspection): string {
  const series = [...inspection.series, ...meshSeries(inspection), ...embeddingSeries(inspection)];
  const [{ name, files, bytes, scalarPoints }] = engine.status();
  const { runs, groups } = engine.dataset;
  const present = presentIn(engine);
  const troubles = fileTroubles(engine);
  const undrawn = [
    ...new Set(inspection.embeddings.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : []))),
    ...engine.logdirs
      .flatMap(({ listing }) => [...(listing.artifacts ?? []), ...(listing.settings ?? [])])
      .flatMap(({ path, problem }) => (problem ? `${path}: ${problem}` : [])),
  ];
  return [
    `${name}: ${plural(files, 'file')}, ${formatBytes(bytes)}, ${plural(runs.length, 'run')}, ${plural(scalarPoints, 'scalar point')}`,
    ...groups.map((group) => `${group.name}: ${plural(group.members.length, 'rank')}`),
    ...(series.length > 0 ? ['', ...table(series)] : []),
    ...(undrawn.length > 0 ? ['', ...undrawn] : []),
    ...(inspection.graphs.length > 0 ? ['', ...graphLines(inspection)] : []),
    ...traceLines(engine),
    ...(present.length > 0 ? ['', `Present, but not drawn: ${present.join(', ')}`] : []),
    '',
    ...(troubles.length > 0 ? troubles : ['Every record passed both checksums.']),
  ].join('\n');
}

function traceLines({ dataset }: Engine): string[] {
  const traces = dataset.catalog.artifacts.filter(({ role }) => role === 'trace');
  const size = formatBytes(traces.reduce((sum, { bytes }) => sum + bytes, 0));
  return traces.length > 0 ? ['', `${plural(traces.length, 'profiler trace')}, ${size}, for "rankboard profile"`] : [];
}

function graphLines({ graphs }: Inspection): string[] {
  const alike = groupBy(
    graphs,
    ({ source, nodes, edges }) => `${plural(nodes, 'node')} and ${plural(edges, 'edge')} (${source})`,
  );
  return [...alike].map(
    ([size, own]) => `A graph of ${size} in ${own.length > 1 ? `${own.length} directories` : own[0].dir}`,
  );
}

/** What is not drawn, with each plugin's size over all files. */
function presentIn(engine: Engine): string[] {
  const rows = engine.fileRows().flatMap((row) => row.present);
  return [...groupBy(rows, ({ what }) => what)].map(([what, own]) =>
    describePresent({ what, bytes: own.reduce((sum, { bytes }) => sum + bytes, 0) }),
  );
}

/** For the table, where a batch counts as one point. */
function meshSeries({ meshes }: Inspection): InspectedSeries[] {
  const batches = meshes.filter(({ sample }) => sample === 0);
  return [...groupBy(batches, ({ dir, name }) => JSON.stringify([dir, name])).values()].map((own) => {
    const steps = own.map(({ step }) => step).sort((a, b) => a - b);
    const { dir, name: tag } = own[0];
    return { dir, tag, kind: 'mesh', points: own.length, minStep: steps[0], maxStep: steps[own.length - 1] };
  });
}

/** Likewise, where an embedding counts as one. */
function embeddingSeries({ embeddings }: Inspection): TableSeries[] {
  const named = embeddings.map(({ dir, name }) => ({ dir, ...partsOfName(name) }));
  return [...groupBy(named, ({ dir, tag }) => JSON.stringify([dir, tag])).values()].map((own) => {
    const [{ dir, tag, step: minStep }] = own.sort((a, b) => a.step - b.step);
    return { dir, tag, kind: 'embedding', points: own.length, minStep, maxStep: own[own.length - 1].step };
  });
}

/** A row per tag, over all the directories that have it. */
function table(series: TableSeries[]): string[] {
  const rows = [...groupBy(series, ({ kind, tag }) => `${kind} ${tag}`).values()].map((own) => {
    const span = (lows: (number | null | undefined)[], highs: typeof lows): string => {
      const [low, high] = [lows, highs].map((values) => values.filter((value) => typeof value === 'number'));
      if (low.length === 0) return '';
      const [least, most] = [low.reduce((a, b) => Math.min(a, b)), high.reduce((a, b) => Math.max(a, b))];
      return least === most ? formatNumber(least) : `${formatNumber(least)} to ${formatNumber(most)}`;
    };
    const nonFinite = own.reduce((count, row) => count + (row.nonFinite ?? 0), 0);
    const values = span(
      own.map((row) => row.min),
      own.map((row) => row.max),
    );
    return [
      own[0].tag.replaceAll('\n', '\\n'),
      own[0].kind,
      formatCount(own.length),
      formatCount(own.reduce((count, row) => count + row.points, 0)),
      span(
        own.map((row) => row.minStep),
        own.map((row) => row.maxStep),
      ),
      nonFinite > 0 ? `${values} (${formatCount(nonFinite)} not finite)`.trim() : values,
    ];
  });
  const all = [['TAG', 'KIND', 'DIRS', 'POINTS', 'STEPS', 'VALUES'], ...rows];
  const widths = all[0].map((_, column) =>
    all.reduce((width, row) => Math.max(width, Math.min(60, row[column].length)), 0),
  );
  return all.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('  ')
      .trimEnd(),
  );
}
