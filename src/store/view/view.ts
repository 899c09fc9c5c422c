import * as v from 'valibot';
import { TAG_KINDS } from '../../format/decode/summary';
import { groupingSchema } from '../../protocol/changes';
import { xAxisSchema } from '../../protocol/charts';
import { neighbourCount } from '../../protocol/embeddings';
import { profileSide } from '../../protocol/profiles';

const finite = v.pipe(v.number(), v.finite());
const names = v.array(v.string());
const range = v.pipe(
  v.tuple([finite, finite]),
  v.check(([min, max]) => min < max),
  v.readonly(),
);
const flag = v.optional(v.boolean(), false);
const text = v.optional(v.string(), '');
const nameList = v.optional(names, []);

export const RANK_MODES = ['overlay', 'side-by-side', 'band', 'difference', 'heatmap'] as const;
export type RankMode = (typeof RANK_MODES)[number];

/** Settings that the page gives to every chart, and that one chart may override. */
const chartSettings = v.partial(
  v.object({
    mode: v.picklist(RANK_MODES),
    x: xAxisSchema,
    isLogX: v.boolean(),
    isLogY: v.boolean(),
    /** Without `isLogY`, y is still logarithmic where a peak would flatten the rest. */
    choosesLogY: v.boolean(),
    smoothing: v.pipe(v.number(), v.minValue(0), v.maxValue(0.999)),
    smoothingKind: v.picklist(['exponential', 'average', 'median']),
    ignoresOutliers: v.boolean(),
    onlyLastAttempt: v.boolean(),
    hue: v.picklist(['auto', 'tag', 'run']),
    bandCenter: v.picklist(['median', 'mean']),
    bandSpread: v.picklist(['min-max', 'p5-p95', 'p25-p75', 'std']),
    difference: v.picklist(['minus', 'over']),
    /** The run or the group that differences are taken from; empty for the median. */
    reference: v.string(),
    heatShows: v.picklist(['deviation', 'values']),
    heatSort: v.picklist(['rank', 'host', 'deviation']),
    histogramView: v.picklist(['ridgeline', 'bands', 'bars']),
  }),
);

/** A zoom holds only for the axis that it was made on. */
const zoom = v.object({ axis: xAxisSchema, range });

const frame = v.object({ step: finite, nth: v.pipe(v.number(), v.integer(), v.minValue(0)) });

/** A camera that has a sphere in view. Its angles are in radians: around the y axis, and above the horizon. */
const orbit = v.object({
  center: v.tuple([finite, finite, finite]),
  radius: v.pipe(finite, v.gtValue(0)),
  yaw: finite,
  pitch: finite,
});

/** The least and the greatest scale at which a graph is drawn. */
export const GRAPH_SCALES = [0.01, 3] as const;

const panelSettings = v.partial(
  v.object({
    ...chartSettings.entries,
    title: v.string(),
    /** What the user typed for its figure. */
    figure: v.partial(v.object({ title: v.string(), xTitle: v.string(), yTitle: v.string(), rightTitle: v.string() })),
    yMin: finite,
    yMax: finite,
    /** The tags and formulas on the second y axis. */
    rightSeries: names,
    /** Absent, the second y axis follows `isLogY`. */
    isLogRight: v.boolean(),
    isUnlinked: v.boolean(),
    zoom,
    /** Where its slider is, if the user moved it. */
    frame,
    showsGrid: v.boolean(),
    isRaw: v.boolean(),
    listsSteps: v.boolean(),
    search: v.string(),
    /** What a text is compared with. */
    against: v.partial(v.object({ run: v.string(), frame })),
    /** Its camera in 3D, if the user moved it. */
    orbit,
    /** Which mesh of a batch it shows. */
    sample: v.pipe(v.number(), v.integer(), v.minValue(0)),
    meshLook: v.picklist(['surface', 'wireframe', 'points']),
    /** An embedding is drawn by PCA in 2D, and measured by cosine, unless these say otherwise. */
    isUmap: v.boolean(),
    is3d: v.boolean(),
    isEuclidean: v.boolean(),
    isSphereized: v.boolean(),
    hidesSprites: v.boolean(),
    neighbours: neighbourCount,
    /** Absent for the likeliest, and empty for none. */
    colorColumn: v.string(),
    onlyClass: v.string(),
    /** The one whose neighbours are listed. */
    point: v.pipe(v.number(), v.integer(), v.minValue(0)),
    /** Which of the runs' graphs it shows. */
    graph: v.string(),
    /** Whether a graph's scope is open, by its id. */
    scopes: v.record(v.string(), v.boolean()),
    /** The node or scope whose details are shown. */
    node: v.string(),
    showsAllNodes: v.boolean(),
    scale: v.pipe(finite, v.minValue(GRAPH_SCALES[0]), v.maxValue(GRAPH_SCALES[1])),
  }),
);

