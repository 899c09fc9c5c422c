import { SERIES_KINDS } from '../format/decode/summary';
import { totalCountOf } from '../segments/pieces';
import type { Job } from './build-runs';
import { type ArtifactEntry, type Catalog, hostOf, offStepsIn, type RunEntry, type TagEntry } from './catalog';
import { embeddingsOf } from './embeddings';
import { GRAPH_TAG } from './graphs';
import { declaredMetricsOf, droppedHparamsOf, type Hparam, hparamsOfRuns } from './hparams';
import { isConstantIn, keyChartsOf } from './key-metrics';
import { builtInLayout, mergeLayouts } from './layouts';
import { listAt } from './multimap';
import { compareNatural } from './natural-order';
import { findResumes } from './resumes';
import { extentsOf, type Run, tagsOf } from './run';
import { isBookkeeping, meaningOf } from './tag-meaning';
import { tagsHoldRanks } from './tag-ranks';
import { ownAxesOf } from './twin-tags';

/** Reads no segment, so a logdir from the cache has its catalog at once. */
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
      // A final score is logged only once too, but it is a result.
      if (kind === 'scalar' && (isBookkeeping(name) || (entry.isConstant && !meaningOf(name)))) entry.isMinor = true;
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

function aspectOf(run: Run, tag: string): number | undefined {
  const [earliest] = extentsOf(run, 'image', tag).sort((a, b) => a.first.step - b.first.step);
  return earliest?.first.value || undefined;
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

/** Keeps each distinct list of runs once, since thousands of tags may have the same one. */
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
