import type { Batch } from '../../format/columns/batch';
import { FirstPlugins } from '../../format/decode/first-plugins';
import { rankOfFile } from '../../model/file-names';
import type { EventFile } from '../../model/run';
import type { ContentsSummary } from '../../segments/file-summary';
import type { StoredPiece } from '../../segments/pieces';

/** The bytes of memory that a change added, and whether it changed a file's tags or kinds. */
export interface Effect {
  addedBytes: number;
  isReshaped: boolean;
}

/**
 * What the files of one directory share: the kind of each tag, and a count of their series. A writer may state a tag's
 * kind only with its first value, in an earlier file, so later tensors wait here until the kind is known.
 */
export class Directory<File extends EventFile = EventFile> {
  readonly files = new Set<File>();
  plugins = new FirstPlugins();
  /** Runs times tags, counted without building the runs. What a filter left out is no series. */
  seriesCount = 0;
  private readonly tagsByRank = new Map<number | undefined, Set<string>>();
  /** Files with tensors whose kind is not known yet. */
  private readonly waiting = new Set<File>();

  add(file: File, batch: Batch): Effect {
    return this.change(
      file,
      () => file.contents.add(batch),
      batch.metadata.map(({ tag, plugin }) => [tag, plugin]),
    );
  }

  restore(file: File, summary: ContentsSummary, pieces: readonly StoredPiece[]): Effect {
    return this.change(file, () => (file.contents.restore(summary, pieces), true), summary.plugins);
  }

  private change(file: File, fill: () => boolean, plugins: [tag: string, plugin: string][]): Effect {
    let [addedBytes, isReshaped] = [0, false];
    const change = ({ contents }: File, apply: () => boolean): void => {
      const before = contents.heldBytes;
      if (apply()) isReshaped = true;
      addedBytes += contents.heldBytes - before;
    };
    change(file, fill);
    if (isReshaped || file.contents.hasUnclassified) this.countSeries(file);

    const knownTags = this.plugins.size;
    for (const [tag, plugin] of plugins) this.plugins.note(tag, plugin);
    if (file.contents.hasUnclassified) this.waiting.add(file);
    for (const each of this.plugins.size > knownTags ? this.waiting : this.waiting.has(file) ? [file] : []) {
      change(each, () => each.contents.classify((tag) => this.plugins.of(tag)));
      if (!each.contents.hasUnclassified) this.waiting.delete(each);
    }
    return { addedBytes, isReshaped };
  }

  /** Call once a file was emptied or taken out, so that nothing of it is remembered. */
  recount(): void {
    this.plugins = new FirstPlugins();
    this.seriesCount = 0;
    this.tagsByRank.clear();
    this.waiting.clear();
    for (const file of this.files) {
      for (const [tag, plugin] of file.contents.plugins) this.plugins.note(tag, plugin);
      if (file.contents.hasUnclassified) this.waiting.add(file);
      this.countSeries(file);
    }
  }

  private countSeries({ path, contents }: File): void {
    const rank = rankOfFile(path);
    const tags = this.tagsByRank.get(rank) ?? new Set();
    this.tagsByRank.set(rank, tags);
    const before = tags.size;
    for (const tag of contents.heldTags()) tags.add(tag);
    this.seriesCount += tags.size - before;
  }
}