const customChart = v.object({
  id: v.string(),
  tags: nameList,
  pattern: text,
  formulas: nameList,
  /** Drawn whatever is ticked. */
  runs: v.optional(names),
});

/** Markdown. With a step, it is marked on every chart. */
const note = v.object({ id: v.string(), text, step: v.optional(finite) });

const sort = v.object({ column: v.string(), isDescending: v.boolean() });

const cell = v.union([finite, v.string(), v.boolean()]);

/** Columns go by id. An id has a prefix, as a panel's has. */
const runsTab = v.partial(
  v.object({
    sort,
    filter: v.string(),
    /** Absent until the user changes them. */
    scalars: v.array(v.object({ tag: v.string(), statistic: v.picklist(['last', 'min', 'max']) })),
    /** The columns that the user ticked or unticked. */
    shown: v.record(v.string(), v.boolean()),
    onlyDiffering: v.boolean(),
    best: v.object({ column: v.string(), count: v.pipe(finite, v.minValue(1)), isGreatest: v.boolean() }),
    /** The least and the greatest value to keep. */
    brushes: v.record(v.string(), v.tuple([cell, cell])),
    isLog: v.record(v.string(), v.boolean()),
    hidesPlots: v.boolean(),
    /** Absent, it shows where there are variants with several seeds. */
    showsComparison: v.boolean(),
    x: v.string(),
    y: v.string(),
  }),
);

const comparison = v.partial(
  v.object({
    metric: v.string(),
    at: v.picklist(['last', 'min', 'max', 'common']),
    /** A run of the baseline, since a variant's name can change as others appear. */
    baseline: v.string(),
    countsUnfinished: v.boolean(),
  }),
);

/** A comparison on the dashboard keeps the runs and the groups that it was made with. */
const table = v.object({ ...comparison.entries, id: v.string(), runFilter: text, grouping: groupingSchema });

const profile = v.partial(
  v.object({
    ...profileSide.entries,
    step: finite,
    rankSort: sort,
    /** The timeline's zoom, in microseconds from the start of the step. */
    range,
    /** The ranks whose lanes show every row. */
    openRanks: v.array(finite),
    table: v.picklist(['operators', 'kernels']),
    /** What the table's other side differs in. */
    against: v.partial(profileSide),
    search: v.string(),
    tableSort: sort,
  }),
);

