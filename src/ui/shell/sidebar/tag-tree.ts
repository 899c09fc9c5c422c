import type { TagEntry } from '../../../model/catalog';
import { groupBy } from '../../../model/multimap';

interface TagRow {
  key: string;
  name: string;
  depth: number;
  /** One for a leaf. */
  tags: TagEntry[];
  /** Undefined for a leaf. */
  isOpen?: boolean;
}

/** A tag is cut at each slash, up to this depth. */
const MAX_DEPTH = 12;

/** The rows in view of the tree of tags. Only open branches are walked. */
export function tagRows(
  tags: readonly TagEntry[],
  isOpen: (path: string, isAlone: boolean) => boolean,
  prefix = '',
  depth = 0,
): TagRow[] {
  // A leading or doubled slash belongs to the name after it.
  const branchOf = ({ name }: TagEntry): string | undefined =>
    depth < MAX_DEPTH ? /^\/*[^/]+\/(?=.)/s.exec(name.slice(prefix.length))?.[0] : undefined;
  return [...groupBy(tags, (tag) => branchOf(tag) ?? tag)].flatMap(([branch, own]): TagRow[] => {
    if (typeof branch !== 'string')
      return [{ key: `${branch.kind}:${branch.name}`, name: branch.name.slice(prefix.length), depth, tags: own }];
    const path = prefix + branch;
    const row = {
      key: path,
      name: branch.slice(0, -1),
      depth,
      tags: own,
      isOpen: isOpen(path, own.length === tags.length),
    };
    return [row, ...(row.isOpen ? tagRows(own, isOpen, path, depth + 1) : [])];
  });
}
