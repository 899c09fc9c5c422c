import { expect, it } from 'vitest';
import { isRequestName, parseMediaHandle, parseRequest } from './request-schemas';
import { refusalOf } from './requests';

const SCOPE = { logdirs: [{ key: 'job', place: 0 }], filter: { runs: 'gpu' }, ranksFromTags: false };
const RUNS = ['0:gpu_0', '0:gpu_1'];
const FRAME = { step: -1, nth: 2 };
const DATA = {
  series: [{ tag: 'loss', margin: { lower: 'low', upper: 'high' } }, { formula: 'a / b' }],
  runs: RUNS,
  groups: [{ id: '0:gpu_*', runs: RUNS }],
  x: 'tag:tokens',
  smoothing: { kind: 'median', weight: 0.999 },
  comparison: { mode: 'difference', operation: 'over', reference: '0:gpu_0' },
};
const WINDOW = {
  xRange: [0, 10],
  widthPx: 640.5,
  isLogX: false,
  isLogY: true,
  ignoresOutliers: true,
  rightSeries: [1],
  heatmap: { rows: 40, showsValues: false, sort: 'host' },
};

/** With every optional field, since one that a schema lacks would be dropped without a word, and only over HTTP. */
const EMBEDDING = { tag: 'e', run: RUNS[0], frame: FRAME };
const ARGS = {
  changes: {
    cursor: { revision: -1, stamps: { runs: 1, findings: 2 }, wantedMs: 0.5, isLoading: true },
    grouping: { by: 'pattern', pattern: '(a)' },
    isLive: true,
    isPageHidden: false,
    looksAt: 'all',
    skipsData: true,
    witnesses: [{ logdirKey: 'job', path: 'a', firstWallTime: 1, point: { tag: 'loss', index: 0, value: '0 1 NaN' } }],
  },
  ping: null,
  chart: { data: DATA, window: WINDOW },
  probe: {
    data: 'key',
    at: {
      x: 1,
      reach: [0, 2],
      pointer: { fraction: 0.5, scales: [{ range: [1, 2], isLog: true }] },
      stride: -10,
      lines: { run: RUNS[0], series: 1 },
    },
  },
  lineStatistics: { data: DATA, range: [0, 1] },
  runSummaries: { runs: RUNS, columns: [{ tag: 'loss', statistic: 'median' }], steps: [0, 1] },
  histograms: { tag: 'h', runs: RUNS, axisRuns: RUNS, view: 'bands', frame: FRAME },
  frames: { kind: 'histogram', tag: 'h', runs: RUNS, around: [{ step: 1, nth: Number.MAX_SAFE_INTEGER }] },
  items: { kind: 'pr_curve', tag: 'pr', runs: RUNS, frames: [FRAME] },
  texts: {
    tag: 't',
    runs: RUNS,
    frame: FRAME,
    isRaw: true,
    listsSteps: true,
    search: 'a',
    against: { run: RUNS[1], frame: FRAME },
  },
  meshOutlines: { tag: 'm', runs: RUNS, frame: FRAME },
  mesh: { tag: 'm', run: RUNS[0], frame: FRAME, sample: 1 },
  embeddingOutlines: { tag: 'e', runs: RUNS, frame: FRAME },
  embeddingLayout: {
    of: EMBEDDING,
    anchor: EMBEDDING,
    projection: { method: 'umap', axes: 3, metric: 'cosine', isSphereized: true, neighbours: 15 },
  },
  embeddingLabels: { of: [EMBEDDING], anchor: EMBEDDING, column: 'label' },
  embeddingSearch: { of: EMBEDDING, search: 'a' },
  embeddingPoint: { of: EMBEDDING, point: 3, nearest: { metric: 'euclidean', isSphereized: false, count: 5 } },
  embeddingSprite: EMBEDDING,
  graphs: { runs: RUNS },
  graphPicture: { run: RUNS[0], id: 'keras-1', showsAll: false, scopes: { 'model/': true } },
  graphSearch: { run: RUNS[0], id: 'keras-1', showsAll: false, text: 'dense' },
  graphDetails: { run: RUNS[0], id: 'keras-1', showsAll: true, name: 'model/dense' },
  fileRows: null,
  reload: { logdirKey: 'job' },
  forgetGone: null,
  table: { format: 'parquet', shape: 'wide', runs: RUNS, tags: ['loss'], latestOnly: true },
  snapshot: { runs: RUNS, places: [1, 0], view: '#view=2.abc' },
};

