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

/** From the summaries alone. `offSteps` are the tags whose steps count something else. */
export function scalarExtentsOf(run: Run, offSteps: ReadonlySet<string>): TagExtents[] {
  return tagsOf(run, 'scalar').flatMap((tag) => {
    const extents = offSteps.has(tag) ? [] : extentsOf(run, 'scalar', tag);
    extents.sort((a, b) => a.first.wallTime - b.first.wallTime);
    return extents.length > 0 ? { tag, extents, count: totalCountOf(extents) } : [];
  });
}

/** The tag whose steps and wall times stand for the run's: the longest that moves on, and of several a loss. */
export function leadOf(all: readonly TagExtents[]): TagExtents | undefined {
  const rising = all.filter(({ extents }) => extents.some(({ first, last }) => last.step > first.step));
  const ranked = (rising.length > 0 ? rising : [...all]).sort((a, b) => b.count - a.count || (a.tag < b.tag ? -1 : 1));
  return ranked.find(({ tag, count }) => /loss/i.test(tag) && count >= NEARLY_LONGEST * ranked[0].count) ?? ranked[0];
}
