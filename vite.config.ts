import react from '@vitejs/plugin-react';
import { defineConfig, type UserConfig } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';
import { contentSecurityPolicy } from './scripts/content-security-policy.ts';

const page: UserConfig = {
  base: './',
  plugins: [react(), contentSecurityPolicy(false)],
  worker: { format: 'es' },
  build: { license: { fileName: 'licenses.md' }, chunkSizeWarningLimit: 800 },
};

/** The page as one file that runs from disk, where only a classic, inlined worker can start. */
const snapshot: UserConfig = {
  plugins: [react(), viteSingleFile(), contentSecurityPolicy(true)],
  publicDir: false,
  resolve: { alias: { '../workers/start-engine': '../workers/start-inline-engine' } },
  worker: { format: 'iife' },
  build: { emptyOutDir: false },
};

/** The command and the library, with every dependency bundled in. */
const node: UserConfig = {
  publicDir: false,
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'lib',
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      input: { cli: 'src/cli/main.ts', 'node-parser.worker': 'src/workers/node-parser.worker.ts' },
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
};

export default defineConfig(({ mode }) => ({ snapshot, node })[mode] ?? page);