function refusalBy(parse) {
  try {
    parse();
  } catch (error) {
    return refusalOf(error);
  }
}

it.each(Object.entries(ARGS))('passes a whole request for %s as it is', (name, args) => {
  const request = { epoch: 'e', scope: SCOPE, args };
  expect(parseRequest(name, structuredClone(request))).toEqual(request);
});

it.each([
  ['chart', { window: { ...WINDOW, widthPx: 1e9 } }, 'args.window.widthPx'],
  ['chart', { window: { ...WINDOW, xRange: [0, null] } }, 'args.window.xRange.1'],
  ['chart', { window: { ...WINDOW, heatmap: { ...WINDOW.heatmap, rows: 0 } } }, 'args.window.heatmap.rows'],
  ['chart', { data: { ...DATA, x: 'sideways' } }, 'args.data'],
  ['chart', { data: { ...DATA, smoothing: { kind: 'median', weight: 1 } } }, 'args.data'],
  ['chart', { data: { ...DATA, series: Array(101).fill({ tag: 'loss' }) } }, 'args.data'],
  ['probe', { at: { x: 0, reach: [0, 0], stride: 1e9 } }, 'args.at.stride'],
  ['items', { kind: 'histogram' }, 'args.kind'],
  ['items', { frames: Array(201).fill(FRAME) }, 'args.frames'],
  ['items', { frames: [{ step: 0, nth: 0.5 }] }, 'args.frames.0.nth'],
  ['table', { runs: [RUNS[0], RUNS[0]] }, 'args.runs'],
  ['snapshot', { places: [0, 0] }, 'args.places'],
])('refuses a %s that is out of bounds, and names the field (%#)', (name, change, field) => {
  expect(refusalBy(() => parseRequest(name, { scope: SCOPE, args: { ...ARGS[name], ...change } }))).toEqual({
    kind: 'bad-request',
    message: expect.stringMatching(`^${field}`),
  });
});

it.each([
  [null],
  ['text'],
  [{ args: null }],
  [{ args: null, scope: { ...SCOPE, logdirs: [...SCOPE.logdirs, { key: 'job', place: 1 }] } }],
  [{ args: null, scope: { ...SCOPE, logdirs: [...SCOPE.logdirs, { key: 'other', place: 0 }] } }],
  [{ args: null, scope: { ...SCOPE, logdirs: [{ key: 'job', place: -1 }] } }],
])('refuses %j', (json) => {
  expect(refusalBy(() => parseRequest('ping', json))).toMatchObject({ kind: 'bad-request' });
});

it('does not repeat a long value in its refusal', () => {
  const { message } = refusalBy(() => parseRequest('ping', { scope: SCOPE, args: 'x'.repeat(1e6) }));
  expect(message.length).toBeLessThan(300);
});

it('knows only its own names', () => {
  expect(['chart', 'table', 'media', 'constructor', '__proto__', ''].filter(isRequestName)).toEqual(['chart', 'table']);
});

it('reads the handle of an image from a query', () => {
  const query = 'file=e.1&kind=image&tag=a%26b+c&byteOffset=40&index=0';
  const parse = (text) => parseMediaHandle(new URLSearchParams(text));
  expect(parse(query)).toEqual({ file: 'e.1', kind: 'image', tag: 'a&b c', byteOffset: 40, index: 0 });
  for (const bad of ['', `${query}&index=-1`, `${query}&byteOffset=1e3`, `${query}&kind=text`])
    expect(refusalBy(() => parse(bad))).toMatchObject({ kind: 'bad-request' });
});
