import type { Item, ScalarColumns } from '../format/columns/batch';
import type { Extent } from '../segments/pieces';
import { baseName } from '../sources/event-files';
import { countPoints, joinColumns } from './columns';
import { groupBy } from './multimap';

// Recognises copies of an event file. A second download, a backup or a sync program's temporary file may lie beside the
// original, whole or in part. It adds no points, and must not be taken for a second writer.

/** Leaves out a file's points of a series if they equal another file's first points, in step, time and value. */
export function withoutCopiedPoints<Part extends { pieces: ScalarColumns[] }>(parts: Part[]): Part[] {
  return withoutCopies(
    parts,
    // A query skips wall times only if no two files begin at the same time, so a part without them is no copy.
    ({ pieces }) => (pieces[0].wallTime.length === 0 ? pieces : `${pieces[0].wallTime[0]} ${pieces[0].value[0]}`),
    ({ pieces }) => countPoints(pieces),
    (copy, original) => {
      const [a, b] = [joinColumns(copy.pieces), joinColumns(original.pieces)];
      return (['wallTime', 'value', 'step'] as const).every((column) =>
        a[column].every((number, at) => Object.is(number, b[column][at])),
      );
    },
  );
}

/** The same for items. Their bytes are not at hand to compare, so one file's name must also contain the other's. */
export function withoutCopiedItems<Part extends { file: { path: string }; items: Item[] }>(parts: Part[]): Part[] {
  const stemOf = ({ file }: Part): string => baseName(file.path).replace(/ \(\d+\)/, '');
  const isSame = (a: Item, b: Item): boolean =>
    a.byteOffset === b.byteOffset && a.step === b.step && a.wallTime === b.wallTime;
  return withoutCopies(
    parts,
    ({ items }) => items[0].wallTime,
    ({ items }) => items.length,
    (copy, original) =>
      (stemOf(copy).includes(stemOf(original)) || stemOf(original).includes(stemOf(copy))) &&
      copy.items.every((item, index) => isSame(item, original.items[index])),
  );
}

/** The same from summaries alone, where only the first points can be compared. */
export function withoutCopiedExtents(extents: Extent[]): Extent[] {
  return withoutCopies(
    extents,
    ({ first }) => `${first.step} ${first.wallTime} ${first.value}`,
    ({ count }) => count,
    () => true,
  );
}

function withoutCopies<Part>(
  parts: Part[],
  startOf: (part: Part) => unknown,
  lengthOf: (part: Part) => number,
  isStartOf: (copy: Part, original: Part) => boolean,
): Part[] {
  if (parts.length < 2) return parts;
  const originals = [...groupBy(parts, startOf).values()].flatMap((alike) => {
    const kept: Part[] = [];
    for (const part of alike.sort((a, b) => lengthOf(b) - lengthOf(a))) {
      if (!kept.some((original) => isStartOf(part, original))) kept.push(part);
    }
    return kept;
  });
  const isOriginal = new Set(originals);
  return parts.filter((part) => isOriginal.has(part));
}
