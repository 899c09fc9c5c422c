import { type KeyboardEvent, type ReactElement, useId, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { completeAt } from '../../../analysis/formula/completion';
import { parseFormula } from '../../../analysis/formula/parse';
import { describePatternProblem } from '../../../model/pattern';
import { selectScalarTags } from '../../../store/selectors/sections';
import { useStore } from '../../../store/store';

interface FormulaInputProps {
  label: string;
  value: string;
  /** Called with whatever is typed, valid or not. */
  onChange(formula: string): void;
}

export function FormulaInput({ label, value, onChange }: FormulaInputProps): ReactElement {
  const scalars = useStore(selectScalarTags);
  const tags = useMemo(() => [...scalars.keys()], [scalars]);
  const input = useRef<HTMLInputElement>(null);
  // As typed, with the spaces around it.
  const [text, setText] = useState(value);
  if (text.trim() !== value.trim()) setText(value);
  /** Undefined while no completions are offered. */
  const [caret, setCaret] = useState<number>();
  const [active, setActive] = useState(0);
  const nextCaret = useRef<number>(undefined);
  const id = useId();

  const problemWith = (formula: string): string | undefined => {
    if (!formula.trim()) return undefined;
    const parsed = parseFormula(formula, (tag) => scalars.has(tag));
    if (parsed.problem) return describePatternProblem(parsed.problem);
    const absent = parsed.formula.tags.find((tag) => !scalars.has(tag));
    return absent === undefined
      ? undefined
      : describePatternProblem({
          message: `No scalar is named “${absent}”`,
          position: Math.max(0, formula.indexOf(absent)),
        });
  };
  const change = (next: string, at: number | undefined): void => {
    setText(next);
    setCaret(at);
    setActive(0);
    onChange(next.trim());
  };
  const { from, to, options: found } = completeAt(text, caret ?? 0, tags);
  const isComplete = found.length === 1 && found[0].insert === text.slice(from, to);
  const options = caret === undefined || isComplete ? [] : found;
  const accept = (insert: string): void => {
    nextCaret.current = from + insert.length;
    change(text.slice(0, from) + insert + text.slice(to), insert.endsWith('(') ? nextCaret.current : undefined);
  };
  useLayoutEffect(() => {
    if (nextCaret.current !== undefined) input.current?.setSelectionRange(nextCaret.current, nextCaret.current);
    nextCaret.current = undefined;
  });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (options.length === 0) return;
    if (event.key === 'ArrowDown' || event.key === 'ArrowUp')
      setActive((active + options.length + (event.key === 'ArrowUp' ? -1 : 1)) % options.length);
    else if (event.key === 'Enter') accept(options[active].insert);
    else if (event.key === 'Escape') setCaret(undefined);
    else return;
    event.preventDefault();
  };
  const problem = problemWith(text);
  return (
    <div className="pattern formula">
      <input
        ref={input}
        type="text"
        role="combobox"
        spellCheck={false}
        autoComplete="off"
        placeholder="such as a / (a + b)"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={options.length > 0}
        aria-controls={`${id}-options`}
        aria-activedescendant={options.length > 0 ? `${id}-${active}` : undefined}
        aria-invalid={problem !== undefined && options.length === 0}
        aria-describedby={problem && `${id}-problem`}
        value={text}
        onChange={({ target }) => change(target.value, target.selectionStart ?? undefined)}
        onKeyDown={onKeyDown}
        onBlur={() => setCaret(undefined)}
      />
      {problem && options.length === 0 && (
        <p id={`${id}-problem`} className="pattern-problem">
          {problem}
        </p>
      )}
      <ul
        id={`${id}-options`}
        className="completions"
        role="listbox"
        aria-label="Completions"
        hidden={options.length === 0}
      >
        {options.map((option, index) => (
          <li
            key={index}
            id={`${id}-${index}`}
            className="clip"
            role="option"
            aria-selected={index === active}
            onMouseDown={(event) => (event.preventDefault(), accept(option.insert))}
          >
            {option.label}
          </li>
        ))}
      </ul>
    </div>
  );
}
