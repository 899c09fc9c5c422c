import { build } from 'vite';

// The snapshot's build adds to the page's folder, so it comes second.
for (const mode of ['production', 'snapshot', 'node']) await build({ mode, logLevel: 'warn' });
