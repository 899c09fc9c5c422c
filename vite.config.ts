import react from '@vitejs/plugin-react';
import { defineConfig, type UserConfig } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';
import { contentSecurityPolicy } from './scripts/content-security-policy.ts';
import { declarations } from './scripts/declarations.ts';
import { findingsCode } from './scripts/findings-code.ts';

/** The parser loads its pattern engine lazily, which gains nothing in a bundle that also holds the engine. */
const SHARED_LAZY_IMPORT = { checks: { ineffectiveDynamicImport: false } };

const page: UserConfig = {
  base: './',
  plugins: [react(), contentSecurityPolicy(false)],
  worker: { format: 'es', rolldownOptions: SHARED_LAZY_IMPORT },
  build: {
    license: { fileName: 'licenses.md' },
    chunkSizeWarningLimit: 800,
    // Chromium then compiles a script off the page's thread as it arrives, and not piece by piece during the first load.
    rolldownOptions: { output: { postBanner: '//# allFunctionsCalledOnLoad' } },
  },
};

/** The page as one file that runs from disk, where only a classic, inlined worker can start. */
const snapshot: UserConfig = {
  plugins: [react(), viteSingleFile(), contentSecurityPolicy(true)],
  publicDir: false,
  resolve: { alias: { '../../runtime/browser/start-engine': '../../runtime/browser/start-inline-engine' } },
  worker: { format: 'iife', rolldownOptions: SHARED_LAZY_IMPORT },
  build: { emptyOutDir: false },
};

/** The command and the library, with every dependency bundled in. */
const node: UserConfig = {
  plugins: [declarations('node')],
  publicDir: false,
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'lib',
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      ...SHARED_LAZY_IMPORT,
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
  publicDir: false,
  build: {
    outDir: 'lib/browser',
    minify: false,
    lib: { entry: { library: 'src/library/browser.ts' }, formats: ['es'] },
    rolldownOptions: SHARED_LAZY_IMPORT,
  },
};

export default defineConfig(({ mode }) => ({
  ...({ snapshot, node, browser }[mode] ?? page),
  define: { FINDINGS_CODE: JSON.stringify(findingsCode()) },
}));
