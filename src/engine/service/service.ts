import { LRUCache } from 'lru-cache';
import { stagesOf } from '../../model/catalog';
import type { Grouping } from '../../model/grouping';
import {
  type ArgsOf,
  type DownloadName,
  EngineRefusal,
  type EngineRequest,
  type QueryName,
  refuse,
  type ReplyOf,
} from '../../protocol/requests';
import { bytesOfArtifact } from '../artifact-bytes';
import { Collection } from '../collection';
import type { EmbeddingAnswers } from '../embeddings/embedding-queries';
import { Engine, type EngineOptions } from '../engine';
import { FindingsWatch } from '../findings/watch';
import { MediaIndex } from '../media-bytes';
import type { Profiles } from '../profile/profiles';
import { ChartQueries } from '../queries/chart-queries';
import { framesOf, itemsAt } from '../queries/frames';
import type { GraphQueries } from '../queries/graph-queries';
import { distinctGraphs } from '../queries/graphs';
import { drawHistograms } from '../queries/histogram-queries';
import { meshAt, meshOutlinesAt } from '../queries/meshes';
import { summariseRuns } from '../queries/statistics';
import { textsAt } from '../queries/texts';
import { withPriority } from '../query-priority';
import { inSlices } from '../slices';
import { changesSince } from './changes';
import { Mounts } from './mounts';

export interface ServiceOptions extends Omit<EngineOptions, 'onChange' | 'onReadAgain' | 'usesSegments'> {
  hasOneClient: boolean;
  /** The one-file page that a snapshot is written into. */
  snapshotTemplate(): Promise<string>;
}

/** What is derived for one scope. All of it can be made again, so it is a cache, and no client's state. */
interface Derived {
  collection: Collection;
  charts: ChartQueries;
  findings: LRUCache<string, { watch: FindingsWatch; controller: AbortController }>;
}

type Answer<Name extends QueryName> = (
  args: ArgsOf<Name>,
  derived: Derived,
  signal: AbortSignal,
) => ReplyOf<Name> | Promise<ReplyOf<Name>>;

const MAX_SCOPES = 8;
const MAX_GROUPINGS = 4;
const QUIET_MS = 1500;
const LONGEST_PUT_OFF_MS = 60_000;

/** The engine's side of the protocol. A worker and the server each put a transport in front of one. */
export class EngineService {
  readonly epoch = crypto.getRandomValues(new Uint32Array(2)).reduce((text, part) => text + part.toString(36), '');
  readonly engine: Engine;
  readonly mounts: Mounts;
  readonly media: MediaIndex;
  private readonly scopes: LRUCache<string, Derived>;
  private readonly shapeListeners = new Set<() => void>();
  private chartKeys = 0;
  private embeddings: EmbeddingAnswers | undefined;
  private graphs?: GraphQueries;
  private loadingProfiles: Promise<Profiles> | undefined;
  private readonly queries = new Set<AbortController>();
  private busyAtMs = performance.now();
  private quietAtMs = performance.now();

  constructor(private readonly options: ServiceOptions) {
    this.engine = new Engine({
      ...options,
      usesSegments: true,
      onChange: (change) => change === 'shape' && this.shapeListeners.forEach((listener) => listener()),
      // Queries would otherwise wait in silence for the logs to be read again. Refused, a client polls, and shows the
      // progress.
      onReadAgain: () => {
        for (const query of this.queries)
          query.abort(new EngineRefusal({ kind: 'outdated', message: 'The logs are being read again.' }));
      },
    });
    this.media = new MediaIndex(this.engine, this.epoch);
    this.scopes = new LRUCache({
      max: options.hasOneClient ? 1 : MAX_SCOPES,
      dispose: ({ findings }) => findings.clear(),
    });
    this.mounts = new Mounts(this.engine, options.hasOneClient, (ended) => {
      for (const [key, { collection }] of [...this.scopes]) {
        if (collection.members.some(({ load }) => load === ended)) this.scopes.delete(key);
      }
    });
  }

