import { cpSync, linkSync, mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { build } from 'vite';
import { corpusCases } from '../e2e/support/corpus';
import { Engine } from '../src/engine/engine';
import { inThreadParser, ParserPool } from '../src/engine/ingest/parser-pool';
import { diskSource } from '../src/sources/local/disk';
import { openNodeBytes } from '../src/sources/local/open-node-bytes';
import { DIST, inBrowser, whenMarked } from './browser';
import { checkContents } from './checks';
import { runCommand, withFolder } from './command';
import { printTable, spread } from './figures';
import { withStaticHost } from './static-host';
import { warmCache, type Workload } from './workloads';

async function floorCode(): Promise<string> {
  const lib = { entry: path.join(import.meta.dirname, 'floor.worker.ts'), formats: ['iife' as const], name: 'floor' };
  const built = await build({ configFile: false, logLevel: 'silent', publicDir: false, build: { lib, write: false } });
  return built[0].output[0].code;
}

/** The least that any loader in a browser could take: reading and checksums, on a worker per core. */
function floorMs(code: string, { dir, runs, tags, steps }: Workload): Promise<number> {
  return inBrowser('about:blank', async (page) => {
    await page.setContent('<input type="file" webkitdirectory>');
    await page.locator('input').setInputFiles(dir);
    const { ms, records } = await page.evaluate<{ ms: number; records: number }>(`(async () => {
      const url = URL.createObjectURL(new Blob([${JSON.stringify(code)}]));
      const workers = Array.from({ length: navigator.hardwareConcurrency }, () => new Worker(url));
      const run = (files) => Promise.all(workers.map((worker, index) => new Promise((resolve) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.postMessage(files.filter((_, at) => at % workers.length === index));
      })));
      await run([]);
      const start = performance.now();
      const counts = await run([...document.querySelector('input').files]);
      return { ms: performance.now() - start, records: counts.reduce((a, b) => a + b) };
    })()`);
    if (records < runs * tags * steps) throw new Error(`The floor read only ${records} records`);
    return ms;
  });
}

async function commandMs({ dir, runs, tags, steps }: Workload): Promise<number> {
  const { stdout, ms } = await runCommand(['inspect', dir, '--json']);
  const points = JSON.parse(stdout).series.reduce((sum, row) => sum + (row.kind === 'scalar' ? row.points : 0), 0);
  if (points !== runs * tags * steps) throw new Error(`inspect counted ${points} points in ${dir}`);
  return ms;
}

/** The page's own engine reads the event files from a static host, by a manifest and with no index. */
function httpMs(workload: Workload): Promise<number> {
  return withFolder(async (site) => {
    cpSync(DIST, site, { recursive: true });
    for (const run of workload.runNames) {
      const [from, to] = [path.join(workload.dir, run), path.join(site, 'logs', run)];
      mkdirSync(to, { recursive: true });
      for (const file of readdirSync(from)) linkSync(path.join(from, file), path.join(to, file));
    }
    await runCommand(['manifest', path.join(site, 'logs')]);
    return withStaticHost(site, (url) =>
      inBrowser(url, async (page) => {
        await page.goto(`${url}?logdir=logs/rankboard.json`);
        const [loaded, opened] = [await whenMarked(page, 'loaded'), await whenMarked(page, 'open')];
        await checkContents(page, loaded.detail.scalarPoints, workload);
        return loaded.startTime - opened.startTime;
      }),
    );
  });
}

async function heldOf(dir: string) {
  const engine = new Engine({ pool: new ParserPool([inThreadParser(openNodeBytes)]), openBytes: openNodeBytes });
  await engine.open(diskSource(dir)).loaded;
  const sum = (field) => engine.files.reduce((total, { contents }) => total + contents[field], 0);
  return { bytes: sum('heldBytes'), points: sum('scalarPoints'), fastPoints: sum('fastPoints') };
}

export async function benchOtherPaths(workloads: Workload[], rounds: number): Promise<void> {
  const code = await floorCode();
  const rows = [];
  for (const workload of workloads) {
    console.error(`${workload.name}: the floor, the command and HTTP`);
    const times = [[], [], []];
    for (let round = 0; round < rounds; round++) {
      warmCache(workload);
      [await floorMs(code, workload), await commandMs(workload), await httpMs(workload)].forEach((ms, index) =>
        times[index].push(ms),
      );
    }
    const { bytes, points } = await heldOf(workload.dir);
    rows.push([
      workload.name,
      ...times.map((each) => spread(each, 'ms')),
      workload.hasMedia ? '' : (bytes / points).toFixed(1),
    ]);
  }
  printTable(
    'Other paths',
    ['Workload', 'Floor', 'rankboard inspect', 'From a static host', 'Bytes held per point'],
    rows,
  );

  const cases = corpusCases();
  let [points, fastPoints] = [0, 0];
  for (const { dir } of cases) {
    const held = await heldOf(dir);
    [points, fastPoints] = [points + held.points, fastPoints + held.fastPoints];
  }
  console.log(
    `\nThe fast path read ${((100 * fastPoints) / points).toFixed(1)}% of the ${points.toLocaleString('en-US')} scalar points in ${cases.length} test logdirs.`,
  );
}
