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
/** More tags of another kind than this, side by side with scalars, fold into one row. */
const MAX_LOOSE = 8;

const FOLD_NAMES: Record<TagEntry['kind'], string> = {
  scalar: 'Scalars',
  text: 'Texts',
  image: 'Images',
  histogram: 'Histograms',
  audio: 'Audio',
  pr_curve: 'PR curves',
  mesh: 'Meshes',
  embedding: 'Embeddings',
  graph: 'Graphs',
};

const isScalar = ({ kind }: TagEntry): boolean => kind === 'scalar';

/** The rows in view of the tree of tags. Only open branches are walked. What has scalars comes first at each level. */
export function tagRows(
  tags: readonly TagEntry[],
  isOpen: (path: string, isAlone: boolean) => boolean,
  prefix = '',
  depth = 0,
): TagRow[] {
  // A leading or doubled slash belongs to the name after it.
  const branchOf = ({ name }: TagEntry): string | undefined =>
    depth < MAX_DEPTH ? /^\/*[^/]+\/(?=.)/s.exec(name.slice(prefix.length))?.[0] : undefined;
  const leafOf = (tag: TagEntry, at = depth): TagRow => ({
    key: `${tag.kind}:${tag.name}`,
    name: tag.name.slice(prefix.length),
    depth: at,
    tags: [tag],
  });
  const loose = groupBy(
    tags.some(isScalar) ? tags.filter((tag) => !isScalar(tag) && !branchOf(tag)) : [],
    ({ kind }) => kind,
  );
  const foldOf = ({ kind }: TagEntry): TagEntry[] | undefined =>
    (loose.get(kind)?.length ?? 0) > MAX_LOOSE ? loose.get(kind) : undefined;
  return [...groupBy(tags, (tag) => branchOf(tag) ?? foldOf(tag) ?? tag)]
    .sort(([, a], [, b]) => Number(b.some(isScalar)) - Number(a.some(isScalar)))
    .flatMap(([branch, own]): TagRow[] => {
      if (Array.isArray(branch)) {
        const { kind } = own[0];
        const key = `${prefix}(${kind})`;
        const row = { key, name: FOLD_NAMES[kind], depth, tags: own, isOpen: isOpen(key, false) };
        return [row, ...(row.isOpen ? own.map((tag) => leafOf(tag, depth + 1)) : [])];
      }
      if (typeof branch !== 'string') return [leafOf(branch)];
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

/** Where an arrow key, Home or End leads from a row: to another, or to opening or closing it. */
export function moveInTree(rows: readonly TagRow[], from: number, key: string): number | 'toggle' | undefined {
  const { isOpen, depth } = rows[from];
  const moves: Record<string, number | 'toggle'> = {
    ArrowDown: Math.min(rows.length - 1, from + 1),
    ArrowUp: Math.max(0, from - 1),
    Home: 0,
    End: rows.length - 1,
    ArrowRight: isOpen === false ? 'toggle' : from + Number(isOpen === true),
    ArrowLeft: isOpen ? 'toggle' : depth === 0 ? from : rows.findLastIndex((row, at) => at < from && row.depth < depth),
  };
  return moves[key];
}
