import type { Batch } from '../../format/columns/batch';
import { directoryOf, rankOfFile } from '../../model/file-names';

/** Counts the series (run x tag) that were loaded, without building the runs. What a filter left out is no series. */
export class SeriesCount {
  total = 0;
  private readonly tagsByRun = new Map<string, Set<string>>();

  add(path: string, { scalars, histograms, items, unclassified }: Batch): void {
    const run = `${directoryOf(path)}/${rankOfFile(path) ?? ''}`;
    const tags = this.tagsByRun.get(run) ?? new Set();
    this.tagsByRun.set(run, tags);
    const before = tags.size;
    for (const tag of scalars.tags) tags.add(tag);
    for (const tag of histograms?.tags ?? []) tags.add(tag);
    for (const { tag } of unclassified) tags.add(tag);
    for (const { tag, kind } of items) if (kind !== 'other') tags.add(tag);
    this.total += tags.size - before;
  }
}
