import type { Plugin } from 'vite';

/**
 * Lists the workspace's scripts in the page under a `rel` that browsers ignore. A server that has logs open makes
 * preloads of them, while the start page stays small.
 */
export function servedPreloads(): Plugin {
  return {
    name: 'served-preloads',
    transformIndexHtml(_, { bundle = {}, chunk: entry }) {
      const workspace = Object.values(bundle).find(({ type, name }) => type === 'chunk' && name === 'Workspace');
      const files = workspace?.type === 'chunk' ? [workspace.fileName, ...workspace.imports] : [];
      return files
        .filter((file) => file !== entry?.fileName && !entry?.imports.includes(file))
        .map((file) => ({
          tag: 'link',
          attrs: { rel: 'served-preload', crossorigin: true, href: `./${file}` },
          injectTo: 'head',
        }));
    },
  };
}
