import { ChevronsDownUp, ImageDown, Scan, ZoomIn, ZoomOut } from 'lucide-react';
import { type ReactElement, type ReactNode, useRef, useState } from 'react';
import { formatCount, plural } from '../../../analysis/format-number';
import type { Mention } from '../../../analysis/graph/look-up';
import type { GraphPicture, PictureBox } from '../../../analysis/graph/picture-types';
import type { DistinctGraph } from '../../../protocol/graphs';
import { ask } from '../../../store/connection';
import { selectLabelOf } from '../../../store/selectors/runs';
import { updateView, useStore } from '../../../store/store';
import type { PanelSettings } from '../../../store/view/view';
import { setPanelSettings } from '../../../store/view/view-actions';
import { IconButton } from '../../controls/Button';
import { Select } from '../../controls/fields';
import { useQuery } from '../../hooks/use-query';
import { READING } from '../LagNote';
import type { PanelProps } from '../panel-kind';
import { GraphDrawing } from './GraphDrawing';
import { GraphsByRun } from './GraphsByRun';
import { Details, Matches } from './GraphSide';
import './graphs.css';
import { saveGraph } from './save-graph';
import { useViewport, ZOOM_STEP } from './use-viewport';

const SOURCE_NAMES = { keras: 'layers', graph_def: 'ops', meta_graph_def: 'ops', run_metadata: 'traced' };

function nameOf({ runs, source, tag }: DistinctGraph, all: DistinctGraph[], labelOf: (run: string) => string): string {
  const owners = labelOf(runs[0]) + (runs.length > 1 ? ` and ${formatCount(runs.length - 1)} more` : '');
  const hasOthers = all.filter((each) => each.runs.includes(runs[0])).length > 1;
  return hasOthers ? `${owners}: ${source === 'run_metadata' ? tag : SOURCE_NAMES[source]}` : owners;
}

export function GraphPanel({ panel, runs, settings, place }: PanelProps): ReactNode {
  const { reply: graphs, error } = useQuery({ runs }, (args, signal) => ask('graphs', args, signal));
  const labelOf = useStore(selectLabelOf);
  if (error) throw new Error(error);
  if (!graphs) return READING;
  const graph = graphs.find(({ id }) => id === settings.graph) ?? graphs.at(0);
  if (!graph) return <p className="message">None of these runs has a graph.</p>;
  const name = nameOf(graph, graphs, labelOf);
  const choose = (id: string): void => setPanelSettings(panel.id, { graph: id, node: undefined, scale: undefined });
  if (place === 'matrix')
    return (
      <GraphsByRun runs={runs} graphs={graphs} onOpen={(id) => (choose(id), updateView({ fullScreen: panel.id }))} />
    );
  return (
    <OneGraph panelId={panel.id} graph={graph} name={name} settings={settings}>
      {graphs.length > 1 ? (
        <Select
          label={`${formatCount(graphs.length)} graphs`}
          value={graph.id}
          options={graphs.map((each) => [each.id, nameOf(each, graphs, labelOf)])}
          onChange={choose}
        />
      ) : (
        <span className="small muted clip graph-runs">
          {graph.runs.length > 1 ? `The same in ${plural(graph.runs.length, 'run')}` : name}
        </span>
      )}
    </OneGraph>
  );
}

interface OneGraphProps extends Pick<PanelProps, 'settings'> {
  panelId: string;
  graph: DistinctGraph;
  name: string;
  /** Says, or chooses, which graph it is. */
  children: ReactNode;
}

