import { decodeValue, ownPluginOf, tagOf } from '../format/decode/decode-value';
import { compareNatural } from '../model/natural-order';
import { type CompiledFilter, compileFilter } from './name-filter';
import { chunksOf, type Platform, sourceOf } from './platform';
import { report, unreadableFile } from './problems';
import { type Collect, scanFile } from './scan-file';
import { type Placement, survey } from './survey';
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

async function* summariesOf(
  platform: Platform,
  input: LogdirInput,
  wanted: Wanted,
  options: SummaryOptions,
): AsyncGenerator<Summary, void> {
  const { signal = new AbortController().signal } = options;
  const source = sourceOf(platform, input);
  const { files, failures } = await source.list(signal);
  for (const { path, failure } of failures) report(unreadableFile(path, 0, failure), options);
  if (files.length + failures.length === 0) {
    throw new Error(`“${source.name}” holds no event files: no name in it contains “tfevents”.`);
  }
  files.sort((a, b) => compareNatural(a.path, b.path));
  const placements = await survey(source.name, files, platform.openBytes, signal);
  for (const entry of files) {
    const placement = placements.get(entry.path);
    // A file with no record is read for its problems alone.
    const collect = placement ? collector(placement, wanted) : () => {};
    for await (const summaries of scanFile(entry.path, chunksOf(platform, entry, signal), collect, options)) {
      for (const summary of summaries) yield summary;
    }
  }
}

function collector({ run, rank, shownTags, plugins }: Placement, { types, tags }: Wanted): Collect<Summary> {
  const isWanted = new Map<string, boolean>();
  return (summaries, { step, wallTime, summary }) => {
    for (const message of summary?.value ?? []) {
      const raw = tagOf(message);
      const tag = shownTags.get(raw) ?? raw;
      if (!isWanted.has(tag)) isWanted.set(tag, tags.test(tag));
      const plugin = isWanted.get(tag) && (ownPluginOf(message) || plugins.get(raw));
      const data = plugin ? decodeValue(message, plugin) : undefined;
      if (!data || !types.has(data.kind)) continue;
      for (const { type, value } of publicValues(tag, data)) {
        summaries.push({ run, rank, tag, step, wallTime, type, value } as Summary);
      }
    }
  };
}
