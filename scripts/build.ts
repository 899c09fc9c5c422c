import { build } from 'vite';

// The snapshot adds to the page's folder, and the browser's library to Node's, so each comes second.
for (const mode of ['production', 'snapshot', 'node', 'browser']) await build({ mode, logLevel: 'warn' });
