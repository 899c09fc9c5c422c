import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { Command, Option } from 'commander';
import { HOW_TO_GET_CHROMIUM, LAUNCH_OPTIONS } from '../e2e/support/browser';
import { serve } from '../e2e/support/serve';
import { inBrowser } from './browser';
import { benchExport } from './export';
import { benchLeaks } from './leaks';
import { benchLoads } from './loads';
import { benchOtherPaths } from './other-paths';
import { hasPeer } from './peer';
import { SHAPES, workload } from './workloads';

const PARTS = ['load', 'use', 'paths', 'export', 'leaks'];
const DIST = path.resolve(import.meta.dirname, '../dist');

const command = new Command('npm run bench --')
  .option('--rounds <count>', 'rounds per figure', Number, 5)
  .addOption(new Option('--only <workloads...>').choices(Object.keys(SHAPES)).default(Object.keys(SHAPES)))
  .addOption(new Option('--parts <parts...>').choices(PARTS).default(PARTS))
  .parse();
const { rounds, only, parts } = command.opts();
if (!LAUNCH_OPTIONS.executablePath) command.error(`The benchmark needs Chromium. ${HOW_TO_GET_CHROMIUM}`);

function printScriptSizes(): void {
  const html = readFileSync(path.join(DIST, 'index.html'), 'utf8');
  const scripts = readdirSync(path.join(DIST, 'assets')).filter((name) => name.endsWith('.js'));
  const kilobytes = (names) =>
    Math.round(
      names.reduce((sum, name) => sum + gzipSync(readFileSync(path.join(DIST, 'assets', name))).length, 0) / 1000,
    );
  const [first, threads] = [
    scripts.filter((name) => html.includes(name)),
    scripts.filter((name) => name.includes('.worker')),
  ];
  console.log(
    `JavaScript, gzipped: ${kilobytes(first)} kB for the start page (target 250), ${kilobytes(threads)} kB for its workers, ${kilobytes(scripts)} kB in all.`,
  );
}

const server = await serve();
try {
  const workloads = only.map(workload);
  const version = await inBrowser('about:blank', async (_, browser) => browser.version());
  console.log(
    `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Chromium ${version}, Node ${process.versions.node}.`,
  );
  console.log(`Medians of ${rounds} rounds, with the least and the greatest in brackets.`);
  if (!hasPeer)
    console.log(
      'TensorBoard’s loader is not installed, so these are Rankboard’s figures alone. See docs/performance.md.',
    );
  printScriptSizes();
  if (parts.includes('load') || parts.includes('use'))
    await benchLoads(server.url, workloads, rounds, parts.includes('use'));
  if (parts.includes('paths')) await benchOtherPaths(workloads, rounds);
  if (parts.includes('export')) await benchExport(rounds);
  if (parts.includes('leaks')) await benchLeaks(server.url);
} finally {
  server.stop();
}
