import { Grid3x3, Image } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Panel } from '../../../store/selectors/panels';
import type { Settings } from '../../../store/view/view';
import { setPanelSettings } from '../../../store/view/view-actions';
import { IconButton } from '../../controls/Button';
import { FrameSlider, noteOnFrame, useFrameChoice, useItems } from '../frames';
import { LagNote } from '../LagNote';
import type { PanelKind, PanelProps, TileSize } from '../panel-kind';
import { NOT_LOGGED, Pager, Tiles, useTilePage } from '../Tiles';
import { ImageBatch } from './ImageBatch';
import { StepGrid } from './StepGrid';
import './media.css';

const TILE: TileSize = { width: 170, height: 230, maxRows: 2 };
/** Wider than any card, so that each run is a row. */
const GRID_ROW: TileSize = { width: 100_000, height: 130, maxRows: 4 };

const tileSize = ({ showsGrid }: Pick<Settings, 'showsGrid'>, { tags }: Panel): TileSize =>
  showsGrid ? GRID_ROW : { ...TILE, aspect: tags[0]?.aspect };

function ImagePanel(props: PanelProps): ReactElement {
  // The two layouts have different boxes to measure.
  const showsGrid = props.place !== 'matrix' && props.settings.showsGrid === true;
  return <Images key={String(showsGrid)} {...props} showsGrid={showsGrid} />;
}

function Images({ showsGrid, ...props }: PanelProps & { showsGrid: boolean }): ReactElement {
  const { panel, place } = props;
  const tag = panel.tags[0].name;
  const choice = useFrameChoice('image', props);
  const page = useTilePage(props, tileSize({ showsGrid }, panel));
  const { args, reply: items } = useItems('image', tag, page.runs, showsGrid ? undefined : choice.frame);
  const itemOf = (run: string): NonNullable<typeof items>[number] | undefined =>
    items?.find((item) => item.run === run);
  return (
    <>
      <div className="panel-controls row">
        <FrameSlider choice={choice} />
        <Pager page={page} />
        {place !== 'matrix' && choice.frames.length > 1 && (
          <IconButton
            icon={Grid3x3}
            label="Grid of runs by step"
            aria-pressed={showsGrid}
            onClick={() => setPanelSettings(panel.id, { showsGrid: !showsGrid || undefined })}
          />
        )}
      </div>
      {!showsGrid && <LagNote shown={args?.frame} wanted={choice.frame} />}
      {showsGrid ? (
        <StepGrid tag={tag} page={page} choice={choice} />
      ) : (
        <Tiles page={page} noteOf={(run) => noteOnFrame(itemOf(run), args?.frame)}>
          {(run) => {
            const item = itemOf(run);
            return item ? (
              <ImageBatch tag={tag} item={item} />
            ) : (
              place === 'matrix' && args?.runs.includes(run) && NOT_LOGGED
            );
          }}
        </Tiles>
      )}
    </>
  );
}

export const imageKind: PanelKind = { label: 'Images', Icon: Image, Body: ImagePanel, tileSize, hasFigure: false };
