import type { Range } from '../analysis/series/scale';
import type { RunSummary, TagStatistic } from '../analysis/experiments/run-columns';
import type { BoxDetails, Mentions } from '../analysis/graph/look-up';
import type { GraphPicture } from '../analysis/graph/picture-types';
import type { MeshGeometry } from '../format/decode/mesh-geometry';
import type { Lane } from '../analysis/profile/lane';
import type { TableRow } from '../analysis/profile/tables';
import { messageOf } from '../format/error-message';
import type { LoadFilter } from '../model/load-filter';
import type { Changes, ChangesQuery, FileRow } from './changes';
import type { ChartData, ChartReply, ChartWindow, ProbeQuery, ProbeReply, Statistics, TraceId } from './charts';
import type {
  EmbeddingLabels,
  EmbeddingLayout,
  EmbeddingOutline,
  EmbeddingRef,
  Eventually,
  LabelsQuery,
  LayoutQuery,
  PointDetails,
  PointQuery,
  Sprite,
} from './embeddings';
import type {
  Frame,
  FrameItem,
  FramesQuery,
  HistogramQuery,
  HistogramReply,
  ItemsQuery,
  ListedFrame,
  MediaHandle,
  RunText,
  SentKind,
  TextQuery,
} from './items';
import type { DistinctGraph, GraphPictureQuery, GraphQuery } from './graphs';
import type { MeshesQuery, MeshOutline, MeshQuery } from './meshes';
import type { Agreement, OnceRead, ProfileArgs, ProfileOverview } from './profiles';

/** Rises when a page and an engine of different builds could misunderstand each other. */
export const PROTOCOL_VERSION = 2;

/** The data that a request is about. It comes with every request, so the engine holds no state per client. */
export interface Scope {
  /** `key` is the engine's name for a logdir, and `place` the client's, with which the ids of its runs begin. */
  logdirs: { key: string; place: number }[];
  filter: LoadFilter;
  ranksFromTags: boolean;
  /** Whether a run that was resumed into new folders is one. */
  joinsResumed?: boolean;
}

/** A chart's data, or the key that an earlier reply gave it. */
export type ChartRef = ChartData | string;

/** Everything that a page can ask, as functions from the arguments to the reply. Both are plain data. */
export interface Queries {
  changes(args: ChangesQuery): Changes;
  /** Answers at once, to show that the engine is there. */
  ping(args: null): { epoch: string };
  chart(args: { data: ChartRef; window: ChartWindow }): ChartReply;
  probe(args: { data: ChartRef; at: ProbeQuery }): ProbeReply | null;
  lineStatistics(args: { data: ChartRef; range: Range }): (TraceId & Statistics)[];
  runSummaries(args: { runs: string[]; columns: TagStatistic[]; steps?: Range }): RunSummary[];
  histograms(args: HistogramQuery): HistogramReply;
  frames(args: FramesQuery): ListedFrame[];
  /** For each frame, the items of the runs that have the tag. */
  items(args: ItemsQuery): FrameItem<SentKind>[][];
  texts(args: TextQuery): RunText[];
  meshOutlines(args: MeshesQuery): MeshOutline[];
  mesh(args: MeshQuery): MeshGeometry;
  embeddingOutlines(args: { tag: string; runs: string[]; frame: Frame }): EmbeddingOutline[];
  embeddingLayout(args: LayoutQuery): Eventually<EmbeddingLayout>;
  embeddingLabels(args: LabelsQuery): Eventually<EmbeddingLabels>;
  embeddingSearch(args: { of: EmbeddingRef; search: string }): Eventually<Uint32Array>;
  embeddingPoint(args: PointQuery): Eventually<PointDetails>;
  embeddingSprite(args: EmbeddingRef): Sprite | null;
  graphs(args: { runs: string[] }): DistinctGraph[];
  graphPicture(args: GraphPictureQuery): GraphPicture;
  graphSearch(args: GraphQuery & { text: string }): Mentions;
  graphDetails(args: GraphQuery & { name: string }): BoxDetails | null;
  profile(args: ProfileArgs<'profile'>): OnceRead<ProfileOverview>;
  profileTable(args: ProfileArgs<'profileTable'>): OnceRead<TableRow[]>;
  profileLane(args: ProfileArgs<'profileLane'>): Lane;
  profileAgrees(args: ProfileArgs<'profileAgrees'>): Agreement | null;
  fileRows(args: null): FileRow[];
  /** Reads whatever is new, failed or cancelled in one logdir. */
  reload(args: { logdirKey: string }): null;
  /** Lets go of what was read from files that are no longer there. */
  forgetGone(args: null): null;
}

