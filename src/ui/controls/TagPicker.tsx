import { type ReactElement, useId, useMemo, useState } from 'react';
import { formatCount } from '../../analysis/format-number';
import { selectScalarTags } from '../../store/selectors/sections';
import { useStore } from '../../store/store';
import { Mistake, reportUnused, useOnLeave } from './mistakes';

const MAX_SUGGESTIONS = 50;

interface TagPickerProps {
  label: string;
  /** Shows a problem over what follows, instead of pushing that down. */
  floats?: boolean;
  onPick(tag: string): void;
}

/** A field that suggests the scalar tags which contain the typed text. A complete name is also taken without Enter. */
export function TagPicker({ label, floats, onPick }: TagPickerProps): ReactElement {
  const tags = useStore(selectScalarTags);
  const [text, setText] = useState('');
  const [isFinished, setIsFinished] = useState(false);
  const id = useId();
  const words = text.trim().toLowerCase();
  const matches = useMemo(() => [...tags.keys()].filter((tag) => tag.toLowerCase().includes(words)), [tags, words]);
  const alike = matches.filter((tag) => tag.toLowerCase() === words);
  const named = text === '' ? undefined : tags.has(text) ? text : alike.length === 1 ? alike[0] : undefined;
  const advice =
    ['', ` Did you mean ${matches[0]}?`][matches.length] ??
    ` Choose one of the ${formatCount(matches.length)} tags that contain it.`;
  const problem = words && named === undefined ? `No scalar is named “${text.trim()}”.${advice}` : undefined;
  const pick = (tag: string): void => {
    onPick(tag);
    setText('');
  };
  const finish = (tag = named): void => (tag === undefined ? setIsFinished(true) : pick(tag));
  useOnLeave(() => (named === undefined ? reportUnused(label, text, problem) : onPick(named)));
  const shownProblem = isFinished ? problem : undefined;
  return (
    <div className="pattern tag-picker">
      <input
        type="text"
        list={`${id}-tags`}
        aria-label={label}
        aria-invalid={shownProblem !== undefined}
        aria-describedby={shownProblem && id}
        placeholder={label}
        spellCheck={false}
        autoComplete="off"
        value={text}
        onChange={({ target: { value }, nativeEvent }) => {
          // A typed `loss` may be the start of `loss/reg`, so only a name chosen from the list is taken at once.
          const isTyped = /^(insertText|delete)/.test((nativeEvent as InputEvent).inputType ?? '');
          setIsFinished(false);
          if (tags.has(value) && !isTyped) pick(value);
          else setText(value);
        }}
        onKeyDown={({ key }) => key === 'Enter' && finish(words && matches.length === 1 ? matches[0] : named)}
        onBlur={() => finish()}
      />
      <Mistake id={id} problem={shownProblem} floats={floats} />
      <datalist id={`${id}-tags`}>
        {matches.slice(0, MAX_SUGGESTIONS).map((tag) => (
          <option key={tag} value={tag} />
        ))}
      </datalist>
    </div>
  );
}
