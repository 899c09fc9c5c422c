import { totalCountOf } from '../segments/pieces';
import { type LayoutCategory, SERIES_KINDS, type TagKind } from '../format/decode/summary';
import type { Artifact } from '../sources/artifacts/artifact';
import type { Job } from './build-runs';
import { hostOfFile } from './file-names';
import { GRAPH_TAG } from './graphs';
import { declaredMetricsOf, type DroppedHparam, droppedHparamsOf, type Hparam, hparamsOfRuns } from './hparams';
import { isConstantIn, keyChartsOf } from './key-metrics';
import { builtInLayout, mergeLayouts } from './layouts';
import { listAt } from './multimap';
import { compareNatural } from './natural-order';
import { findResumes } from './resumes';
import { extentsOf, type Run, tagsOf } from './run';
import { partsOfId } from './run-id';
import { tagsHoldRanks } from './tag-ranks';
import { type OwnAxis, ownAxesOf } from './twin-tags';
import { embeddingsOf } from './embeddings';

export interface RunEntry {
  id: string;
  name: string;
  logdir: string;
  rank?: number;
  group?: Run['group'];
  /** Set when none of its files is there any more. What was read of them is kept. */
  isGone?: boolean;
  needsFolder?: Run['needsFolder'];
  stages?: Run['stages'];
  host: string;
  hparams: Hparam[];
  droppedHparams?: DroppedHparam[];
  /** Names its file of settings, and says why that gave none. */
  settingsProblem?: string;
  /** The scalar tags that were declared along with the hyperparameters. */
  metrics: string[];
}

export interface TagEntry {
  name: string;
  kind: TagKind;
  /** Indexes `Catalog.runSets`. */
  runSet: number;
  /** Markdown from the log. */
  description?: string;
  /** Set on the `main/key` tags that one `add_scalars` call wrote, which share a chart. */
  mainTag?: string;
  /** Set on images: the width of the first over its height, if it stands alone in its step. */
  aspect?: number;
  /** Set on a scalar whose steps count something else, such as samples. */
  ownAxis?: OwnAxis;
  /** Set on a scalar of which each run has only one value, however often. */
  isConstant?: boolean;
  /** Set on a scalar that is one point in all. */
  isLone?: boolean;
  /** Set on a key metric: the place of its chart among theirs. Tags with the same place share it. */
  keyPlace?: number;
}

export interface ArtifactEntry extends Pick<Artifact, 'path' | 'role' | 'embeddings' | 'checkpoint' | 'problem'> {
  /** Its logdir's place and its path, as a run's id has them. */
  id: string;
  logdir: string;
  /** 0 if it is not known. */
  bytes: number;
  /** Changes when the file does. */
  stamp: string;
}

/** What is open, without any points: all that the page's thread knows. */
export interface Catalog {
  /** In natural order, as are the tags. */
  runs: RunEntry[];
  groups: Job[];
  /** The runs that resume one another in new folders, as chains of ids, the earliest first. `jobsIn` makes jobs of them. */
  resumes: string[][];
  tags: TagEntry[];
  /** The indices of the runs that have a tag. Most tags share one list. */
  runSets: number[][];
  layout: LayoutCategory[];
  /** Whether the tags name ranks, so that the user can be offered to split by them. */
  tagsHoldRanks: boolean;
  /** Those that a panel can draw. */
  artifacts: ArtifactEntry[];
}

/** A run's name without its logdir's, so that a pattern goes on matching when a second logdir opens. */
export function ownNameOf({ id, name, logdir }: RunEntry): string {
  const hasPrefix = name.startsWith(`${logdir}/`) && !partsOfId(id)?.path.startsWith(name);
  return hasPrefix ? name.slice(logdir.length + 1) : name;
}

/** The runs that it stands for, as exports and commands name them. */
export const stagesOf = (run: Pick<Run, 'id' | 'name' | 'stages'>): NonNullable<Run['stages']> => run.stages ?? [run];

export const EMPTY_CATALOG: Catalog = {
  runs: [],
  groups: [],
  resumes: [],
  tags: [],
  runSets: [],
  layout: [],
  tagsHoldRanks: false,
  artifacts: [],
};

