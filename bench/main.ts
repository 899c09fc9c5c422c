import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { Command, Option } from 'commander';
import { HOW_TO_GET_CHROMIUM, LAUNCH_OPTIONS } from '../e2e/support/browser';
import { realLogs } from '../e2e/support/corpus';
import keepFromClouds from '../e2e/support/no-cloud';
import { benchBeyondMemory } from './beyond-memory';
import { DIST, inBrowser } from './browser';
import { withServer } from './command';
import { benchEmbeddings } from './embeddings';
import { benchExport, benchParquet } from './export';
import { benchFollowing } from './following';
import { benchGraphs } from './graphs';
import { benchLeaks, LEAK_CASES } from './leaks';
import { benchLoads } from './loads';
import { benchOtherPaths } from './other-paths';
import { hasPeer } from './peer';
import { benchPublished } from './published';
import { benchPython } from './python';
import { benchSecondLoad } from './second-load';
import { benchBytesSent, benchServedLoads } from './served';
import { benchSlowLink } from './slow-link';
import { benchSmallLogdir } from './small-logdir';
import { benchTraces } from './traces';
import { SHAPES, workload, type Workload, type WorkloadName } from './workloads';

const DROPPED: WorkloadName[] = [
  'long',
  'long-tenth',
  'tensor',
  'many-ranks',
  'many-tags',
  'media',
  'one-file',
  'many-runs',
];

/** A part's workloads, less those that `--only` leaves out. Each is generated when a part first needs it. */
const among = (names: WorkloadName[]): Workload[] => names.filter((name) => only.includes(name)).map(workload);

const loads = (interacts: boolean) => withServer([], ({ url }) => benchLoads(url, among(DROPPED), rounds, interacts));

const PARTS: Record<string, () => unknown> = {
  // `use` times the loads too.
  load: () => parts.includes('use') || loads(false),
  use: () => loads(true),
  serve: () => benchServedLoads(among(['long', '4096-ranks']), rounds),
  small: () => benchSmallLogdir(smallLogdir, rounds),
  bytes: () => benchBytesSent(among(['long', 'many-ranks', 'media']), rounds),
  follow: () => benchFollowing(),
  link: () => benchSlowLink(rounds),
  cache: () => benchSecondLoad(rounds, only.includes('huge')),
  budget: () => only.includes('huge') && benchBeyondMemory(workload('huge')),
  published: () => benchPublished(among(['long', 'many-ranks'])),
  paths: () => benchOtherPaths(among(DROPPED), rounds),
  embeddings: () => withServer([], ({ url }) => benchEmbeddings(url, rounds)),
  graphs: () => benchGraphs(rounds),
  traces: () => benchTraces(rounds, traceMb),
  export: () => benchExport(rounds),
  parquet: () => benchParquet(rounds),
  python: () => benchPython(rounds),
  leaks: () => benchLeaks(leaks),
};

const choice = (flags: string, table: object): Option =>
  new Option(flags).choices(Object.keys(table)).default(Object.keys(table), 'all');

const command = new Command('npm run bench --')
  .option('--rounds <count>', 'rounds per figure', Number, 5)
  .option('--trace-mb <size>', 'the size of the large trace', Number, 1000)
  .option(
    '--small-logdir <dir>',
    'the real logs of the part small',
    realLogs('../cases/public/tensorpong-8-workers', 'written/melissa-torch'),
  )
  .addOption(choice('--only <workloads...>', SHAPES))
  .addOption(choice('--parts <parts...>', PARTS))
  .addOption(choice('--leaks <cases...>', LEAK_CASES))
  .parse();
const { rounds, smallLogdir, traceMb, only, parts, leaks } = command.opts();
if (!LAUNCH_OPTIONS.executablePath) command.error(`The benchmark needs Chromium. ${HOW_TO_GET_CHROMIUM}`);

function printScriptSizes(): void {
  // A static host leaves the `data-rel` links unused.
  const html = readFileSync(path.join(DIST, 'index.html'), 'utf8').replace(/<link data-rel.*/g, '');
  const scripts = readdirSync(path.join(DIST, 'assets')).filter((name) => name.endsWith('.js'));
  const kilobytes = (names) =>
    Math.round(
      names.reduce((sum, name) => sum + gzipSync(readFileSync(path.join(DIST, 'assets', name))).length, 0) / 1000,
    );
  const [first, threads] = [
    scripts.filter((name) => html.includes(name)),
    scripts.filter((name) => name.includes('worker')),
  ];
  console.log(
    `JavaScript, gzipped: ${kilobytes(first)} kB for the start page (target 250), ${kilobytes(threads)} kB for its workers, ${kilobytes(scripts)} kB in all.`,
  );
}

process.once('exit', await keepFromClouds());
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
for (const [name, run] of Object.entries(PARTS)) if (parts.includes(name)) await run();