  async ask<Name extends QueryName>(
    name: Name,
    request: EngineRequest<Name>,
    signal: AbortSignal,
  ): Promise<ReplyOf<Name>> {
    const derived = this.derivedFor(request, name === 'changes' ? 'poll' : 'query');
    if (name === 'changes' || name === 'ping') return this.answers[name](request.args, derived, signal);
    const query = new AbortController();
    this.queries.add(query);
    try {
      return await withPriority(async () =>
        this.answers[name](request.args, derived, AbortSignal.any([signal, query.signal])),
      );
    } finally {
      this.queries.delete(query);
      this.busyAtMs = performance.now();
    }
  }

  /** For a timer to call. The cache is written in a quiet moment, so that no screen waits for it. */
  async saveCacheIfQuiet(): Promise<void> {
    const nowMs = performance.now();
    if (this.engine.logdirs.some(({ isLoading }) => isLoading)) this.busyAtMs = this.quietAtMs = nowMs;
    const isQuiet = this.queries.size === 0 && nowMs - this.busyAtMs > QUIET_MS;
    if (!isQuiet && nowMs - this.quietAtMs < LONGEST_PUT_OFF_MS) return;
    this.quietAtMs = nowMs;
    await this.engine.saveCache('routine');
  }

  /** The file's bytes, in chunks that the caller may keep. `onProgress` hears of a table's share. */
  async download(
    name: DownloadName,
    request: EngineRequest<DownloadName>,
    signal: AbortSignal,
    onProgress?: (share: number) => void,
  ): Promise<AsyncIterable<Uint8Array>> {
    const { dataset } = this.derivedFor(request, 'query').collection;
    if (name === 'artifact')
      return bytesOfArtifact(dataset.artifacts, request.args as ArgsOf<'artifact'>, this.engine.openBytes, signal);
    if (name === 'table') {
      const { exportTable } = await import('../export/table');
      // An export names each folder's run, as the command does.
      const args = request.args as ArgsOf<'table'>;
      const runs = args.runs && dataset.runsWith(args.runs).flatMap((run) => stagesOf(run).map(({ id }) => id));
      return exportTable(dataset.apart, { ...args, runs }, onProgress, signal);
    }
    const { exportSnapshot } = await import('../export/snapshot');
    const template = await this.options.snapshotTemplate();
    return exportSnapshot(dataset, request.args as ArgsOf<'snapshot'>, template, this.engine.openBytes, signal);
  }

