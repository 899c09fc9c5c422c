import { type ReactElement, useId, useState } from 'react';
import { Mistake, reportUnused, useOnLeave } from './mistakes';

/** Which numbers a field takes, and the same in words, such as "a number from 0 to 1". */
export interface NumberRule {
  isAllowed(value: number): boolean;
  words: string;
  isRequired?: boolean;
}

const ANY_NUMBER: NumberRule = { isAllowed: () => true, words: 'a number, such as 0.5 or 1e-3' };

interface NumberInputProps {
  label: string;
  value: number | undefined;
  placeholder?: string;
  rule?: NumberRule;
  /** Called for a valid number, and with undefined for an empty field. */
  onChange(value: number | undefined): void;
}

/** Also takes a typographic minus, and the decimal comma in `0,5`. */
const parse = (text: string): number => Number(text.replace('−', '-').replace(/^(-?0),/, '$1.'));

/**
 * Applies each valid number as it is typed. If the text becomes invalid, the value from before the typing returns: so
 * typing a refused 5000 does not leave 500 behind. The message appears under the enclosing `.field`.
 */
export function NumberInput({
  label,
  value,
  placeholder,
  rule = ANY_NUMBER,
  onChange,
}: NumberInputProps): ReactElement {
  const [draft, setDraft] = useState<{ text: string; before: number | undefined }>();
  const id = useId();
  const isValid = (text: string): boolean =>
    text.trim() ? Number.isFinite(parse(text)) && rule.isAllowed(parse(text)) : !rule.isRequired;
  const problem = draft && !isValid(draft.text) ? `Type ${rule.words}.` : undefined;
  // Another control, such as a slider, has set the value since.
  if (problem && draft?.before !== value) setDraft(undefined);
  useOnLeave(() => reportUnused(label, draft?.text ?? '', problem));
  // `1e-` is on its way to being a number, so it is no mistake until the field is left.
  const [hasFocus, setHasFocus] = useState(false);
  const isUnfinished = hasFocus && /^[-−]?\.?$|\de[-+]?$/i.test(draft?.text ?? '');
  return (
    <>
      <input
        type="text"
        className="number"
        aria-label={label}
        aria-invalid={problem !== undefined}
        aria-describedby={problem && id}
        placeholder={placeholder}
        value={draft?.text ?? value ?? ''}
        onFocus={() => setHasFocus(true)}
        onBlur={() => (setHasFocus(false), problem || setDraft(undefined))}
        onKeyDown={({ key }) => key === 'Escape' && setDraft(undefined)}
        onChange={({ target: { value: text } }) => {
          const before = draft ? draft.before : value;
          setDraft({ text, before });
          if (isValid(text)) onChange(text.trim() ? parse(text) : undefined);
          else if (value !== before) onChange(before);
        }}
      />
      <Mistake id={id} problem={isUnfinished ? undefined : problem} floats />
    </>
  );
}
