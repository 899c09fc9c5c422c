import { Engine } from '../engine/engine';
import { inThreadParser, ParserPool } from '../engine/ingest/parser-pool';
import { decodeValue, ownPluginOf, tagOf } from '../format/decode/decode-value';
import { compareNatural } from '../model/natural-order';
import type { Listing, Source } from '../sources/source';
import { loadInto } from './load-logdir';
import { type CompiledFilter, compileFilter } from './name-filter';
import { chunksOf, type Platform, sourceOf } from './platform';
import { report, unreadableFile } from './problems';
import { type Collect, scanFile } from './scan-file';
import type { LogdirInput, Summary, SummaryOptions, SummaryType } from './types';
import { publicValues, SUMMARY_TYPES } from './values';

/** Bad options throw at once, and not on the first turn of a loop. */
export function readSummariesOn<Type extends SummaryType>(
  platform: Platform,
  input: LogdirInput,
  options: SummaryOptions<Type> = {},
): AsyncGenerator<Summary<Type>, void> {
  const types: readonly SummaryType[] = options.types ?? ['scalar'];
  const known = `The types are ${SUMMARY_TYPES.join(', ')}.`;
  if (!Array.isArray(types)) throw new TypeError(`“types” must be a list. ${known}`);
  for (const type of types) {
    if (!SUMMARY_TYPES.includes(type)) throw new TypeError(`“${type}” is not a type of summary. ${known}`);
  }
  const wanted = { types: new Set(types), tags: compileFilter('tags', options.tags) };
  return summariesOf(platform, input, wanted, options) as AsyncGenerator<Summary<Type>, void>;
}

interface Wanted {
  types: ReadonlySet<string>;
  tags: CompiledFilter;
}

/** Where a file's values belong. */
interface Placement {
  run: string;
  rank: number | null;
  /** From a raw tag to the tag shown, where they may differ. */
  shownTags: Map<string, string>;
  /** What a tensor without metadata is. */
  pluginOf(tag: string): string | undefined;
}

async function* summariesOf(
  platform: Platform,
  input: LogdirInput,
  wanted: Wanted,
  options: SummaryOptions,
): AsyncGenerator<Summary, void> {
  const { signal = new AbortController().signal } = options;
  const source = sourceOf(platform, input);
  const listing = await source.list(signal);
  const { files, failures } = listing;
  for (const { path, failure } of failures) report(unreadableFile(path, 0, failure), options);
  if (files.length + failures.length === 0) {
    throw new Error(`“${source.name}” holds no event files: no name in it contains “tfevents”.`);
  }
  files.sort((a, b) => compareNatural(a.path, b.path));
  const placements = await placementsOf(platform, source, listing, signal);
  for (const entry of files) {
    const placement = placements.get(entry.path);
    // A file with no record is read for its problems alone.
    const collect = placement ? collector(placement, wanted) : () => {};
    for await (const summaries of scanFile(entry.path, chunksOf(platform, entry, signal), collect, options)) {
      for (const summary of summaries) yield summary;
    }
  }
}

/** Runs, ranks and tags are named from what all the files hold, so an outline of them is loaded first. */
async function placementsOf(
  { openBytes }: Platform,
  { name, isLoose }: Source,
  listing: Listing,
  signal: AbortSignal,
): Promise<Map<string, Placement>> {
  const pool = new ParserPool([inThreadParser(openBytes)]);
  const engine = new Engine({ pool, openBytes, maxMemoryBytes: Infinity, maxSeries: Infinity });
  await loadInto(
    engine,
    { name, isLoose, pollSeconds: undefined, list: async () => listing },
    { isOutline: true },
    signal,
  );
  const [logdir] = engine.logdirs;
  const placements = new Map<string, Placement>();
  for (const { name: run, rank = null, parts } of engine.dataset.runs) {
    for (const { file, rawTags = [] } of parts) {
      const shownTags = new Map([...rawTags].map(([shown, raw]) => [raw, shown]));
      placements.set(file.path, { run, rank, shownTags, pluginOf: (tag) => logdir.pluginOf(file.path, tag) });
    }
  }
  return placements;
}

function collector({ run, rank, shownTags, pluginOf }: Placement, { types, tags }: Wanted): Collect<Summary> {
  const isWanted = new Map<string, boolean>();
  return (summaries, { step, wallTime, summary }) => {
    for (const message of summary?.value ?? []) {
      const raw = tagOf(message);
      const tag = shownTags.get(raw) ?? raw;
      if (!isWanted.has(tag)) isWanted.set(tag, tags.test(tag));
      const plugin = isWanted.get(tag) && (ownPluginOf(message) || pluginOf(raw));
      const data = plugin ? decodeValue(message, plugin) : undefined;
      if (!data || !types.has(data.kind)) continue;
      for (const { type, value } of publicValues(tag, data)) {
        summaries.push({ run, rank, tag, step, wallTime, type, value } as Summary);
      }
    }
  };
}