export interface TableOptions {
  format: 'csv' | 'parquet';
  shape: 'long' | 'wide';
  /** Ids and exact tags. Absent means all. */
  runs?: string[];
  tags?: string[];
  /** Their values come after the tags, named by their text. */
  formulas?: string[];
  /** Leaves out the points that a restart wrote over. */
  latestOnly: boolean;
}

/** What is answered with a file, and not with a reply. */
export interface Downloads {
  table(args: TableOptions): Blob;
  /** `view` is the end of a link. The logdirs are written in the order of `places`. */
  snapshot(args: { runs: string[]; places: number[]; view: string }): Blob;
  /** One of the catalog's artifacts, as it is stored. */
  artifact(args: { id: string }): Blob;
}

export type QueryName = keyof Queries;
export type DownloadName = keyof Downloads;
export type ArgsOf<Name extends QueryName | DownloadName> = Parameters<(Queries & Downloads)[Name]>[0];
export type ReplyOf<Name extends QueryName> = ReturnType<Queries[Name]>;

export interface EngineRequest<Name extends QueryName | DownloadName> {
  /** Of the engine that the client last heard from. Another engine refuses the request. */
  epoch?: string;
  scope: Scope;
  args: ArgsOf<Name>;
}

/** `outdated` names an epoch or a load that has passed, and `forgotten` a chart's key. `unreachable` is a transport's own. */
export const REFUSAL_KINDS = [
  'unreachable',
  'outdated',
  'forgotten',
  'unknown-logdir',
  'busy',
  'bad-request',
  'forbidden',
  'other-version',
  'failed',
] as const;

/** Why there is no reply. */
export interface Refusal {
  kind: (typeof REFUSAL_KINDS)[number];
  message: string;
  /** With `unknown-logdir`: the ones that there are. */
  logdirs?: { key: string; name: string }[];
}

export class EngineRefusal extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.message);
    this.name = 'EngineRefusal';
  }
}

export function refuse(kind: Refusal['kind'], message: string): never {
  throw new EngineRefusal({ kind, message });
}

export function refusalOf(error: unknown): Refusal {
  return error instanceof EngineRefusal ? error.refusal : { kind: 'failed', message: messageOf(error) };
}

/** How far a download is: its share where the engine can tell, and otherwise its bytes. */
export type Progress = { share: number } | { bytes: number };

/** The way to an engine, wherever that runs. Each call rejects with an `EngineRefusal`, or with its signal's reason. */
export interface Transport {
  ask<Name extends QueryName>(name: Name, request: EngineRequest<Name>, signal: AbortSignal): Promise<ReplyOf<Name>>;
  download<Name extends DownloadName>(
    name: Name,
    request: EngineRequest<Name>,
    signal: AbortSignal,
    onProgress?: (progress: Progress) => void,
  ): Promise<Blob>;
  media(handle: MediaHandle, signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>>;
}

/** Below the page's folder, on a server: the engine's routes, and each logdir at `logs/KEY`. */
export const ENGINE_FOLDER = 'engine';
export const LOGS_FOLDER = 'logs';
/** The `<meta>` by which a server tells the page that it runs an engine. */
export const ENGINE_META = 'rankboard-engine';
/** The name of the tag that holds `--window_title`, percent-encoded. */
export const TITLE_META = 'rankboard-title';
