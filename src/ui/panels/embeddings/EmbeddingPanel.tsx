import { type ReactElement, type ReactNode, useState } from 'react';
import { LIMITS } from '../../../format/limits';
import type { Frame } from '../../../protocol/items';
import type { PanelSettings } from '../../../store/view/view';
import { setPanelSettings } from '../../../store/view/view-actions';
import { Button } from '../../controls/Button';
import { Segmented, Select } from '../../controls/fields';
import { limitedTo } from '../../controls/mistakes';
import { frameAt, FrameSlider, noteOnFrame, useFrameChoice } from '../frames';
import { LagNote, READING } from '../LagNote';
import type { PanelProps } from '../panel-kind';
import { NOT_LOGGED, Pager, Tiles, TryAgain, useTilePage } from '../Tiles';
import { ColorLegend } from './ColorLegend';
import { EMBEDDING_TILE, projectionOf } from './embedding-kind';
import './embeddings.css';
import { EmbeddingTile } from './EmbeddingTile';
import { type Pictures, usePictures } from './use-pictures';

const METHODS = [
  ['pca', 'PCA'],
  ['umap', 'UMAP'],
] as const;
const AXES = [
  ['2', '2D'],
  ['3', '3D'],
] as const;

export function EmbeddingPanel(props: PanelProps): ReactElement {
  const { panel, place, settings } = props;
  const tag = panel.tags[0].name;
  const choice = useFrameChoice('embedding', props);
  const page = useTilePage(props, EMBEDDING_TILE);
  // Every layout is turned to lie like this frame's. If it followed a running job, each new step would turn them all.
  const [anchorFrame, setAnchorFrame] = useState<Frame>();
  if (!anchorFrame && choice.frame) setAnchorFrame(frameAt(choice.frames, choice.frames.length - 1));
  const projection = projectionOf(settings);
  const { frame } = choice;
  const wanted =
    frame && anchorFrame && page.runs.length > 0 ? { tag, runs: page.runs, frame, anchorFrame } : undefined;
  const pictures = usePictures(wanted, projection, settings.colorColumn);
  const { shown, progress, isCancelled } = pictures;
  const { columns = [], column = '', legend } = shown?.labels ?? {};

  const set = (change: PanelSettings, gesture?: string): void =>
    setPanelSettings(panel.id, change, gesture && `${gesture} ${panel.id}`);
  const indexOf = (run: string): number => shown?.pictures.findIndex(({ outline }) => outline.run === run) ?? -1;
  const hasSteps = choice.frames.length > 1 || shown?.pictures.some(({ outline }) => outline.hasStep);

  function tileOf(run: string): ReactNode {
    const picture = shown?.pictures[indexOf(run)];
    if (!shown || !picture)
      return shown?.runs.includes(run) ? place === 'matrix' && NOT_LOGGED : !progress && !isCancelled && READING;
    const { layout, problems } = picture;
    if (layout)
      return <EmbeddingTile {...{ shown, picture, layout, settings, set }} labels={shown.labels.each[indexOf(run)]} />;
    return <TryAgain problems={problems} onTry={pictures.startAgain} />;
  }

  return (
    <>
      <div className="panel-controls embedding-controls row wrap">
        {hasSteps && <FrameSlider choice={choice} />}
        <Segmented
          label="Projection"
          value={projection.method}
          options={METHODS}
          onChange={(method) => set({ isUmap: method === 'umap' || undefined, orbit: undefined })}
        />
        <Segmented
          label="Dimensions"
          value={`${projection.axes}`}
          options={AXES}
          onChange={(axes) => set({ is3d: axes === '3' || undefined, orbit: undefined })}
        />
        {columns.length > 0 && (
          <Select
            label="Colour by"
            hidesLabel
            value={column}
            options={[['', 'No colours'], ...columns.map((name) => [name, `Colour: ${name}`] as const)]}
            onChange={(colorColumn) => set({ colorColumn, onlyClass: undefined })}
          />
        )}
        <input
          type="text"
          aria-label="Search the points"
          placeholder="Search"
          title="Text in a point’s metadata, or # and its number"
          spellCheck={false}
          {...limitedTo(LIMITS.patternLength)}
          value={settings.search ?? ''}
          onChange={({ target }) => set({ search: target.value || undefined, point: undefined }, 'search')}
        />
        <Pager page={page} />
      </div>
      {progress || isCancelled ? <WorkNote pictures={pictures} /> : <LagNote shown={shown?.frame} wanted={frame} />}
      <Tiles
        page={page}
        hidesColors={legend !== undefined}
        noteOf={(run) => noteOnFrame(shown?.pictures[indexOf(run)]?.outline.frame, shown?.frame)}
      >
        {tileOf}
      </Tiles>
      {legend && <ColorLegend legend={legend} only={settings.onlyClass} onOnly={(onlyClass) => set({ onlyClass })} />}
    </>
  );
}

/** Like a `LagNote`, it fades the picture that is still on screen. */
function WorkNote({ pictures: { progress, cancel, startAgain } }: { pictures: Pictures }): ReactElement {
  return (
    <div className="lag-note work-note row small">
      {progress ? (
        <>
          {progress.doing}
          <progress aria-label={progress.doing} value={progress.share} />
          <Button onClick={cancel}>Cancel</Button>
        </>
      ) : (
        <>
          Cancelled.
          <Button onClick={startAgain}>Start again</Button>
        </>
      )}
    </div>
  );
}
