import * as v from 'valibot';
import { LIMITS } from '../format/limits';
import { groupingSchema } from './changes';
import { xAxisSchema } from './charts';
import type { MediaHandle } from './items';
import { PROFILE_ARGUMENTS } from './profiles';
import { type ArgsOf, type DownloadName, type EngineRequest, type QueryName, refuse } from './requests';
import { neighbourCount } from './embeddings';

// What a request from the network must look like. The bounds are far above what the page asks for, and keep one
// request from taking the server's memory.

const MAX_PIXELS = 20_000;
const MAX_SERIES = 100;
const MAX_COLUMNS = 1000;
const MAX_FRAMES = 200;
const MAX_STRIDE = 10_000;

const upTo = <Item>(item: v.GenericSchema<unknown, Item>, most: number): v.GenericSchema<unknown, Item[]> =>
  v.pipe(v.array(item), v.maxLength(most));
const between = (least: number, most: number): v.GenericSchema<unknown, number> =>
  v.pipe(v.number(), v.minValue(least), v.maxValue(most));
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const ids = v.pipe(
  upTo(v.string(), LIMITS.series),
  v.check((list) => new Set(list).size === list.length, 'A name is repeated'),
);
const range = v.tuple([v.number(), v.number()]);
const graph = { run: v.string(), id: v.string(), showsAll: v.boolean() };
const frame = v.object({ step: v.number(), nth: count });
const pattern = v.optional(v.string());

const scope = v.object({
  logdirs: v.pipe(
    v.array(v.object({ key: v.string(), place: count })),
    v.check((all) => new Set(all.map(({ key }) => key)).size === all.length, 'A logdir is repeated'),
    v.check((all) => new Set(all.map(({ place }) => place)).size === all.length, 'A place is repeated'),
  ),
  filter: v.object({ runs: pattern, excludeRuns: pattern, tags: pattern, excludeTags: pattern }),
  ranksFromTags: v.boolean(),
  joinsResumed: v.optional(v.boolean()),
});

const chartData = v.object({
  series: upTo(
    v.union([
      v.object({ tag: v.string(), margin: v.optional(v.object({ lower: v.string(), upper: v.string() })) }),
      v.object({ formula: v.string() }),
    ]),
    MAX_SERIES,
  ),
  runs: ids,
  groups: v.array(v.object({ id: v.string(), runs: ids })),
  x: xAxisSchema,
  smoothing: v.object({ kind: v.picklist(['exponential', 'average', 'median']), weight: between(0, 0.999) }),
  onlyLastAttempt: v.optional(v.boolean()),
  comparison: v.variant('mode', [
    v.object({ mode: v.literal('overlay') }),
    v.object({ mode: v.literal('heatmap') }),
    v.object({
      mode: v.literal('band'),
      center: v.picklist(['median', 'mean']),
      spread: v.picklist(['min-max', 'p5-p95', 'p25-p75', 'std']),
      drawnOver: ids,
    }),
    v.object({
      mode: v.literal('difference'),
      operation: v.picklist(['minus', 'over']),
      reference: v.optional(v.string()),
    }),
  ]),
});
const data = v.union([v.string(), chartData]);

const window = v.object({
  xRange: v.optional(range),
  widthPx: between(0, MAX_PIXELS),
  isLogX: v.boolean(),
  isLogY: v.boolean(),
  isLogRight: v.optional(v.boolean()),
  mayChooseLogY: v.optional(v.boolean()),
  ignoresOutliers: v.boolean(),
  rightSeries: upTo(count, MAX_SERIES),
  heatmap: v.optional(
    v.object({
      rows: between(1, MAX_PIXELS),
      showsValues: v.boolean(),
      sort: v.picklist(['rank', 'host', 'deviation']),
    }),
  ),
});

const at = v.object({
  x: v.number(),
  reach: range,
  pointer: v.optional(
    v.object({ fraction: v.number(), scales: upTo(v.object({ range, isLog: v.boolean() }), MAX_SERIES) }),
  ),
  stride: v.optional(between(-MAX_STRIDE, MAX_STRIDE)),
  skipsTimes: v.optional(v.boolean()),
  lines: v.optional(v.union([v.literal('all'), v.object({ run: v.string(), series: count })])),
});

const witness = v.object({
  logdirKey: v.string(),
  path: v.string(),
  firstWallTime: v.number(),
  point: v.optional(v.object({ tag: v.string(), index: count, value: v.string() })),
});

const MAX_EMBEDDINGS = 4096;
const embedding = v.object({ tag: v.string(), run: v.string(), frame });
const space = { metric: v.picklist(['cosine', 'euclidean']), isSphereized: v.boolean() };

