import react from '@vitejs/plugin-react';
import { defineConfig, type Rolldown, type UserConfig } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';
import { contentSecurityPolicy } from './scripts/content-security-policy.ts';
import { declarations } from './scripts/declarations.ts';
import { findingsCode } from './scripts/findings-code.ts';
import { notices } from './scripts/notices.ts';
import { workspacePreloads } from './scripts/workspace-preloads.ts';

/**
 * Two warnings that say nothing here. The parser loads its pattern engine lazily, which gains nothing in a bundle that
 * also holds the engine; and a worker is built inside a plugin, which then seems slow.
 */
const QUIET = { checks: { ineffectiveDynamicImport: false, bundlerTimings: false } };

/**
 * WebKit runs a worker's entry a second time when a lazy chunk imports from it, which starts a second engine. So what
 * an entry imports goes into a chunk of its own.
 */
const BARE_ENTRY: Rolldown.OutputOptions = {
  codeSplitting: { groups: [{ name: 'worker-core', tags: ['$initial'], test: (id) => !id.includes('.worker.ts') }] },
};

/** Chromium then compiles a script as it arrives, and not piece by piece during the first load. */
const EAGER = { postBanner: '//# allFunctionsCalledOnLoad' };

/** The least versions, as `docs/browsers.md` states them. */
const BROWSERS = ['chrome117', 'edge117', 'firefox124', 'safari17.4'];

const [pageNotices, snapshotNotices] = [notices('beside'), notices('in-page')];

const page: UserConfig = {
  base: './',
  plugins: [react(), pageNotices.main, workspacePreloads(), contentSecurityPolicy(false)],
  worker: {
    format: 'es',
    plugins: pageNotices.worker,
    rolldownOptions: { ...QUIET, output: { ...BARE_ENTRY, ...EAGER } },
  },
  build: {
    target: BROWSERS,
    chunkSizeWarningLimit: 800,
    rolldownOptions: { ...QUIET, output: EAGER },
  },
};

/** The page as one file that runs from disk, where only a classic, inlined worker can start. */
const snapshot: UserConfig = {
  plugins: [react(), snapshotNotices.main, viteSingleFile(), contentSecurityPolicy(true)],
  publicDir: false,
  resolve: { alias: { '../../runtime/browser/start-engine': '../../runtime/browser/start-inline-engine' } },
  worker: { format: 'iife', plugins: snapshotNotices.worker, rolldownOptions: QUIET },
  build: { target: BROWSERS, emptyOutDir: false, rolldownOptions: QUIET },
};

/** The command and the library, with every dependency bundled in. */
const node: UserConfig = {
  plugins: [declarations('node'), notices('beside').main],
  publicDir: false,
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'lib',
    rolldownOptions: {
      ...QUIET,
      input: {
        cli: 'src/cli/main.ts',
        library: 'src/library/node.ts',
        'node-parser.worker': 'src/runtime/node/node-parser.worker.ts',
      },
      // No sub-folder: a chunk looks for the worker's entry beside itself.
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
};

/** The reader for other people's bundlers, which minify it themselves. */
const browser: UserConfig = {
  plugins: [notices('beside').main],
  publicDir: false,
  build: {
    outDir: 'lib/browser',
    minify: false,
    lib: { entry: { library: 'src/library/browser.ts' }, formats: ['es'] },
    rolldownOptions: QUIET,
  },
};

export default defineConfig(({ mode }) => ({
  ...({ snapshot, node, browser }[mode] ?? page),
  define: { FINDINGS_CODE: JSON.stringify(findingsCode()) },
}));
