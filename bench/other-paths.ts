import path from 'node:path';
import { build } from 'vite';
import { rankboard } from '../e2e/support/cli';
import { corpusCases } from '../e2e/support/corpus';
import { serve } from '../e2e/support/serve';
import { Engine } from '../src/engine/engine';
import { inThreadParser, ParserPool } from '../src/engine/ingest/parser-pool';
import { diskSource } from '../src/sources/local/disk';
import { openNodeBytes } from '../src/sources/local/open-node-bytes';
import { checkContents, inBrowser, whenMarked } from './browser';
import { printTable, spread } from './figures';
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
  const start = performance.now();
  const { stdout } = await rankboard(['inspect', dir, '--json']);
  const ms = performance.now() - start;
  const points = JSON.parse(stdout).series.reduce((sum, row) => sum + (row.kind === 'scalar' ? row.points : 0), 0);
  if (points !== runs * tags * steps) throw new Error(`inspect counted ${points} points in ${dir}`);
  return ms;
}

async function httpMs(workload: Workload): Promise<number> {
  const server = await serve(workload.dir);
  const url = new URL(server.url);
  return inBrowser(url.origin + url.pathname + 'index.html', async (page) => {
    await page.goto(server.url);
    const [loaded, opened] = [await whenMarked(page, 'loaded'), await whenMarked(page, 'open')];
    await checkContents(page, loaded.detail.scalarPoints, workload);
    return loaded.startTime - opened.startTime;
  }).finally(server.stop);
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
    ['Workload', 'Floor', 'rankboard inspect', 'Over loopback HTTP', 'Bytes held per point'],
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
