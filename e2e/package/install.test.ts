import { execFile, spawn } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { chromium } from '@playwright/test';
import { build, preview } from 'vite';
import { beforeAll, describe, expect, it } from 'vitest';
import { version } from '../../package.json';
import { findChromium } from '../support/browser';
import { DEMO } from '../support/corpus';
import { printedUrl } from '../support/printed-url';
import { scratchFolders } from '../support/scratch';
import { lacks } from '../support/tools';

const ROOT = path.resolve(import.meta.dirname, '../..');
const BROWSER = findChromium();
/** Installing from git fetches every development dependency, and builds. */
const INSTALL_TIMEOUT_MS = 900_000;
const newFolder = scratchFolders();

/** What `npm test` and Vitest put in the environment would point npm at the checkout, and change the build. */
const INHERITED = /^(npm_(?!config_(registry|cache|userconfig))|NODE_ENV$|VITEST|GIT_(DIR|INDEX_FILE|WORK_TREE)$)/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));

async function run(cwd, program, ...args) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 30 }).catch((failure) => {
    throw new Error(`${failure.message}\n${failure.stdout}`);
  });
  return stdout;
}

/** Packing may build, so it starts from a copy: other tests are using the checkout's own build. */
async function copyOfSources() {
  const copy = newFolder();
  const files = (await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).split('\0');
  for (const file of files)
    if (file && existsSync(path.join(ROOT, file))) cpSync(path.join(ROOT, file), path.join(copy, file));
  return copy;
}

async function tarball() {
  const copy = await copyOfSources();
  // The git URL tests the build on install, so this packs the build that is there.
  for (const built of ['dist', 'lib']) cpSync(path.join(ROOT, built), path.join(copy, built), { recursive: true });
  await run(copy, 'npm', 'pack', '--ignore-scripts');
  return path.join(copy, `rankboard-${version}.tgz`);
}

async function gitUrl() {
  const copy = await copyOfSources();
  const settings = ['user.name=Test', 'user.email=test@example.invalid', 'commit.gpgsign=false'].flatMap((each) => [
    '-c',
    each,
  ]);
  for (const args of [['init'], ['add', '.'], [...settings, 'commit', '-m', 'Copy']]) await run(copy, 'git', ...args);
  return `git+${pathToFileURL(copy)}`;
}

const PROGRAM = `
import { EventReadingError, loadLogdir, Logger, readSummaries, type Summary } from 'rankboard';
const logger = new Logger('logs', { rank: 1 });
logger.scalar('loss', 0.5, 7);
logger.close();
const summaries: Summary<'scalar'>[] = [];
for await (const summary of readSummaries('logs')) summaries.push(summary);
function useLoggers(dir: string): [void, void, Promise<void>] {
  let local: Logger = new Logger('runs/a');
  local = new Logger(dir);
  class Own extends Logger {
    override flush(): void {}
  }
  return [local.flush(), new Own('runs/b').close(), new Logger(\`s3://bucket/\${dir}\`).close()];
}
// @ts-expect-error A scalar's value is a number, so the types are not \`any\`.
void summaries[0].value.bytes;
const { runs } = await loadLogdir('logs');
console.log(summaries[0].run, summaries[0].value, runs[0].scalars('loss').step[0], EventReadingError.name);`;

const WEB_PAGE = `<input type="file" webkitdirectory><script type="module">
import { loadLogdir, readSummaries } from 'rankboard';
document.querySelector('input').onchange = async ({ target }) => {
  const runs = new Set();
  for await (const { run } of readSummaries(target.files)) runs.add(run);
  const [finding] = await (await loadLogdir('./')).findings();
  document.body.append(Object.assign(document.createElement('output'), { value: [...runs, finding.ranks].join(' ') }));
};
</script>`;

async function install(app, spec) {
  writeFileSync(path.join(app, 'package.json'), '{ "type": "module" }');
  await run(app, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', spec);
}

const filesOf = (app) => readdirSync(path.join(app, 'node_modules/rankboard'), { recursive: true }).sort();

describe('the package, installed from its tarball', () => {
  const app = newFolder();
  const command = path.join(app, 'node_modules/.bin/rankboard');

  beforeAll(async () => install(app, await tarball()), INSTALL_TIMEOUT_MS);

  it('is the same as one that is built on install from its git URL', { timeout: INSTALL_TIMEOUT_MS }, async () => {
    const other = newFolder();
    await install(other, await gitUrl());
    // The names of scripts hold a hash of their content.
    expect(filesOf(other)).toEqual(filesOf(app));
    expect(await run(other, path.join(other, 'node_modules/.bin/rankboard'), 'inspect', DEMO)).toContain('get_time');
  });

  it('brings no other package', () => {
    expect(readdirSync(path.join(app, 'node_modules')).filter((name) => name[0] !== '.')).toEqual(['rankboard']);
  });

  it('has the command', async () => {
    expect(await run(app, command, '--version')).toBe(`${version}\n`);
    await run(app, command, 'export', DEMO, '--out', 'demo.parquet');
    expect(readFileSync(path.join(app, 'demo.parquet'), 'latin1')).toMatch(/^PAR1.*gpu_3.*PAR1$/s);
    expect(existsSync(path.join(app, 'node_modules/rankboard/lib/node-parser.worker.js'))).toBe(true);
  });

  it('has the library, with types that stand alone', async () => {
    writeFileSync(path.join(app, 'main.ts'), PROGRAM);
    const tsc = path.join(ROOT, 'node_modules/typescript/bin/tsc');
    await run(app, process.execPath, tsc, '--strict', '--module', 'nodenext', '--target', 'es2022', 'main.ts');
    expect(await run(app, process.execPath, 'main.js')).toBe('gpu_1 0.5 7 EventReadingError\n');
    const names = await run(
      app,
      process.execPath,
      '-e',
      "import('rankboard').then((all) => console.log(...Object.keys(all)))",
    );
    expect(names).toBe('EventReadingError Logger loadLogdir readEvents readSummaries\n');
  });

  describe.skipIf(lacks('Chromium', BROWSER, 'Install chromium.'))('in a browser', () => {
    let browser;
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath: BROWSER, args: ['--disable-quic'] });
      return () => browser.close();
    });

    it('serves the page, which draws the logdir', async () => {
      const server = spawn(command, ['serve', DEMO, '--port', '0'], { cwd: app, env });
      try {
        const page = await browser.newPage();
        await page.goto(await printedUrl(server));
        await page.waitForFunction(() => performance.getEntriesByName('rankboard:loaded').length > 0, null, {
          timeout: 100_000,
        });
        expect(await page.getByRole('figure').count()).toBeGreaterThan(0);
      } finally {
        server.kill();
      }
    });

    it("has a reader that someone else's bundler can take", async () => {
      writeFileSync(path.join(app, 'index.html'), WEB_PAGE);
      const config = { root: app, configFile: false, publicDir: DEMO, logLevel: 'error' };
      const { output } = await build(config);
      const code = output.map((chunk) => chunk.code ?? '').join('');
      expect(code.match(/["'`]node:\w+|browser-external|react\.(transitional\.)?element/g)).toBeNull();
      const server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
      try {
        const page = await browser.newPage();
        await page.goto(server.resolvedUrls.local[0]);
        await page.locator('input').setInputFiles(DEMO);
        expect(await page.locator('output').textContent({ timeout: 100_000 })).toBe('gpu_0 gpu_1 gpu_2 gpu_3 2');
      } finally {
        await server.close();
      }
    });
  });
});
