import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { build, type Platform } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
import { serve } from '../support/serve';

const ROOT = path.resolve(import.meta.dirname, '../..');

const read = (file: string) => readFileSync(path.join(ROOT, file), 'utf8');
const filesIn = (folder: string, pattern: RegExp) =>
  readdirSync(path.join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .map((name) => `${folder}/${name}`)
    .filter((name) => pattern.test(name));

/** The packages that another bundler finds it needs. */
async function packagesOf(entryPoints: string[], platform: Platform): Promise<string[]> {
  const { metafile } = await build({
    ...{ entryPoints, platform, absWorkingDir: ROOT, outdir: 'unwritten', write: false, metafile: true },
    ...{ bundle: true, format: 'esm', logLevel: 'error', external: ['*.svg', '*?raw', '*inline', '*.css'] },
    mainFields: platform === 'node' ? ['module', 'main'] : undefined,
  });
  const used = Object.values(metafile.outputs).flatMap(({ inputs }) =>
    Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0),
  );
  return [...new Set(used.flatMap((file) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []))];
}

const PAGE = ['src/ui/main.tsx', ...filesIn('src', /(?<!node-parser)\.worker\.ts$/)];

it.each([
  ['dist/licenses.md', PAGE, 'browser'],
  ['dist/snapshot.html', PAGE, 'browser'],
  ['lib/licenses.md', ['src/cli/main.ts', 'src/library/node.ts', 'src/runtime/node/node-parser.worker.ts'], 'node'],
  ['lib/browser/licenses.md', ['src/library/browser.ts'], 'browser'],
] as const)('%s has the notice of every package in its build', async (file, entries, platform) => {
  const [notices, packages] = [read(file), await packagesOf([...entries], platform)];
  expect(packages).toContain('protobufjs');
  expect(packages.filter((name) => !notices.includes(`\n## ${name} `))).toEqual([]);
  expect(notices).toContain(/Copyright .*/.exec(read('node_modules/protobufjs/LICENSE'))[0]);
});

it('has no chunk that imports from a worker’s entry, which WebKit would run again', () => {
  const chunks = filesIn('dist/assets', /\.js$/);
  expect(chunks.filter((name) => name.includes('.worker-')).length).toBeGreaterThan(1);
  expect(chunks.filter((name) => /(from|import)\s*\(?["'`]\.\/[\w-]+\.worker-/.test(read(name)))).toEqual([]);
});

it('has gzipped scripts for the server to send', async () => {
  const server = await serve();
  onTestFinished(() => server.stop());
  const [script] = /assets\/[\w-]+\.js/.exec(read('dist/index.html'));
  const reply = await fetch(new URL(script, server.url));
  expect(Object.fromEntries(reply.headers)).toMatchObject({
    'content-encoding': 'gzip',
    'content-type': 'text/javascript',
  });
  expect(await reply.text()).toBe(read(`dist/${script}`));
});
