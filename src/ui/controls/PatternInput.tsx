import { type ReactElement, useId, useState } from 'react';
import { compilePattern, describePatternProblem } from '../../model/pattern';

interface PatternInputProps {
  id?: string;
  label: string;
  placeholder?: string;
  value: string;
  /** Called for valid patterns only, so the last good one stays in force. */
  onChange(pattern: string): void;
  /** Lets through text that is no valid pattern, such as part of a name. */
  isAllowed?(text: string): boolean;
  /** Shows a problem over what follows, instead of pushing that down. */
  floats?: boolean;
}

export function PatternInput({
  id,
  label,
  placeholder,
  value,
  onChange,
  isAllowed,
  floats,
}: PatternInputProps): ReactElement {
  const [bad, setBad] = useState<{ text: string; over: string; problem: string }>();
  const problemId = useId();
  const shown = bad?.over === value ? bad : undefined;
  const change = (text: string): void => {
    const { problem } = compilePattern(text);
    if (problem && !isAllowed?.(text)) return setBad({ text, over: value, problem: describePatternProblem(problem) });
    setBad(undefined);
    onChange(text);
  };
  return (
    <div className={floats ? 'pattern floats' : 'pattern'}>
      <input
        id={id}
        type="text"
        spellCheck={false}
        autoComplete="off"
        aria-label={label}
        aria-invalid={shown !== undefined}
        aria-describedby={shown && problemId}
        placeholder={placeholder ?? label}
        value={shown?.text ?? value}
        onChange={(event) => change(event.target.value)}
        onKeyDown={(event) => floats && event.key === 'Escape' && change('')}
      />
      {shown && (
        <p id={problemId} className="pattern-problem" role="alert">
          {shown.problem}
        </p>
      )}
    </div>
  );
}
