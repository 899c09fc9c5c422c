import type { HtmlTagDescriptor, Plugin } from 'vite';

/**
 * Lists the workspace's files in the page's HTML, as links that do nothing. `rankboard serve` turns their `data-rel`
 * into `rel`, since its page goes straight to the logs. A browser then compiles that code beside the start page's.
 */
export function workspacePreloads(): Plugin {
  return {
    name: 'workspace-preloads',
    apply: 'build',
    transformIndexHtml(_, { bundle = {}, chunk: entry }) {
      const workspace = Object.values(bundle).find((file) => file.type === 'chunk' && file.name === 'Workspace');
      if (workspace?.type !== 'chunk') throw new Error('The build has no chunk named Workspace.');
      const loaded = [entry?.fileName, ...(entry?.imports ?? [])];
      const scripts = [workspace.fileName, ...workspace.imports].filter((file) => !loaded.includes(file));
      const link = (file: string, attrs: object): HtmlTagDescriptor => ({
        tag: 'link',
        injectTo: 'head',
        attrs: { ...attrs, crossorigin: true, href: `./${file}` },
      });
      return [
        ...scripts.map((file) => link(file, { 'data-rel': 'modulepreload' })),
        ...[...(workspace.viteMetadata?.importedCss ?? [])].map((file) =>
          link(file, { 'data-rel': 'preload', as: 'style' }),
        ),
      ];
    },
  };
}
