import type { ReactElement } from 'react';
import { nameOfFrame } from '../../../protocol/items';
import { ask } from '../../../store/connection';
import { highlighting } from '../../../store/hover';
import { selectLabelOf } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { PathText } from '../../controls/labels';
import { useQuery } from '../../hooks/use-query';
import { useSize } from '../../hooks/use-size';
import { frameAt, type FrameChoice, listedNearest, noteOnFrame } from '../frames';
import type { TilePage } from '../Tiles';
import { ImageBatch } from './ImageBatch';

const CELL_WIDTH = 120;
const NAME_WIDTH = 90;

/** A row per run and a column per step. The steps are evenly spread, and end at the slider's. */
export function StepGrid({
  tag,
  page: { box, runs },
  choice,
}: {
  tag: string;
  page: TilePage;
  choice: FrameChoice;
}): ReactElement {
  const labelOf = useStore(selectLabelOf);
  const fitting = Math.max(2, Math.floor(((useSize(box)?.width ?? 0) - NAME_WIDTH) / CELL_WIDTH));
  const count = Math.min(fitting, choice.index + 1);
  const last = choice.frames[choice.index]?.index ?? 0;
  const frames = Array.from({ length: count }, (_, column) =>
    listedNearest(choice.frames, Math.round((column * last) / (count - 1 || 1))),
  ).flatMap((index) => frameAt(choice.frames, index) ?? []);
  const {
    args,
    reply: columns = [],
    error,
  } = useQuery({ kind: 'image' as const, tag, runs, frames }, (args, signal) => ask('items', args, signal));
  if (error) throw new Error(error);
  const template = `20px repeat(${runs.length || 1}, minmax(0, 1fr)) / ${NAME_WIDTH}px repeat(${Math.min(fitting, choice.frames.length) || 1}, minmax(0, 1fr))`;
  return (
    <div
      ref={box}
      className="tiles step-grid small muted"
      role="table"
      aria-label="Runs by step"
      style={{ gridTemplate: template }}
    >
      <div role="row">
        <span role="columnheader">Run</span>
        {args?.frames.map((frame, column) => (
          <span key={column} role="columnheader">
            {nameOfFrame(frame)}
          </span>
        ))}
      </div>
      {runs.map((run) => {
        const items = columns.map((ofColumn) => ofColumn.find((each) => each.run === run));
        const notes = items.map((item, column) => noteOnFrame(item, args?.frames[column]));
        return (
          <div key={run} role="row" {...highlighting({ run })}>
            <div role="rowheader" className="row">
              <PathText text={labelOf(run)} />
            </div>
            {items.map((item, column) => (
              <div key={column} role="cell" className="tile">
                {/* A step heads its picture, as a column's does. The whole row makes room, to stay in line. */}
                {notes.some(Boolean) && <p className="cell-note clip">{notes[column]}</p>}
                {item?.kind === 'image' && <ImageBatch tag={tag} item={item} />}
              </div>
            ))}
          </div>
        );
      })}
    </div>
  );
}
