import type { Member } from '../../engine/collection';
import { plainPluginOf } from '../../format/decode/kinds/mesh';

interface Plugin {
  /** The plugin names in the logs that make it active. */
  reads: string[];
  tab?: string;
  /** Absent for those that are built into TensorBoard's page. */
  element?: string;
  readsOnce?: boolean;
}

/** TensorBoard 2.20's dashboards, in its order. */
const PLUGINS: Record<string, Plugin> = {
  timeseries: { reads: ['scalars', 'histograms', 'images'], tab: 'Time Series' },
  scalars: { reads: ['scalars'], element: 'tf-scalar-dashboard' },
  custom_scalars: { reads: ['custom_scalars'], tab: 'Custom Scalars', element: 'tf-custom-scalar-dashboard' },
  images: { reads: ['images'], element: 'tf-image-dashboard' },
  audio: { reads: ['audio'], element: 'tf-audio-dashboard' },
  'debugger-v2': { reads: [], tab: 'Debugger V2' },
  graphs: {
    reads: ['graph', 'graph_keras_model', 'graph_run_metadata', 'graph_run_metadata_graph'],
    element: 'tf-graph-dashboard',
    readsOnce: true,
  },
  distributions: { reads: ['histograms'], element: 'tf-distribution-dashboard' },
  histograms: { reads: ['histograms'], element: 'tf-histogram-dashboard' },
  text: { reads: ['text'], element: 'tf-text-dashboard' },
  pr_curves: { reads: ['pr_curves'], tab: 'PR Curves', element: 'tf-pr-curve-dashboard' },
  profile_redirect: { reads: [], tab: 'Profile', element: 'tf-profile-redirect-dashboard' },
  hparams: { reads: ['hparams'], element: 'tf-hparams-dashboard' },
  mesh: { reads: ['mesh'], element: 'mesh-dashboard' },
  wit_redirect: { reads: [], tab: 'What-If Tool', element: 'tf-wit-redirect-dashboard' },
  projector: { reads: ['projector'], readsOnce: true },
};

function loadingOf(name: string, { element }: Plugin): object {
  if (name === 'projector') return { type: 'IFRAME', module_path: '/data/plugin/projector/index.js' };
  return element ? { type: 'CUSTOM_ELEMENT', element_name: element } : { type: 'NG_COMPONENT' };
}

function pluginsWithData(members: readonly Member[]): Set<string> {
  const files = members.flatMap(({ load }) => [...load.logdir.files.values()]);
  const hasEmbeddings = members.some(({ load }) => load.logdir.runFiles.projectors?.length);
  return new Set([
    ...(hasEmbeddings ? ['projector'] : []),
    ...files.flatMap(({ contents }) => [
      ...[...contents.plugins].map(([, plugin]) => plainPluginOf(plugin)),
      ...contents.present.keys(),
      ...(contents.graphs.size > 0 ? ['graph'] : []),
    ]),
  ]);
}

/** The reply to `/data/plugins_listing`, from which scripts learn what kinds of data there are. */
export function pluginsListing(members: readonly Member[]): object {
  const withData = pluginsWithData(members);
  return Object.fromEntries(
    Object.entries(PLUGINS).map(([name, plugin]) => [
      name,
      {
        disable_reload: plugin.readsOnce ?? false,
        enabled: plugin.reads.some((each) => withData.has(each)),
        remove_dom: false,
        tab_name: plugin.tab ?? name,
        loading_mechanism: loadingOf(name, plugin),
      },
    ]),
  );
}