  private readonly answers: { [Name in QueryName]: Answer<Name> } = {
    changes: async (query, derived, signal) => {
      const context = {
        collection: derived.collection,
        findings: watchOf(derived, query.grouping),
        shapeListeners: this.shapeListeners,
      };
      const changes = await changesSince(query, context, signal);
      derived.charts.dropStale();
      return { ...changes, epoch: this.epoch };
    },
    ping: () => ({ epoch: this.epoch }),
    chart: (args, { charts }, signal) => inSlices(charts.chart(args), signal),
    probe: (args, { charts }, signal) => inSlices(charts.probe(args), signal),
    lineStatistics: (args, { charts }, signal) => inSlices(charts.lineStatistics(args), signal),
    runSummaries: ({ runs, columns, steps }, { collection: { dataset } }, signal) =>
      inSlices(summariseRuns(dataset.runsWith(runs), columns, steps), signal),
    histograms: (query, { collection: { dataset } }, signal) =>
      inSlices(drawHistograms(dataset.runsWith(query.runs), dataset.runsWith(query.axisRuns), query), signal),
    frames: (query, { collection: { dataset } }, signal) => inSlices(framesOf(dataset, query), signal),
    items: (query, { collection: { dataset } }, signal) =>
      inSlices(itemsAt(dataset.runsWith(query.runs), query, this.media), signal),
    texts: (query, { collection: { dataset } }, signal) => textsAt(dataset, query, signal),
    meshOutlines: (query, { collection: { dataset } }, signal) =>
      inSlices(meshOutlinesAt(dataset.runsWith(query.runs), query), signal),
    mesh: (query, { collection: { dataset } }, signal) =>
      meshAt(dataset.runsWith([query.run]), query, this.media, signal),
    embeddingOutlines: this.onEmbeddings('embeddingOutlines'),
    embeddingLayout: this.onEmbeddings('embeddingLayout'),
    embeddingLabels: this.onEmbeddings('embeddingLabels'),
    embeddingSearch: this.onEmbeddings('embeddingSearch'),
    embeddingPoint: this.onEmbeddings('embeddingPoint'),
    embeddingSprite: this.onEmbeddings('embeddingSprite'),
    graphs: ({ runs }, { collection: { dataset } }) => distinctGraphs(dataset.runsWith(runs)),
    graphPicture: async (query, { collection }, signal) =>
      (await this.graphQueries()).picture(collection.dataset, query, signal),
    graphSearch: async (query, { collection }, signal) =>
      (await this.graphQueries()).search(collection.dataset, query, signal),
    graphDetails: async (query, { collection }, signal) =>
      (await this.graphQueries()).details(collection.dataset, query, signal),
    profile: async (args, { collection }, signal) => (await this.profiles()).overview(collection.dataset, args, signal),
    profileTable: async (args, { collection }, signal) =>
      (await this.profiles()).table(collection.dataset, args, signal),
    profileLane: async (args, { collection }, signal) => (await this.profiles()).lane(collection.dataset, args, signal),
    profileAgrees: async (args, { collection }) => (await this.profiles()).agreement(collection.dataset, args),
    fileRows: (_, { collection }) => collection.fileRows(),
    reload: ({ logdirKey }, { collection }) => {
      for (const { key, load } of collection.members) if (key === logdirKey) void load.follower.load();
      return null;
    },
    forgetGone: (_, { collection }) => {
      for (const { load } of collection.members) load.logdir.forgetGone();
      return null;
    },
  };

  /** Their code is loaded with the first such query. */
  private onEmbeddings<Name extends keyof EmbeddingAnswers>(name: Name): Answer<Name> {
    return async (args, { collection }, signal): Promise<ReplyOf<Name>> => {
      const { embeddingAnswers } = await import('../embeddings/embedding-queries');
      return (this.embeddings ??= embeddingAnswers(this.engine.openBytes))[name](args, collection.dataset, signal);
    };
  }

  private async graphQueries(): Promise<GraphQueries> {
    const { GraphQueries } = await import('../queries/graph-queries');
    return (this.graphs ??= new GraphQueries(this.media));
  }

  private profiles(): Promise<Profiles> {
    return (this.loadingProfiles ??= import('../profile/profiles').then(
      ({ Profiles }) => new Profiles(this.engine, { hasTimeline: true }),
    ));
  }

  private derivedFor(
    { epoch = this.epoch, scope }: Omit<EngineRequest<QueryName>, 'args'>,
    use: 'query' | 'poll',
  ): Derived {
    if (epoch !== this.epoch) refuse('outdated', 'The engine has been started again.');
    const members = this.mounts.membersOf(scope, use);
    const key = JSON.stringify([
      scope.ranksFromTags,
      !!scope.joinsResumed,
      members.map(({ load, place }) => [load.logdir.id, place]),
    ]);
    let derived = this.scopes.get(key);
    if (!derived) {
      const collection = new Collection(members, scope.ranksFromTags, scope.joinsResumed);
      derived = {
        collection,
        charts: new ChartQueries(collection, () => `${this.epoch}.${this.chartKeys++}`),
        findings: new LRUCache({ max: MAX_GROUPINGS, dispose: ({ controller }) => controller.abort() }),
      };
      this.scopes.set(key, derived);
    }
    return derived;
  }
}

function watchOf({ collection, findings }: Derived, grouping: Grouping): FindingsWatch {
  const key = JSON.stringify(grouping);
  const known = findings.get(key);
  if (known) return known.watch;
  const controller = new AbortController();
  const watch = new FindingsWatch(collection, grouping, controller.signal);
  findings.set(key, { watch, controller });
  return watch;
}
