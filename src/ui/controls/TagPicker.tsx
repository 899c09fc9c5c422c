import { type ReactElement, useId, useMemo, useState } from 'react';
import { selectScalarTags } from '../../store/selectors/sections';
import { useStore } from '../../store/store';

const MAX_SUGGESTIONS = 50;

/** Picks a scalar tag from any number of them: it suggests those that hold what is typed. */
export function TagPicker({ label, onPick }: { label: string; onPick(tag: string): void }): ReactElement {
  const tags = useStore(selectScalarTags);
  const [text, setText] = useState('');
  const listId = useId();
  const suggestions = useMemo(
    () => [...tags.keys()].filter((tag) => tag.toLowerCase().includes(text.toLowerCase())).slice(0, MAX_SUGGESTIONS),
    [tags, text],
  );
  const pick = (tag: string): void => {
    onPick(tag);
    setText('');
  };
  return (
    <>
      <input
        type="text"
        list={listId}
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        autoComplete="off"
        value={text}
        onChange={({ target: { value }, nativeEvent }) => {
          // A typed `loss` may be on its way to `loss/reg`; one chosen from the list is meant.
          const isTyped = /^(insertText|delete)/.test((nativeEvent as InputEvent).inputType ?? '');
          if (tags.has(value) && !isTyped) pick(value);
          else setText(value);
        }}
        onKeyDown={(event) => {
          const tag = tags.has(text) ? text : text ? suggestions[0] : undefined;
          if (event.key === 'Enter' && tag !== undefined) pick(tag);
        }}
      />
      <datalist id={listId}>
        {suggestions.map((tag) => (
          <option key={tag} value={tag} />
        ))}
      </datalist>
    </>
  );
}
