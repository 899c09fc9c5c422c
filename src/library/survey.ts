import { positionAt, runParseJob } from '../engine/ingest/parse-job';
import type { Batch } from '../format/columns/batch';
import { buildRuns } from '../model/build-runs';
import { FileContents } from '../model/file-contents';
import { directoryOf } from '../model/file-names';
import type { EventFile } from '../model/run';
import type { FileEntry, OpenBytes } from '../sources/source';

/** Where a file's values belong. */
export interface Placement {
  run: string;
  rank: number | null;
  /** From a raw tag to the tag shown, where they may differ. */
  shownTags: Map<string, string>;
  /** The first plugin of each tag in the file's directory, which decides what a tensor without metadata is. */
  plugins: Map<string, string>;
}

/**
 * Runs, ranks and tags are named from what all the files hold. This reads them at the loader's speed, keeps their tags
 * and no point, and returns the placement of each path that has a record.
 */
export async function survey(
  name: string,
  entries: readonly FileEntry[],
  openBytes: OpenBytes,
  signal: AbortSignal,
): Promise<Map<string, Placement>> {
  const pluginsByDirectory = new Map<string, Map<string, string>>();
  const pluginsOf = (path: string): Map<string, string> => {
    const plugins = pluginsByDirectory.get(directoryOf(path)) ?? new Map<string, string>();
    pluginsByDirectory.set(directoryOf(path), plugins);
    return plugins;
  };
  const files: EventFile[] = [];
  for (const [id, { path, location }] of entries.entries()) {
    const contents = new FileContents();
    const job = { path, location, from: positionAt(0), keepsMedia: false, filter: {} };
    await runParseJob(job, openBytes, (_, batch) => batch && addOutline(contents, batch, pluginsOf(path)), signal);
    signal.throwIfAborted();
    if (contents.records > 0) files.push({ id, path, contents });
  }
  const placements = new Map<string, Placement>();
  for (const { name: run, rank = null, parts } of buildRuns([{ name, files }]).runs) {
    for (const { file, rawTags = [] } of parts) {
      const shownTags = new Map([...rawTags].map(([shown, raw]) => [raw, shown]));
      placements.set(file.path, { run, rank, shownTags, plugins: pluginsOf(file.path) });
    }
  }
  return placements;
}

function addOutline(contents: FileContents, batch: Batch, plugins: Map<string, string>): void {
  for (const { tag, plugin } of batch.metadata) if (!plugins.has(tag)) plugins.set(tag, plugin);
  contents.add({ ...batch, unclassified: [] });
  contents.classify((tag) => plugins.get(tag) ?? '');
  for (const series of [contents.scalars, ...contents.items.values()]) {
    for (const points of series.values()) points.length = 0;
  }
}
