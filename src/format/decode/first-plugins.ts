/** A tag's first plugin wins: it decides what the tag's tensors without metadata are. */
export class FirstPlugins implements Iterable<[tag: string, plugin: string]> {
  private readonly byTag = new Map<string, string>();

  get size(): number {
    return this.byTag.size;
  }

  /** Returns whether this is the tag's first. An empty plugin is none. */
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
