import { readFileSync } from 'node:fs';
import { addScalarsOrigin } from '../../src/model/folding';
import { groupBy } from '../../src/model/multimap';
import { open } from '../support/browser';
import { rankboard } from '../support/cli';
import { corpusCases } from '../support/corpus';
import { expect, ONCE, test } from './story';

interface Series {
  dir: string;
  tag: string;
  kind: string;
}

interface Seen {
  title: string;
  kind: string;
  runs: number;
  /** What it says in place of data. */
  messages: string[];
}

/** Runs in the page. Opens every section, scrolls through the grid and turns each panel's pages, until all is drawn. */
async function walk(): Promise<Seen[]> {
  const pause = () => new Promise((resolve) => setTimeout(resolve, 30));
  const hasInk = (canvas: HTMLCanvasElement) =>
    canvas.width > 0 &&
    new Uint32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer).some(Boolean);
  const kindDrawnIn = (box: Element): string | undefined => {
    const [plot, images] = [box.querySelector('.plot'), [...box.querySelectorAll('img')]];
    if (plot && hasInk(plot.querySelector('canvas')))
      return /^Precision/.test(plot.ariaLabel)
        ? 'pr_curve'
        : /^[\d,]+ histogram/.test(plot.ariaLabel)
          ? 'histogram'
          : 'scalar';
    if (plot?.querySelector('.lone-value')) return 'scalar';
    if ([...box.querySelectorAll<HTMLCanvasElement>('.space canvas')].some(hasInk)) return 'mesh';
    if (box.querySelector('.graph [data-box]')) return 'graph';
    if (images.length > 0 && images.every((image) => image.naturalWidth > 0)) return 'image';
    if (box.querySelector('audio')?.duration > 0 && box.querySelector('.waveform path[d^=M]')) return 'audio';
    if (box.querySelector('.text-document')?.textContent.trim()) return 'text';
  };
  /** Chooses each graph in turn, and counts those that are drawn. */
  const lookAtGraphs = async (panel: Element): Promise<Seen> => {
    const seen: Seen = { title: panel.ariaLabel, kind: 'graph', runs: 0, messages: [] };
    for (const giveUp = Date.now() + 20_000; Date.now() < giveUp; await pause()) {
      if (!kindDrawnIn(panel) || panel.querySelector('[aria-busy=true]')) continue;
      const choice = panel.querySelector('select');
      seen.messages.push(...[panel.querySelector('.warning').textContent].filter(Boolean));
      if (++seen.runs >= (choice?.length ?? 1)) return seen;
      choice.selectedIndex++;
      choice.dispatchEvent(new Event('change', { bubbles: true }));
    }
    return { ...seen, messages: ['Nothing was drawn.'] };
  };
  const look = async (panel: Element): Promise<Seen> => {
    if (panel.ariaLabel === 'Graph') return lookAtGraphs(panel);
    const seen: Seen = { title: panel.ariaLabel, kind: '', runs: 0, messages: [] };
    const names = new Set<string>();
    for (const giveUp = Date.now() + 20_000; ; await pause()) {
      const tiles = [...panel.querySelectorAll('.tile')];
      const boxes = tiles.length > 0 ? tiles : [panel];
      const shown = boxes.map((box) => ({
        kind: kindDrawnIn(box),
        message: box.querySelector('.message')?.textContent,
      }));
      if (Date.now() > giveUp) return { ...seen, messages: ['Nothing was drawn.'] };
      const isPending = shown.some(({ kind, message }) => (!kind && !message) || message === 'Reading…');
      if (isPending || names.has(tiles[0]?.ariaLabel)) continue;
      seen.kind = shown.find(({ kind }) => kind)?.kind ?? seen.kind;
      seen.messages.push(...shown.flatMap(({ message }) => message ?? []));
      for (const tile of tiles) names.add(tile.ariaLabel);
      seen.runs = names.size || Number(/ for (\d+) runs?\b/.exec(panel.querySelector('.plot')?.ariaLabel)?.[1]);
      const pages = panel.querySelector('.pager:not(.samples) output')?.textContent;
      if (!pages || names.size >= Number(pages.split(' of ')[1])) return seen;
      panel.querySelector<HTMLElement>('[aria-label="Next runs"]').click();
    }
  };
  const grid = document.querySelector('.grid-scroll');
  const visited = new WeakSet<Element>();
  const all: Seen[] = [];
  for (let top = -1; grid.scrollTop > top; grid.scrollBy(0, grid.clientHeight)) {
    top = grid.scrollTop;
    for (let quietFrames = 0; quietFrames < 3; quietFrames++) {
      await new Promise(requestAnimationFrame);
      grid.querySelector<HTMLElement>('.section-heading [aria-expanded=false]')?.click();
      for (const panel of [...grid.querySelectorAll('.panel')].filter((each) => !visited.has(each))) {
        visited.add(panel);
        all.push(await look(panel));
        quietFrames = 0;
      }
    }
  }
  return all;
}

/** What a panel may say in place of a picture, where the log holds nothing to draw. */
const NOTHING_TO_DRAW: Record<string, string> = {
  histogram: 'This histogram holds no finite values.',
  image: 'An empty batch.',
};

function missedAmong(panels: Seen[], series: Series[]) {
  return [...groupBy(series, ({ kind, tag }) => `${kind} ${tag}`).values()].flatMap((rows) => {
    const { kind, tag } = rows[0];
    const runs = new Set(rows.map(({ dir }) => addScalarsOrigin(dir, tag)?.parent ?? dir)).size;
    const own = panels.filter(({ title }) => title === tag);
    const isDrawn = (panel: Seen) =>
      panel.runs >= runs &&
      (panel.kind === kind || panel.messages.length > 0) &&
      panel.messages.every((message) => message === NOTHING_TO_DRAW[kind]);
    return own.some(isDrawn) ? [] : [{ kind, tag, runs, own }];
  });
}

/** The expected files have no graphs and meshes. Each graph that differs stands for a run of the one card. */
async function graphsAndMeshesIn(dir: string): Promise<Series[]> {
  const { graphs, meshes } = JSON.parse((await rankboard(['inspect', dir, '--json'])).stdout);
  return [
    ...graphs.map(({ nodes, edges }) => ({ dir: `${nodes} ${edges}`, tag: 'Graph', kind: 'graph' })),
    ...meshes.map(({ dir, name }) => ({ dir, tag: name, kind: 'mesh' })),
  ];
}

test.use({ viewport: { width: 1400, height: 1200 } });

// One page opens logdir after logdir, since starting a page takes longer than walking most of them.
for (const [folder, cases] of groupBy(corpusCases(), ({ name }) => name.split('/')[0])) {
  // These two have every kind of data. One of them is enough to try the server with.
  const hasEveryKind = ['written', 'public'].includes(folder);
  const where = folder === 'written' ? {} : ONCE;
  test(`every series of every logdir in ${folder}/ can be reached and is drawn`, where, async ({ page }) => {
    test.slow();
    for (const { name, dir, expectedPath } of cases) {
      const { series } = JSON.parse(readFileSync(expectedPath, 'utf8'));
      if (series.length === 0) continue;
      const [others] = await Promise.all([hasEveryKind ? graphsAndMeshesIn(dir) : [], open(page, dir)]);
      expect.soft(missedAmong(await page.evaluate(walk), [...series, ...others]), name).toEqual([]);
      await page.locator('header [aria-label^="Close"]').click();
      await expect(page.locator('.grid-scroll')).toHaveCount(0);
    }
  });
}
