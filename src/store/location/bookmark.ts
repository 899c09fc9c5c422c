import * as v from 'valibot';
import { byName } from '../view/run-references';
import { DEFAULT_VIEW, type View } from '../view/view';

// TensorBoard's addresses: `?tagFilter=loss&smoothing=0.9#timeseries`, and for its older dashboards
// `#scalars&tagFilter=loss&regexInput=run&_smoothingWeight=0.9`.

const DASHBOARDS = new Map<string, Partial<View>>(
  Object.entries({
    timeseries: {},
    scalars: { kind: 'scalar' },
    custom_scalars: { kind: 'scalar' },
    images: { kind: 'image' },
    audio: { kind: 'audio' },
    text: { kind: 'text' },
    histograms: { kind: 'histogram' },
    distributions: { kind: 'histogram', settings: { histogramView: 'bands' } },
    pr_curves: { kind: 'pr_curve' },
    hparams: { tab: 'runs' },
    graphs: { kind: 'graph' },
    mesh: { kind: 'mesh' },
    projector: { kind: 'embedding' },
    profile: { tab: 'profile' },
    pytorch_profiler: { tab: 'profile' },
  } satisfies Record<string, Partial<View>>),
);

const PARAMETERS = [
  ...['tagFilter', 'runFilter', 'smoothing', 'pinnedCards', 'runColorGroup'],
  ...['regexInput', '_smoothingWeight', 'runSelectionState'],
];

const pinnedCards = v.array(v.object({ plugin: v.picklist(['scalars', 'images', 'histograms']), tag: v.string() }));
const tickedRuns = v.record(v.string(), v.boolean());

/** The view that a bookmark of TensorBoard asks for. Undefined if the address is none. */
export function viewOfBookmark(search: string, hash: string): View | undefined {
  // A plus sign in a fragment is no space.
  const fragment = new URLSearchParams(hash.replace(/^#/, '').replaceAll('+', '%2B'));
  const [first = ''] = fragment.keys();
  const query = new URLSearchParams(search);
  const isBookmark = first
    ? DASHBOARDS.has(first) || PARAMETERS.includes(first)
    : PARAMETERS.some((name) => query.has(name));
  if (!isBookmark) return undefined;

  // An address keeps the settings of both kinds of dashboard, and those of the one that it shows count first.
  const [own, other] = first === 'timeseries' ? [query, fragment] : [fragment, query];
  const valueOf = (...names: string[]): string =>
    [own, other].flatMap((parameters) => names.map((name) => parameters.get(name))).find(Boolean) ?? '';
  const view = { ...DEFAULT_VIEW, ...DASHBOARDS.get(first) };
  view.tagFilter = valueOf('tagFilter');
  view.runFilter = valueOf('runFilter', 'regexInput');
  const smoothing = Number(valueOf('smoothing', '_smoothingWeight'));
  if (smoothing > 0) view.settings = { ...view.settings, smoothing: Math.min(smoothing, 0.999) };
  const [, pattern] = /^regex:(.+)/s.exec(valueOf('runColorGroup')) ?? [];
  if (pattern) view.grouping = { by: 'pattern', pattern };
  const cards = parsed(pinnedCards, () => valueOf('pinnedCards')) ?? [];
  view.pins = [...new Set(cards.map(({ plugin, tag }) => `${plugin.slice(0, -1)}:${tag}`))];
  const ticks = Object.entries(parsed(tickedRuns, () => atob(valueOf('runSelectionState'))) ?? {});
  view.selection = { mode: 'except', runs: ticks.flatMap(([run, isTicked]) => (isTicked ? [] : byName(run))) };
  return view;
}

/** As in TensorBoard, a part that cannot be read is passed over. */
function parsed<Value>(schema: v.GenericSchema<Value>, json: () => string): Value | undefined {
  try {
    return v.parse(schema, JSON.parse(json()));
  } catch {
    return undefined;
  }
}