/** Everything that a link carries. Runs go by id. Every field has a default, and a link holds only those that differ from it. */
export const viewSchema = v.object({
  tab: v.optional(v.picklist(['charts', 'ranks', 'runs', 'profile', 'files']), 'charts'),
  tagFilter: text,
  kind: v.optional(v.picklist(['all', ...TAG_KINDS]), 'all'),
  runFilter: text,
  /** Under `except`, runs that appear later are shown; under `only`, they are not. */
  selection: v.optional(v.object({ mode: v.picklist(['except', 'only']), runs: names }), { mode: 'except', runs: [] }),
  /** Drawn over a band, and brought forward in other modes. */
  spotlight: nameList,
  grouping: v.optional(groupingSchema, { by: 'auto' }),
  ranksFromTags: flag,
  /** Whether a run that was resumed into new folders is one. */
  joinsResumed: v.optional(v.boolean(), true),
  /** The hyperparameter that colours the runs; empty for none. */
  colorBy: text,
  runStyles: v.optional(
    v.array(
      v.object({ run: v.string(), label: v.optional(v.string()), color: v.optional(v.pipe(v.string(), v.hexColor())) }),
    ),
    [],
  ),
  settings: v.optional(chartSettings, {}),
  /** By panel id. An id has a prefix, so it is never a key such as `__proto__`. */
  panels: v.optional(v.record(v.string(), panelSettings), {}),
  zoom: v.optional(zoom),
  pinnedStep: v.optional(finite),
  /** The dashboard: panel ids, in order. */
  pins: nameList,
  customCharts: v.optional(v.array(customChart), []),
  notes: v.optional(v.array(note), []),
  tables: v.optional(v.array(table), []),
  /** Shows the dashboard alone, without controls. */
  isReading: flag,
  /** Shows only charts, with no page around them: those of these tags, or with none named, all that pass `tagFilter`. */
  chartsAlone: v.optional(names),
  /** Sections that the user opened or closed, by id. */
  openSections: v.optional(v.record(v.string(), v.boolean()), {}),
  /** Whether key metrics come first, and constants and counters last. */
  leadsWithKeyMetrics: v.optional(v.boolean(), true),
  /** 0 fits the width. */
  columns: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(8)), 0),
  fullScreen: v.optional(v.string()),
  /** What "Show me" lays over the user's settings, for as long as the tag filter is its own. */
  evidence: v.optional(
    v.object({ tagFilter: v.string(), tags: nameList, mode: v.optional(v.picklist(RANK_MODES)), suspended: names }),
  ),
  showsTimeline: flag,
  dismissedFindings: nameList,
  /** Set in a snapshot of some runs, where a rank that was left out is no fault of the job. */
  isExcerpt: flag,
  ranksTab: v.optional(
    v.partial(
      v.object({ runs: names, tags: names, sort, statistic: v.picklist(['median', 'mean', 'last', 'min', 'max']) }),
    ),
    {},
  ),
  runsTab: v.optional(runsTab, {}),
  comparison: v.optional(comparison, {}),
  profile: v.optional(profile, {}),
  /** Whether to follow running jobs; absent leaves it to each logdir's age. */
  isLive: v.optional(v.boolean()),
  /** By place, the names of the logdirs that the view was made on, where there were several. */
  logdirNames: nameList,
  /** The directories that the user chose of a large hosted logdir, by its place. */
  chosenDirs: v.optional(v.array(v.object({ logdir: v.number(), dirs: v.union([v.literal('all'), names]) })), []),
});

export type View = v.InferOutput<typeof viewSchema>;
export type ChartSettings = v.InferOutput<typeof chartSettings>;
export type PanelSettings = v.InferOutput<typeof panelSettings>;
export type CustomChart = v.InferOutput<typeof customChart>;
export type ComparisonChoice = v.InferOutput<typeof comparison>;
export type Note = v.InferOutput<typeof note>;
export type PinnedTable = v.InferOutput<typeof table>;
export type Zoom = v.InferOutput<typeof zoom>;
export type MeshLook = NonNullable<PanelSettings['meshLook']>;
export type Orbit = v.InferOutput<typeof orbit>;
export type Sort = v.InferOutput<typeof sort>;

export const DEFAULT_VIEW: View = v.parse(viewSchema, {});

/** The mode has no fixed default: it depends on the number of ranks. */
export const DEFAULT_SETTINGS: Required<Omit<ChartSettings, 'mode'>> = {
  x: 'step',
  isLogX: false,
  isLogY: false,
  choosesLogY: true,
  smoothing: 0,
  smoothingKind: 'exponential',
  ignoresOutliers: false,
  onlyLastAttempt: false,
  hue: 'auto',
  bandCenter: 'median',
  bandSpread: 'min-max',
  difference: 'minus',
  reference: '',
  heatShows: 'deviation',
  heatSort: 'rank',
  histogramView: 'ridgeline',
};

/** A panel's own settings over the page's, over the defaults. */
export type Settings = Required<ChartSettings> & PanelSettings;
