import { type ReactElement, type ReactNode, useEffect, useRef } from 'react';
import { formatCount } from '../../../analysis/format-number';
import type { EmbeddingOutline, PointDetails, PointLabels } from '../../../protocol/embeddings';
import { ask } from '../../../store/connection';
import { useQuery } from '../../hooks/use-query';
import type { SpriteSheet } from './sprite-sheet';
import { resultOf } from './use-pictures';

const MAX_CELLS = 12;

export const nameOf = ({ names }: PointLabels, point: number): string => names[point] || `#${point}`;

/** What the lists need to show a point. */
export interface PointFaces {
  labels: PointLabels;
  sheet: SpriteSheet | undefined;
  colorOf(point: number): string;
}

/** Its picture, or a dot, in its colour. */
function Face({ faces: { sheet, colorOf }, point }: { faces: PointFaces; point: number }): ReactElement {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    if (!sheet || !canvas.current) return;
    const [width, height] = sheet.cell;
    Object.assign(canvas.current, { width, height });
    const [left, top] = [(point % sheet.columns) * width, Math.floor(point / sheet.columns) * height];
    canvas.current.getContext('2d')?.drawImage(sheet.image, left, top, width, height, 0, 0, width, height);
  }, [sheet, point]);
  const style = { color: colorOf(point) };
  return sheet && point < sheet.cells ? (
    <canvas ref={canvas} className="point-face" style={style} aria-hidden />
  ) : (
    <span className="point-dot" style={style} />
  );
}

interface PointCardProps {
  faces: PointFaces;
  point: number;
  cells: PointDetails['cells'] | undefined;
}

export function PointCard({ faces, point, cells = [] }: PointCardProps): ReactElement {
  const name = faces.labels.names[point];
  const others = cells.filter(([, cell]) => cell !== name);
  return (
    <div className="point-card">
      <div className="row">
        <Face faces={faces} point={point} />
        {name && (
          <b className="clip" title={name}>
            {name}
          </b>
        )}
        <span className="muted">#{point}</span>
      </div>
      {others.slice(0, MAX_CELLS).map(([column, cell]) => (
        <p key={column}>
          <span className="muted">{column}</span> {cell}
        </p>
      ))}
      {others.length > MAX_CELLS && <p className="muted">and {formatCount(others.length - MAX_CELLS)} more</p>}
    </div>
  );
}

/** For the tooltip: the name shows at once, and the other cells when they have come. */
export function HoveredPoint({ of, ...card }: Omit<PointCardProps, 'cells'> & { of: EmbeddingOutline }): ReactElement {
  const { reply, isOutdated } = useQuery(
    { of, point: card.point },
    (args, signal) => resultOf(() => ask('embeddingPoint', args, signal)),
    { isFixed: true },
  );
  return <PointCard {...card} cells={isOutdated ? undefined : reply?.cells} />;
}

interface PointListProps {
  title: string;
  faces: PointFaces;
  rows: { point: number; note: ReactNode }[];
  onChoose(point: number): void;
}

export function PointList({ title, faces, rows, onChoose }: PointListProps): ReactElement {
  return (
    <>
      <p className="muted" role="status">
        {title}
      </p>
      <ul className="point-list" aria-label={title}>
        {rows.map(({ point, note }) => (
          <li key={point}>
            <button type="button" className="row" title={`#${point}`} onClick={() => onChoose(point)}>
              <Face faces={faces} point={point} />
              <span className="clip grow">{nameOf(faces.labels, point)}</span> <span className="muted">{note}</span>
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