function OneGraph({ panelId, graph, name, settings, children }: OneGraphProps): ReactElement {
  const { scopes = {}, showsAllNodes: showsAll = false, search = '', node } = settings;
  const change = (next: PanelSettings, gesture?: string): void =>
    setPanelSettings(panelId, next, gesture && `${gesture} ${panelId}`);
  const query = { run: graph.runs[0], id: graph.id, showsAll };
  const drawn = useQuery({ ...query, scopes }, (args, signal) => ask('graphPicture', args, signal), { isFixed: true });
  const picture = drawn.args?.id === graph.id ? drawn.reply : undefined;
  const scroller = useRef<HTMLDivElement>(null);
  const viewport = useViewport(scroller, picture, {
    graphId: graph.id,
    scale: settings.scale,
    onScale: (scale) => change({ scale }, 'scale'),
    selected: drawn.isPending ? undefined : node,
  });
  // The matches come back when the search is typed in, and make way for the one that is chosen.
  const [isSearching, setIsSearching] = useState(false);

  function press(box: PictureBox): void {
    if (box.look === 'op' || box.look === 'module') {
      setIsSearching(false);
      return change({ node: box.id === node ? undefined : box.id });
    }
    viewport.holdStill(box);
    change({ scopes: { ...scopes, [box.id]: box.look === 'closed' } });
  }
  function goTo({ id, within }: Mention): void {
    const open = new Set(picture?.boxes.filter(({ look }) => look === 'open').map((box) => box.id));
    const opened = within.filter((scope) => !open.has(scope)).map((scope) => [scope, true]);
    setIsSearching(false);
    viewport.revealAgain();
    change({ node: id, scopes: opened.length > 0 ? { ...scopes, ...Object.fromEntries(opened) } : settings.scopes });
  }

  const showsMatches = search.trim() !== '' && (isSearching || node === undefined);
  return (
    <>
      <div className="panel-controls graph-controls row wrap">
        {children}
        <input
          type="text"
          className="graph-search"
          aria-label="Search the graph"
          placeholder="Search names and ops"
          spellCheck={false}
          value={search}
          onFocus={() => setIsSearching(true)}
          onChange={({ target }) => (setIsSearching(true), change({ search: target.value || undefined }, 'search'))}
        />
        <div className="pager">
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => viewport.zoomBy(1 / ZOOM_STEP)} />
          <IconButton icon={ZoomIn} label="Zoom in" onClick={() => viewport.zoomBy(ZOOM_STEP)} />
          <IconButton icon={Scan} label="Fit the whole graph" onClick={viewport.fit} />
          <IconButton
            icon={ChevronsDownUp}
            label="Back to the first view"
            disabled={!settings.scopes && !settings.scale}
            onClick={() => change({ scopes: undefined, scale: undefined })}
          />
          <IconButton
            icon={ImageDown}
            label="Save as SVG"
            disabled={!picture?.boxes.length}
            onClick={() => saveGraph(scroller.current?.querySelector('svg'), name)}
          />
        </div>
      </div>
      <div className="graph-body">
        <div ref={scroller} className="graph-scroller" aria-busy={drawn.isPending} {...viewport.gestures}>
          {drawn.error && <p className="message">This graph could not be read. {drawn.error}</p>}
          {!drawn.error && !picture && READING}
          {picture?.boxes.length === 0 && <p className="message">This graph has no node that can be read.</p>}
          {picture && picture.boxes.length > 0 && (
            <GraphDrawing picture={picture} scale={viewport.scale} selected={node} onPress={press} />
          )}
        </div>
        {showsMatches && (
          <Matches query={query} text={search} onChoose={goTo} onClose={() => change({ search: undefined })} />
        )}
        {!showsMatches && node !== undefined && (
          <Details query={query} name={node} onChoose={goTo} onClose={() => change({ node: undefined })} />
        )}
      </div>
      {picture && (
        <Counts
          picture={picture}
          showsAll={showsAll}
          onSwitch={() => change({ showsAllNodes: !showsAll || undefined })}
        />
      )}
    </>
  );
}

function Counts({
  picture,
  showsAll,
  onSwitch,
}: {
  picture: GraphPicture;
  showsAll: boolean;
  onSwitch(): void;
}): ReactElement {
  const { nodeCount, asideCount, problems } = picture;
  return (
    <p className="graph-counts small muted">
      {asideCount > 0 && !showsAll && `${formatCount(nodeCount - asideCount)} of `}
      {plural(nodeCount, 'node')}.
      {asideCount > 0 && (
        <>
          {' '}
          {showsAll ? `${formatCount(asideCount)} are` : 'The rest are'} constants, look-ups and bookkeeping.{' '}
          <button type="button" className="link" onClick={onSwitch}>
            {showsAll ? 'Hide them' : 'Show them'}
          </button>
        </>
      )}{' '}
      <span className="warning">{problems.join(' ')}</span>
    </p>
  );
}
