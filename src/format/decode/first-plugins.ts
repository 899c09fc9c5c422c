/** The first plugin that each tag named. Later values of the tag may have no metadata, and are then of that kind. */
export class FirstPlugins implements Iterable<[tag: string, plugin: string]> {
  private readonly byTag = new Map<string, string>();

  get size(): number {
    return this.byTag.size;
  }

  /** Returns whether this is the tag's first plugin. An empty name is ignored. */
  note(tag: string, plugin: string): boolean {
    const isFirst = plugin !== '' && !this.byTag.has(tag);
    if (isFirst) this.byTag.set(tag, plugin);
    return isFirst;
  }

  of(tag: string): string | undefined {
    return this.byTag.get(tag);
  }

  [Symbol.iterator](): Iterator<[tag: string, plugin: string]> {
    return this.byTag.entries();
  }
}