const ARGUMENTS: { [Name in QueryName | DownloadName]: v.GenericSchema<unknown, ArgsOf<Name>> } = {
  changes: v.object({
    cursor: v.optional(
      v.object({
        revision: v.number(),
        stamps: v.record(v.string(), v.number()),
        wantedMs: v.number(),
        isLoading: v.boolean(),
      }),
    ),
    grouping: groupingSchema,
    isLive: v.optional(v.boolean()),
    isPageHidden: v.boolean(),
    looksAt: v.optional(v.picklist(['followed', 'all'])),
    skipsData: v.optional(v.boolean()),
    witnesses: v.optional(upTo(witness, MAX_COLUMNS)),
  }),
  ping: v.null(),
  chart: v.object({ data, window }),
  probe: v.object({ data, at }),
  lineStatistics: v.object({ data, range }),
  runSummaries: v.object({
    runs: ids,
    columns: upTo(
      v.object({
        tag: v.string(),
        statistic: v.picklist(['last', 'min', 'max', 'mean', 'median', 'lastStep']),
        countsNonFinite: v.optional(v.boolean()),
      }),
      MAX_COLUMNS,
    ),
    steps: v.optional(range),
  }),
  histograms: v.object({
    tag: v.string(),
    runs: ids,
    axisRuns: ids,
    view: v.picklist(['ridgeline', 'bands', 'bars']),
    frame,
  }),
  frames: v.object({
    kind: v.picklist(['histogram', 'image', 'audio', 'text', 'pr_curve', 'mesh', 'embedding']),
    tag: v.string(),
    runs: ids,
    around: upTo(frame, MAX_FRAMES),
  }),
  items: v.object({
    kind: v.picklist(['image', 'audio', 'text', 'pr_curve']),
    tag: v.string(),
    runs: ids,
    frames: upTo(frame, MAX_FRAMES),
  }),
  texts: v.object({
    tag: v.string(),
    runs: ids,
    frame,
    isRaw: v.boolean(),
    listsSteps: v.boolean(),
    search: v.string(),
    against: v.optional(v.object({ run: v.optional(v.string()), frame: v.optional(frame) })),
  }),
  meshOutlines: v.object({ tag: v.string(), runs: ids, frame }),
  mesh: v.object({ tag: v.string(), run: v.string(), frame, sample: count }),
  embeddingOutlines: v.object({ tag: v.string(), runs: ids, frame }),
  embeddingLayout: v.object({
    of: embedding,
    anchor: embedding,
    projection: v.object({
      method: v.picklist(['pca', 'umap']),
      axes: v.picklist([2, 3]),
      ...space,
      neighbours: neighbourCount,
    }),
  }),
  embeddingLabels: v.object({ of: upTo(embedding, MAX_EMBEDDINGS), anchor: embedding, column: v.optional(v.string()) }),
  embeddingSearch: v.object({ of: embedding, search: v.string() }),
  embeddingPoint: v.object({
    of: embedding,
    point: count,
    nearest: v.optional(v.object({ ...space, count: neighbourCount })),
  }),
  embeddingSprite: embedding,
  graphs: v.object({ runs: ids }),
  graphPicture: v.object({ ...graph, scopes: v.record(v.string(), v.boolean()) }),
  graphSearch: v.object({ ...graph, text: v.string() }),
  graphDetails: v.object({ ...graph, name: v.string() }),
  ...PROFILE_ARGUMENTS,
  fileRows: v.null(),
  reload: v.object({ logdirKey: v.string() }),
  forgetGone: v.null(),
  artifact: v.object({ id: v.string() }),
  table: v.object({
    format: v.picklist(['csv', 'parquet']),
    shape: v.picklist(['long', 'wide']),
    runs: v.optional(ids),
    tags: v.optional(ids),
    formulas: v.optional(upTo(v.string(), MAX_COLUMNS)),
    latestOnly: v.boolean(),
  }),
  snapshot: v.object({
    runs: ids,
    places: v.pipe(
      v.array(count),
      v.check((places) => new Set(places).size === places.length, 'A place is repeated'),
    ),
    view: v.string(),
  }),
};

export const isRequestName = (name: string): name is QueryName | DownloadName => Object.hasOwn(ARGUMENTS, name);

export function parseRequest<Name extends QueryName | DownloadName>(name: Name, json: unknown): EngineRequest<Name> {
  const schema = v.object({ epoch: v.optional(v.string()), scope, args: ARGUMENTS[name] });
  return checked(schema, json) as EngineRequest<Name>;
}

export function parseMediaHandle(query: URLSearchParams): MediaHandle {
  const whole = v.pipe(v.string(), v.digits(), v.transform(Number));
  const schema = v.object({
    file: v.string(),
    kind: v.picklist(['image', 'audio']),
    tag: v.string(),
    byteOffset: whole,
    index: whole,
  });
  return checked(schema, Object.fromEntries(query));
}

function checked<Output>(schema: v.GenericSchema<unknown, Output>, input: unknown): Output {
  const { success, output, issues } = v.safeParse(schema, input, { abortEarly: true });
  if (success) return output;
  return refuse('bad-request', `${v.getDotPath(issues[0]) ?? 'The request'}: ${issues[0].message.slice(0, 200)}.`);
}
