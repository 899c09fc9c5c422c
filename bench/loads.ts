import { drop } from '../e2e/support/browser';
import { browserMb, inBrowser, longestTaskSince, whenMarked } from './browser';
import { checkContents, checkFirstChart } from './checks';
import { printTable, ratio, spread } from './figures';
import { interact } from './interactions';
import { hasPeer, loadInPeer } from './peer';
import { warmCache, type Workload } from './workloads';

/** As shares of the peer's time in the named mode. */
const LOAD_TARGETS = {
  long: ['default', 0.6],
  tensor: ['default', 0.6],
  'many-ranks': ['default', 0.7],
  'many-tags': ['default', 0.4],
  media: ['lossless', 0.8],
  'many-runs': ['default', 4],
};
const MEMORY_TARGETS = { long: 0.25, media: 0.2 };

function loadInPage(url: string, workload: Workload, interacts: boolean) {
  return inBrowser(url, async (page, browser) => {
    const before = await browserMb(browser);
    await drop(page, workload.dir);
    const loaded = await whenMarked(page, 'loaded');
    const mb = (await browserMb(browser)) - before;
    const [opened, first, findings] = [
      await whenMarked(page, 'open'),
      await whenMarked(page, 'first-chart'),
      await whenMarked(page, 'findings'),
    ];
    const loadTaskMs = await longestTaskSince(page, opened.startTime);
    await checkFirstChart(page, workload);
    const interactions = interacts ? await interact(page) : {};
    await checkContents(page, loaded.detail.scalarPoints, workload);
    const times = {
      ms: loaded.startTime - opened.startTime,
      firstMs: first.startTime - opened.startTime,
      findingsMs: findings.duration,
    };
    return { ...times, mb, loadTaskMs, ...interactions };
  });
}

/** Alternates the page and the peer, so that both meet the same machine. */
export async function benchLoads(
  url: string,
  workloads: Workload[],
  rounds: number,
  interacts: boolean,
): Promise<void> {
  const results = new Map<string, { ours; default; lossless }[]>();
  for (const workload of workloads) {
    const own = [];
    for (let round = 1; round <= rounds; round++) {
      console.error(`${workload.name}: round ${round} of ${rounds}`);
      warmCache(workload);
      // Using the page takes long, so only the two workloads that are compared do it in every round.
      const ours = await loadInPage(url, workload, interacts && (round === 1 || workload.name.startsWith('long')));
      own.push({
        ours,
        ...(hasPeer && {
          default: await loadInPeer(workload.dir, 'default'),
          lossless: await loadInPeer(workload.dir, 'lossless'),
        }),
      });
    }
    results.set(workload.name, own);
  }
  const of = (name: string, field: string, who = 'ours'): number[] =>
    results.get(name)?.flatMap((round) => round[who]?.[field] ?? []) ?? [];
  const table = (title, heads, rowOf) =>
    printTable(
      title,
      ['Workload', ...heads],
      workloads.map((each) => [each.name, ...rowOf(each.name, each)]),
    );
  const task = (times: number[]) =>
    times.length === 0
      ? ''
      : Math.max(...times) === 0
        ? 'under 50 ms'
        : spread(times, 'ms').replace(/\b0( ms)?\b(?!\.)/g, '<50$1');

  table(
    'Load',
    ['Size', 'Rankboard', 'Peer, default', 'Peer, lossless', 'To default', 'To lossless'],
    (name, { bytes }) => {
      const against = (mode) =>
        ratio(
          of(name, 'ms'),
          of(name, 'ms', mode),
          LOAD_TARGETS[name]?.[0] === mode ? LOAD_TARGETS[name][1] : undefined,
        );
      return [
        `${Math.round(bytes / 1e6)} MB`,
        ...['ours', 'default', 'lossless'].map((who) => spread(of(name, 'ms', who), 'ms')),
        against('default'),
        against('lossless'),
      ];
    },
  );
  table('First chart and findings', ['First chart', 'To the default load', 'Findings', 'To our load'], (name) => [
    spread(of(name, 'firstMs'), 'ms'),
    ratio(of(name, 'firstMs'), of(name, 'ms', 'default'), name === 'long' ? 0.25 : undefined),
    spread(of(name, 'findingsMs'), 'ms'),
    ratio(of(name, 'findingsMs'), of(name, 'ms'), name === 'many-ranks' ? 1 : undefined),
  ]);
  table('Memory', ['Browser’s growth', 'Peer, lossless', 'Ratio'], (name) => [
    spread(of(name, 'mb'), 'MB'),
    spread(of(name, 'mb', 'lossless'), 'MB'),
    ratio(of(name, 'mb'), of(name, 'mb', 'lossless'), MEMORY_TARGETS[name]),
  ]);
  table(
    'Redraws, and the longest task on the page’s thread',
    ['Zoom', 'Hover', 'Smoothing', 'Task while loading', 'Task while used'],
    (name) => [
      ...['zoomMs', 'hoverMs', 'smoothMs'].map((field) => spread(of(name, field), 'ms')),
      task(of(name, 'loadTaskMs')),
      task(of(name, 'longestTaskMs')),
    ],
  );
  if (results.has('long') && results.has('long-tenth')) {
    const scaling = (field, target) => ratio(of('long', field), of('long-tenth', field), target);
    printTable(
      'long against long-tenth',
      ['Load', 'Memory', 'Zoom'],
      [[scaling('ms', 10), scaling('mb', 10), scaling('zoomMs', 1.5)]],
    );
  }
}
