import { type Extent, totalCountOf } from '../segments/pieces';
import { extentsOf, type Run, tagsOf } from './run';

export interface TagExtents {
  tag: string;
  /** File by file, the earliest first. */
  extents: Extent[];
  count: number;
}

/** A loss leads if it has this share of the longest tag's points. */
const NEARLY_LONGEST = 0.8;

/** The extents of a run's scalars, without reading points. `offSteps` are the tags to skip: see `twin-tags.ts`. */
export function scalarExtentsOf(run: Run, offSteps: ReadonlySet<string>): TagExtents[] {
  return tagsOf(run, 'scalar').flatMap((tag) => {
    const extents = offSteps.has(tag) ? [] : extentsOf(run, 'scalar', tag);
    extents.sort((a, b) => a.first.wallTime - b.first.wallTime);
    return extents.length > 0 ? { tag, extents, count: totalCountOf(extents) } : [];
  });
}

/** The tag that stands for the run's progress: the longest whose steps rise, or a loss that is nearly as long. */
export function leadOf(all: readonly TagExtents[]): TagExtents | undefined {
  const rising = all.filter(({ extents }) => extents.some(({ first, last }) => last.step > first.step));
  const ranked = (rising.length > 0 ? rising : [...all]).sort((a, b) => b.count - a.count || (a.tag < b.tag ? -1 : 1));
  return ranked.find(({ tag, count }) => /loss/i.test(tag) && count >= NEARLY_LONGEST * ranked[0].count) ?? ranked[0];
}
