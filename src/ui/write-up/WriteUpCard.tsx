import { ArrowLeft, ArrowRight, Ellipsis, type LucideIcon, Pencil, Trash2 } from 'lucide-react';
import { lazy, type ReactElement, type ReactNode, Suspense } from 'react';
import { formatCount } from '../../analysis/format-number';
import { pagePart } from '../../store/page-parts';
import { headingOf } from '../../store/selectors/write-up';
import { useStore } from '../../store/store';
import { movePin } from '../../store/view/view-actions';
import { removeWriteUp } from '../../store/view/write-up';
import { Button, IconButton } from '../controls/Button';
import { ErrorBoundary } from '../controls/ErrorBoundary';
import { Popover } from '../controls/overlays';
import { Stallable } from '../controls/Stallable';
import type { TileSize } from '../panels/panel-kind';
import { dragProps, dropProps } from '../panels/reordering';
import { TextBlock } from '../panels/text/TextBlock';
import { editNote } from './NoteDialog';

const PinnedComparison = lazy(
  pagePart(async () => ({ default: (await import('./PinnedComparison')).PinnedComparison })),
);

/** A note takes a chart's place, and a table a row. */
export const writeUpTiles = (id: string): { size: TileSize; count: number } | undefined =>
  id.startsWith('table:') ? { size: { width: 960, height: 250, maxRows: 1 }, count: 1 } : undefined;

/** A note or a comparison on the dashboard. */
export function WriteUpCard({ id }: { id: string }): ReactElement {
  const note = useStore(({ view }) => view.notes.find((each) => each.id === id));
  const table = useStore(({ view }) => view.tables.find((each) => each.id === id));
  const title = table ? 'Comparison' : note?.step === undefined ? 'Note' : `Note at step ${formatCount(note.step)}`;
  return (
    <figure className="panel card write-up" aria-label={note ? `Note: ${headingOf(note)}` : title} {...dropProps(id)}>
      <div className="panel-head row" {...dragProps(id)}>
        <h3 className="row grow">{title}</h3>
        <div className="panel-actions">
          {note && <IconButton icon={Pencil} label="Edit the note" onClick={() => editNote(note)} />}
          <Popover label={`Options for ${title}`} trigger={<IconButton icon={Ellipsis} label="Options" />}>
            {(close) => <Menu id={id} close={close} />}
          </Popover>
        </div>
      </div>
      {note && (
        <div className="note-body" role="group" aria-label="Text" tabIndex={0}>
          <TextBlock block={{ kind: 'markdown', text: note.text }} />
        </div>
      )}
      {table && (
        <Stallable>
          <ErrorBoundary what="This table">
            <Suspense>
              <PinnedComparison table={table} />
            </Suspense>
          </ErrorBoundary>
        </Stallable>
      )}
    </figure>
  );
}

function Menu({ id, close }: { id: string; close(): void }): ReactElement {
  const pins = useStore(({ view }) => view.pins);
  const position = pins.indexOf(id);
  const item = (icon: LucideIcon, label: string, act: () => void): ReactNode => (
    <Button look="quiet" icon={icon} onClick={() => (close(), act())}>
      {label}
    </Button>
  );
  return (
    <div className="menu">
      {position > 0 && item(ArrowLeft, 'Move earlier', () => movePin(id, position - 1))}
      {position < pins.length - 1 && item(ArrowRight, 'Move later', () => movePin(id, position + 1))}
      {item(Trash2, 'Delete', () => removeWriteUp(id))}
    </div>
  );
}
