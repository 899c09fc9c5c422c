import { type ClipboardEvent, type ComponentProps, type ReactNode, useEffect, useRef } from 'react';
import { flushSync } from 'react-dom';
import { formatCount } from '../../analysis/format-number';
import { notify } from '../../store/store';

// Nothing that is typed is lost or changed in silence. Text that a field cannot use stays in it with the reason, keeps
// its form from being sent, and is reported if the field goes away.

interface MistakeProps {
  id: string;
  /** A sentence. */
  problem: string | undefined;
  /** Over what follows, instead of pushing that down. */
  floats?: boolean;
}

export function Mistake({ id, problem, floats }: MistakeProps): ReactNode {
  return (
    problem && (
      <span id={id} className={floats ? 'pattern-problem floats' : 'pattern-problem'} role="alert">
        {problem}
      </span>
    )
  );
}

/** Calls the latest `act` on unmount. A field in a menu that closes gets no blur event, so this is its last chance. */
export function useOnLeave(act: () => void): void {
  const latest = useRef(act);
  useEffect(() => {
    latest.current = act;
  });
  useEffect(() => () => latest.current(), []);
}

export function reportUnused(label: string, text: string, problem: string | undefined): void {
  if (problem && text.trim()) notify('info', `${label}: “${text}” was not used. ${problem}`);
}

/** Blurs the focused field so that it takes in its text, then focuses the first invalid one. False if there is none. */
export function focusMistake(form: Element | null): boolean {
  const { activeElement: field } = document;
  if (field instanceof HTMLInputElement) flushSync(() => field.blur());
  const mistaken = form?.querySelector<HTMLElement>('[aria-invalid=true]');
  (mistaken ?? (field instanceof HTMLInputElement ? field : undefined))?.focus();
  return Boolean(mistaken);
}

/** For a field of limited length, which the browser would cut a paste to without a word. */
export function limitedTo(maxLength: number): ComponentProps<'input'> {
  return {
    maxLength,
    onPaste({
      currentTarget: { value, selectionStart, selectionEnd },
      clipboardData,
    }: ClipboardEvent<HTMLInputElement>) {
      const length =
        value.length - ((selectionEnd ?? 0) - (selectionStart ?? 0)) + clipboardData.getData('text').length;
      if (length > maxLength)
        notify('info', `The text was cut, since this field takes ${formatCount(maxLength)} characters.`);
    },
  };
}
