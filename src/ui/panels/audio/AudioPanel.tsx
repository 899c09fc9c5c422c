import { AudioLines } from 'lucide-react';
import { type ReactElement, useLayoutEffect, useRef } from 'react';
import { plural } from '../../../analysis/format-number';
import { type FrameItem, nameOfFrame } from '../../../protocol/items';
import { selectLabelOf } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { useSize } from '../../hooks/use-size';
import { useRowsIn } from '../../hooks/use-virtual-rows';
import { useColors } from '../../plot/colors';
import { FrameSlider, noteOnFrame, useFrameChoice, useItems } from '../frames';
import { LagNote } from '../LagNote';
import type { PanelKind, PanelProps, TileSize } from '../panel-kind';
import { NOT_LOGGED, Pager, Tiles, useTilePage } from '../Tiles';
import { Clip } from './Clip';
import './audio.css';

const TILE: TileSize = { width: 300, height: 190, maxRows: 2 };
const MIN_CLIP_HEIGHT = 76;
const MAX_CLIP_HEIGHT = 260;

function AudioPanel(props: PanelProps): ReactElement {
  const tag = props.panel.tags[0].name;
  const choice = useFrameChoice('audio', props);
  const page = useTilePage(props, TILE);
  const { args, reply: items } = useItems('audio', tag, page.runs, choice.frame);
  const itemOf = (run: string): FrameItem<'audio'> | undefined => items?.find((item) => item.run === run);
  const noteOf = (run: string): string => {
    const clips = itemOf(run)?.files.length ?? 0;
    return [clips > 1 && plural(clips, 'clip'), noteOnFrame(itemOf(run), args?.frame)].filter(Boolean).join(', ');
  };
  return (
    <>
      <div className="panel-controls row">
        <FrameSlider choice={choice} />
        <Pager page={page} />
      </div>
      <LagNote shown={args?.frame} wanted={choice.frame} />
      <Tiles page={page} noteOf={noteOf}>
        {(run) => {
          const item = itemOf(run);
          return item ? (
            <Clips tag={tag} item={item} />
          ) : (
            props.place === 'matrix' && args?.runs.includes(run) && NOT_LOGGED
          );
        }}
      </Tiles>
    </>
  );
}

/** Every clip that a run logged in one call. Only those in view exist, and so only they are read. */
function Clips({ tag, item }: { tag: string; item: FrameItem<'audio'> }): ReactElement {
  const { run, files, labels } = item;
  const scroller = useRef<HTMLDivElement>(null);
  const size = useSize(scroller);
  const room = size?.height ?? 0;
  const height = Math.max(MIN_CLIP_HEIGHT, Math.min(MAX_CLIP_HEIGHT, Math.floor(room / Math.max(1, files.length))));
  const { virtualizer, items } = useRowsIn(scroller, size, {
    count: files.length,
    estimateSize: () => height,
    overscan: 1,
  });
  useLayoutEffect(() => virtualizer.measure(), [virtualizer, height]);
  const label = useStore(selectLabelOf)(run);
  const color = useColors().ofRun(run);
  const nameOf = (index: number): string =>
    `${tag}, ${label}, ${nameOfFrame(item)}${files.length > 1 ? `, clip ${index + 1}` : ''}`;
  return (
    <div ref={scroller} className="audio-clips">
      <div style={{ height: files.length * height }}>
        {items.map(({ index }) => (
          <div key={index} style={{ top: index * height, height }}>
            <Clip handle={files[index]} frame={item} name={nameOf(index)} label={labels[index]} color={color} />
          </div>
        ))}
      </div>
      {files.length === 0 && <p className="message small">An empty batch.</p>}
    </div>
  );
}

export const audioKind: PanelKind = {
  label: 'Audio',
  Icon: AudioLines,
  Body: AudioPanel,
  tileSize: () => TILE,
  hasFigure: false,
};
