import { type ReactElement, useRef, useState } from 'react';
import { useStore } from '../../store/store';
import type { Note } from '../../store/view/view';
import { saveNote } from '../../store/view/write-up';
import { Button } from '../controls/Button';
import { focusMistake } from '../controls/mistakes';
import { NumberInput } from '../controls/NumberInput';
import { Dialog, showDialog } from '../controls/overlays';
import { revealPanel } from '../panels/reveal';
import './write-up.css';

/** Without a note, it writes a new one, at the pinned step if there is one. */
export function editNote(note?: Note): void {
  showDialog((onClose) => <NoteDialog note={note} onClose={onClose} />);
}

function NoteDialog({ note, onClose }: { note: Note | undefined; onClose(): void }): ReactElement {
  const [text, setText] = useState(note?.text ?? '');
  const [step, setStep] = useState(() => (note ? note.step : useStore.getState().view.pinnedStep));
  const stepField = useRef<HTMLDivElement>(null);
  // A stray Escape, or a click beside the dialog, must not cost what was written.
  const keep = (): void => {
    if (text.trim()) revealPanel(saveNote({ id: note?.id, text, step }));
    onClose();
  };
  return (
    <Dialog title={note ? 'Edit the note' : 'New note'} onClose={keep}>
      <textarea
        className="note-text"
        aria-label="Text, in Markdown"
        placeholder="What did you find? Markdown works."
        rows={9}
        data-autofocus
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <div className="row wrap">
        <div ref={stepField} className="field grow" role="group" aria-label="Step">
          <span>Pin to step</span>
          <NumberInput label="Pin to step" placeholder="none" value={step} onChange={setStep} />
        </div>
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" disabled={!text.trim()} onClick={() => focusMistake(stepField.current) || keep()}>
          Save
        </Button>
      </div>
    </Dialog>
  );
}
