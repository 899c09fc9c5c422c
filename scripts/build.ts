import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';

// The snapshot adds to the page's folder, and the browser's library to Node's, so each comes second.
for (const mode of ['production', 'snapshot', 'node', 'browser']) await build({ mode, logLevel: 'warn' });

// For `serve`, which would otherwise compress them while it reads the logs.
const scripts = readdirSync('dist/assets').map((name) => `dist/assets/${name}`);
for (const file of [...scripts, 'dist/snapshot.html']) writeFileSync(`${file}.gz`, gzipSync(readFileSync(file)));
