import type { ReactNode } from 'react';
import { formatCount } from '../../analysis/format-number';
import { headingOf } from '../../store/selectors/write-up';
import { useStore } from '../../store/store';
import type { Geometry } from '../plot/scene';

interface NoteMarksProps {
  geometry: Geometry;
  pixelOf(step: number | undefined): number | undefined;
}

/** A rule at the step of each note that has one, with the note's first words on the side that has more room. */
export function NoteMarks({ geometry: { plot }, pixelOf }: NoteMarksProps): ReactNode {
  const marks = useStore(({ view }) => view.notes).flatMap((note) => {
    const left = pixelOf(note.step);
    return left === undefined ? [] : [{ note, left }];
  });
  return marks.map(({ note, left }, at) => {
    const [before, after] = [left - plot.left, plot.left + plot.width - left];
    return (
      <div key={note.id} className="plot-rule noted" style={{ top: plot.top, height: plot.height, left }}>
        <span
          className="clip"
          title={`Step ${formatCount(note.step ?? 0)}: ${note.text}`}
          style={{ top: 16 * at, maxWidth: Math.max(before, after), [before > after ? 'right' : 'left']: 2 }}
        >
          {headingOf(note)}
        </span>
      </div>
    );
  });
}