export function buildCatalog(
  runs: readonly Run[],
  groups: Job[],
  descriptions: ReadonlyMap<string, string>,
  artifacts: ArtifactEntry[] = [],
): Catalog {
  const mainTags = new Map<string, string>();
  for (const { rawTags, mainTag } of runs.flatMap((run) => run.parts)) {
    if (mainTag !== undefined) for (const tag of rawTags?.keys() ?? []) mainTags.set(tag, mainTag);
  }
  const runSets = new RunSets();
  const tags = SERIES_KINDS.flatMap((kind) => {
    const runsByTag = new Map<string, number[]>();
    runs.forEach((run, index) => {
      for (const tag of tagsOf(run, kind)) listAt(runsByTag, tag).push(index);
    });
    const runWith = (tag: string): Run => runs[runsByTag.get(tag)?.[0] ?? 0];
    const axes = ownAxesOf(kind === 'scalar' ? [...runsByTag.keys()] : [], runWith);
    return [...runsByTag].map(([name, indices]) => {
      const entry: TagEntry = { name, kind, runSet: runSets.indexOf(indices) };
      if (descriptions.has(name)) entry.description = descriptions.get(name);
      if (kind === 'scalar' && mainTags.has(name)) entry.mainTag = mainTags.get(name);
      if (axes.has(name)) entry.ownAxis = axes.get(name);
      const own = kind === 'scalar' ? indices.map((index) => runs[index]) : [];
      if (own.length > 0 && isConstantIn(own, name)) {
        entry.isConstant = true;
        if (own.length === 1 && totalCountOf(extentsOf(own[0], kind, name)) === 1) entry.isLone = true;
      }
      if (kind === 'image') entry.aspect = aspectOf(runs[indices[0]], name);
      return entry;
    });
  });
  const embedded = new Map<string, number[]>();
  runs.forEach((run, index) => {
    for (const tag of new Set(embeddingsOf(run).map(({ tag }) => tag))) listAt(embedded, tag).push(index);
  });
  for (const [name, indices] of embedded) tags.push({ name, kind: 'embedding', runSet: runSets.indexOf(indices) });
  const withGraphs = runs.flatMap(({ parts }, index) =>
    parts.some(({ file }) => file.contents.graphs.size > 0) ? index : [],
  );
  if (withGraphs.length > 0) tags.push({ name: GRAPH_TAG, kind: 'graph', runSet: runSets.indexOf(withGraphs) });
  tags.sort((a, b) => compareNatural(a.name, b.name));
  keyChartsOf(tags, ({ runSet }) => runSets.all[runSet].map((index) => runs[index])).forEach((chart, place) => {
    for (const tag of chart) tag.keyPlace = place;
  });
  const written = runs.flatMap((run) => {
    const layout = run.parts.findLast(({ file }) => file.contents.layout)?.file.contents.layout;
    return layout ? [layout] : [];
  });
  const hasScalar = (name: string): boolean => tags.some((tag) => tag.kind === 'scalar' && tag.name === name);
  const hparams = hparamsOfRuns(runs);
  return {
    runs: runs.map((run, at) => entryOf(run, hparams[at])),
    groups,
    resumes: findResumes(runs, hparams, offStepsIn(tags)),
    tags,
    runSets: runSets.all,
    layout: written.length > 0 ? mergeLayouts(written) : builtInLayout(hasScalar),
    tagsHoldRanks: tagsHoldRanks(tags.map((tag) => tag.name)),
    artifacts,
  };
}

/** The tags whose steps count something else. */
export function offStepsIn(tags: readonly TagEntry[]): Set<string> {
  return new Set(tags.filter(({ ownAxis }) => ownAxis).map(({ name }) => name));
}

function aspectOf(run: Run, tag: string): number | undefined {
  const [earliest] = extentsOf(run, 'image', tag).sort((a, b) => a.first.step - b.first.step);
  return earliest?.first.value || undefined;
}

export function hostOf({ parts }: Run): string {
  return hostOfFile((parts.findLast(({ mainTag }) => mainTag === undefined) ?? parts[0]).file.path);
}

function entryOf(run: Run, hparams: Hparam[]): RunEntry {
  const { id, name, logdir, rank, group, parts } = run;
  const host = hostOf(run);
  const entry: RunEntry = { id, name, logdir, rank, group, host, hparams, metrics: declaredMetricsOf(run) };
  if (parts.every(({ file }) => file.state === 'gone')) entry.isGone = true;
  if (run.needsFolder) entry.needsFolder = true;
  if (run.stages) entry.stages = run.stages;
  if (run.settingsFile?.problem) entry.settingsProblem = `${run.settingsFile.path}: ${run.settingsFile.problem}`;
  const droppedHparams = droppedHparamsOf(run);
  return droppedHparams.length > 0 ? { ...entry, droppedHparams } : entry;
}

class RunSets {
  readonly all: number[][] = [];
  private readonly byHash = new Map<number, number[]>();

  indexOf(runs: number[]): number {
    const hash = runs.reduce((sum, run) => (Math.imul(sum, 31) + run + 1) | 0, 0);
    const candidates = listAt(this.byHash, hash);
    const isSame = (set: number[]): boolean => set.length === runs.length && set.every((run, i) => run === runs[i]);
    const known = candidates.find((index) => isSame(this.all[index]));
    if (known !== undefined) return known;
    candidates.push(this.all.length);
    return this.all.push(runs) - 1;
  }
}
