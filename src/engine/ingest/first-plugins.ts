import type { TagMetadata } from '../../format/columns/batch';
import { directoryOf } from '../../model/file-names';
import type { EventFile } from '../../model/run';

/** The first kind that each tag had in each directory, which decides what a tensor without metadata is. */
export class FirstPlugins {
  private readonly byDirectory = new Map<string, { plugins: Map<string, string>; waiting: Set<EventFile> }>();

  /** Call after adding a batch to `file`. Returns whether classifying brought a new series. */
  update(file: EventFile, metadata: readonly TagMetadata[]): boolean {
    const dir = directoryOf(file.path);
    const known = this.byDirectory.get(dir) ?? { plugins: new Map<string, string>(), waiting: new Set<EventFile>() };
    this.byDirectory.set(dir, known);
    const { plugins, waiting } = known;
    const before = plugins.size;
    for (const { tag, plugin } of metadata) if (!plugins.has(tag)) plugins.set(tag, plugin);
    if (file.contents.hasUnclassified) waiting.add(file);
    let grew = false;
    for (const each of plugins.size > before ? waiting : waiting.has(file) ? [file] : []) {
      if (each.contents.classify((tag) => plugins.get(tag))) grew = true;
      if (!each.contents.hasUnclassified) waiting.delete(each);
    }
    return grew;
  }
}
