import type { ScalarColumns } from '../../format/columns/batch';
import type { SeriesKind } from '../../format/decode/summary';
import { resolveLine } from '../../model/line';
import { compareNatural } from '../../model/natural-order';
import { type Run, scalarPartsOf, tagsOf } from '../../model/run';

export interface SelectedRun {
  run: Run;
  /** Not empty, and in natural order. */
  tags: string[];
}

/** Leaves out the runs that have none of the wanted tags of that kind. */
export function selectSeries(
  runs: readonly Run[],
  kind: SeriesKind,
  wantsTag: (tag: string) => boolean,
): SelectedRun[] {
  return runs
    .map((run) => ({ run, tags: tagsOf(run, kind).filter(wantsTag).sort(compareNatural) }))
    .filter(({ tags }) => tags.length > 0);
}

/** A series in the order written; or, without what a restart wrote over, in the order drawn. */
export function pointsOf(run: Run, tag: string, latestOnly: boolean): ScalarColumns[] {
  const parts = scalarPartsOf(run, tag);
  if (latestOnly) return resolveLine(parts).solid.flatMap(({ pieces }) => pieces);
  parts.sort((a, b) => a.file.contents.firstWallTime - b.file.contents.firstWallTime || 0);
  return parts.flatMap(({ pieces }) => pieces);
}

/** A final metric gets its prefix `hparams/` only after loading, so a pattern that asks for one must wait until then. */
export function tagPatternToLoad(pattern: string | undefined): string | undefined {
  return pattern?.includes('hparams') ? undefined : pattern;
}
