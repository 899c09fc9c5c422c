import type { Item, ScalarColumns } from '../format/columns/batch';
import { SERIES_KINDS, type SeriesKind } from '../format/decode/summary';
import type { Extent } from '../segments/pieces';
import type { Artifact, SettingsFile } from '../sources/source';
import { withoutCopiedExtents, withoutCopiedItems, withoutCopiedPoints } from './copies';
import type { FileContents, ItemKind, ItemOf } from './file-contents';
import { joinMeshParts } from './mesh-parts';

// A run is a list of event files, each a `RunPart`. A "raw" tag is spelled as the file has it, which may differ from
// the tag shown: `loss` in the folder `loss_train` is shown as `loss/train`.

export interface EventFile {
  readonly id: number;
  /** Relative to its logdir. */
  readonly path: string;
  readonly contents: FileContents;
  readonly state?: string;
}

export interface RunPart {
  file: EventFile;
  /** From the tag shown to the raw tag. Where it is set, the part has only these tags. */
  rawTags?: Map<string, string>;
  /** The main tag, if `add_scalars` wrote the file. */
  mainTag?: string;
  /** Series of one kind as a query has pinned them, by raw tag. They stand in for the file's own. */
  pinned?: { kind: SeriesKind; series: Map<string, ScalarColumns[] | Item[]> };
}

export interface Run {
  id: string;
  /** As shown, which depends on what else is open. */
  name: string;
  logdir: string;
  rank?: number;
  /** Its rank group. */
  group?: { id: string; name: string };
  /** Its files came loose, and do not tell for certain which run or job they are. */
  needsFolder?: boolean;
  /** Set where it joins runs that resume one another in new folders: those runs, the earliest first. */
  stages?: { id: string; name: string }[];
  settingsFile?: SettingsFile;
  projectors?: Projector[];
  /** In order of path. */
  parts: RunPart[];
}

/** A projector's config, as a run has it. */
export interface Projector {
  /** Its logdir's place among those open. */
  place: number;
  config: Artifact;
}

/** One file's share of a series. */
export interface SeriesPart {
  file: EventFile;
  /** In the order written. */
  pieces: ScalarColumns[];
}

export function rawTagOf(part: RunPart, tag: string): string | undefined {
  return part.rawTags ? part.rawTags.get(tag) : tag;
}

function pinnedIn<Entry>({ pinned }: RunPart, kind: SeriesKind, raw: string): Entry[] | undefined {
  return pinned?.kind === kind ? (pinned.series.get(raw) as Entry[] | undefined) : undefined;
}

function seriesIn({ contents }: EventFile, kind: SeriesKind): ReadonlyMap<string, unknown> | undefined {
  return kind === 'scalar' ? contents.scalars : contents.items.get(kind);
}

export function tagsOfPart(part: RunPart, kind: SeriesKind): Iterable<string> {
  const series = seriesIn(part.file, kind);
  if (!part.rawTags) return series?.keys() ?? [];
  return [...part.rawTags].filter(([, raw]) => series?.has(raw)).map(([shown]) => shown);
}

export function tagsOf(run: Pick<Run, 'parts'>, kind: SeriesKind): string[] {
  if (run.parts.length === 1) return [...tagsOfPart(run.parts[0], kind)];
  return [...new Set(run.parts.flatMap((part) => [...tagsOfPart(part, kind)]))];
}

export function allTagsOfPart(part: RunPart): string[] {
  return SERIES_KINDS.flatMap((kind) => [...tagsOfPart(part, kind)]);
}

export function hasScalar(run: Run, tag: string): boolean {
  return run.parts.some((part) => {
    const raw = rawTagOf(part, tag);
    return raw !== undefined && part.file.contents.scalars.has(raw);
  });
}

/** Every point of a scalar tag as written, file by file. A copy of a file adds none. */
export function scalarPartsOf(run: Run, tag: string): SeriesPart[] {
  const parts: SeriesPart[] = [];
  for (const part of run.parts) {
    const raw = rawTagOf(part, tag);
    const pieces =
      raw === undefined ? [] : (pinnedIn<ScalarColumns>(part, 'scalar', raw) ?? part.file.contents.columnsOf(raw));
    if (pieces.length > 0) parts.push({ file: part.file, pieces });
  }
  return withoutCopiedPoints(parts);
}

/** Each file's share of a series, without reading any. Of files that begin with the same point, only the longest. */
export function extentsOf({ parts }: Run, kind: SeriesKind, tag: string): Extent[] {
  const extents = parts.flatMap((part) => {
    const raw = rawTagOf(part, tag);
    return (raw !== undefined && part.file.contents.extentOf(kind, raw)) || [];
  });
  return withoutCopiedExtents(extents);
}

/** Every item of a tag as written, file by file. A copy of a file adds none. */
export function itemPartsOf(run: Run, kind: ItemKind, tag: string): { file: EventFile; items: Item[] }[] {
  const parts = run.parts.flatMap((part) => {
    const raw = rawTagOf(part, tag);
    const written = raw === undefined ? [] : (pinnedIn<Item>(part, kind, raw) ?? part.file.contents.itemsOf(kind, raw));
    const items = kind === 'mesh' ? joinMeshParts(written as ItemOf<'mesh'>[]) : written;
    return items.length > 0 ? [{ file: part.file, items }] : [];
  });
  return withoutCopiedItems(parts);
}

export function wallTimesOf(parts: readonly RunPart[]): { firstWallTime: number; lastWallTime: number } {
  let [firstWallTime, lastWallTime] = [Infinity, -Infinity];
  for (const { file } of parts) {
    firstWallTime = Math.min(firstWallTime, file.contents.firstWallTime);
    lastWallTime = Math.max(lastWallTime, file.contents.lastWallTime);
  }
  return { firstWallTime, lastWallTime };
}
