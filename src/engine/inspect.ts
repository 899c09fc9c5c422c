import { edgeCountOf, linkNodes } from '../analysis/graph/linked';
import { type GraphSource, MESH_ROLES, SERIES_KINDS, type SeriesKind } from '../format/decode/summary';
import { decodeGraph } from '../format/graph/decode-graph';
import type { ItemOf } from '../model/file-contents';
import { directoryOf } from '../model/file-names';
import { idOfGraph, lastGraphsIn, type WrittenGraph } from '../model/graphs';
import { joinMeshParts } from '../model/mesh-parts';
import { groupBy } from '../model/multimap';
import { compareNatural, compareText } from '../model/natural-order';
import { tagsOf } from '../model/run';
import { type InspectedEmbedding, inspectEmbeddings } from './embeddings/outlines';
import type { Engine } from './engine';
import type { LogFile } from './ingest/log-file';
import { readMedia } from './media-bytes';
import { inSlices } from './slices';

/** One raw tag of one directory. Nothing is folded, and every point written counts. */
export interface InspectedSeries {
  dir: string;
  tag: string;
  kind: SeriesKind;
  points: number;
  minStep: number;
  maxStep: number;
  nonFinite?: number;
  min?: number | null;
  max?: number | null;
  sum?: number;
  counts?: number;
  blobs?: number;
  sha256?: string;
}

/** One sample of a batch. */
interface InspectedMesh {
  dir: string;
  name: string;
  step: number;
  sample: number;
  vertices: number;
  faces: number;
}

/** The last that a directory has from a source. Functions that TensorFlow 2 traced are not listed. */
export interface InspectedGraph {
  dir: string;
  source: GraphSource;
  nodes: number;
  edges: number;
}

export interface Inspection {
  unreadBytes: Record<string, number>;
  series: InspectedSeries[];
  graphs: InspectedGraph[];
  meshes: InspectedMesh[];
  embeddings: InspectedEmbedding[];
}

interface Hash {
  update(bytes: Uint8Array): unknown;
  digest(encoding: 'hex'): string;
}

/** Without `createHash`, images and clips are counted but not read. */
export async function inspect(engine: Engine, createHash?: () => Hash): Promise<Inspection> {
  const files = engine.files.sort((a, b) => compareText(a.path, b.path));
  const unread = files.map(
    (file) => [file.path, file.problems.reduce((sum, each) => sum + each.unreadBytes, 0)] as const,
  );
  const series: InspectedSeries[] = [];
  const graphs: InspectedGraph[] = [];
  const countsById = new Map<string, Omit<InspectedGraph, 'dir'>>();
  const meshes: InspectedMesh[] = [];
  for (const [dir, own] of groupBy(files, (file) => directoryOf(file.path) || '.')) {
    for (const graph of lastGraphsIn(own).filter(({ item }) => item.source !== 'run_metadata')) {
      const counts = countsById.get(idOfGraph(graph)) ?? (await countsOf(graph, engine));
      countsById.set(idOfGraph(graph), counts);
      if (counts.nodes > 0) graphs.push({ dir, ...counts });
    }
    for (const kind of SERIES_KINDS) {
      for (const tag of tagsOf({ parts: own.map((file) => ({ file })) }, kind)) {
        if (kind === 'mesh') {
          for (const file of own) addMeshes(meshes, dir, file, tag);
          continue;
        }

        const row: InspectedSeries = { dir, tag, kind, points: 0, minStep: Infinity, maxStep: -Infinity };
        if (kind === 'scalar') addScalars(row, own);
        else await addItems(row, own, engine, createHash?.());
        series.push(row);
      }
    }
  }
  series.sort((a, b) => compareNatural(a.dir, b.dir) || compareNatural(a.tag, b.tag));
  const embeddings = await inspectEmbeddings(engine.dataset, engine.openBytes);
  return {
    unreadBytes: Object.fromEntries(unread.filter(([, bytes]) => bytes > 0)),
    series,
    graphs,
    meshes,
    embeddings,
  };
}

async function countsOf({ file, item }: WrittenGraph, engine: Engine): Promise<Omit<InspectedGraph, 'dir'>> {
  const bytes = await readMedia(engine, { ...item.files[0], fileId: file.id });
  const graph = await inSlices(linkNodes((await inSlices(decodeGraph(item.source, bytes))).nodes));
  return { source: item.source, nodes: graph.nodes.length, edges: edgeCountOf(graph) };
}

function addMeshes(rows: InspectedMesh[], dir: string, { contents }: LogFile, name: string): void {
  for (const { step, parts } of joinMeshParts(contents.itemsOf('mesh', name) as ItemOf<'mesh'>[])) {
    const [vertices, faces] = MESH_ROLES.map((role) => parts.find((part) => part.role === role));
    for (let sample = 0; vertices && sample < vertices.samples; sample++)
      rows.push({ dir, name, step, sample, vertices: vertices.rows, faces: faces?.rows ?? 0 });
  }
}

function addScalars(row: InspectedSeries, files: readonly LogFile[]): void {
  let [nonFinite, min, max, sum] = [0, Infinity, -Infinity, 0];
  let { minStep, maxStep } = row;
  for (const { step, value } of files.flatMap((file) => file.contents.columnsOf(row.tag))) {
    row.points += step.length;
    for (let i = 0; i < step.length; i++) {
      if (step[i] < minStep) minStep = step[i];
      if (step[i] > maxStep) maxStep = step[i];
      if (Number.isFinite(value[i])) {
        if (value[i] < min) min = value[i];
        if (value[i] > max) max = value[i];
        sum += value[i];
      } else {
        nonFinite++;
      }
    }
  }
  const hasFinite = nonFinite < row.points;
  Object.assign(row, { minStep, maxStep, nonFinite, min: hasFinite ? min : null, max: hasFinite ? max : null, sum });
}

async function addItems(row: InspectedSeries, files: readonly LogFile[], engine: Engine, hash?: Hash): Promise<void> {
  if (row.kind === 'scalar') return;
  for (const { id, contents } of files) {
    for (const item of contents.itemsOf(row.kind, row.tag)) {
      row.points++;
      row.minStep = Math.min(row.minStep, item.step);
      row.maxStep = Math.max(row.maxStep, item.step);
      if (item.kind === 'histogram') {
        row.counts = (row.counts ?? 0) + (Number.isFinite(item.histogram.total) ? item.histogram.total : 0);
      } else if (item.kind === 'image' || item.kind === 'audio') {
        row.blobs = (row.blobs ?? 0) + item.files.length;
        if (hash) for (const file of item.files) hash.update(await readMedia(engine, { ...file, fileId: id }));
      }
    }
  }
  if (row.blobs !== undefined) row.sha256 = hash?.digest('hex');
}
