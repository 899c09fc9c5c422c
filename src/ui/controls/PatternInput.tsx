import { type ReactElement, useId, useState } from 'react';
import { compilePattern, describePatternProblem } from '../../model/pattern';
import { Mistake, reportUnused, useOnLeave } from './mistakes';

interface PatternInputProps {
  id?: string;
  label: string;
  placeholder?: string;
  value: string;
  /** Called for valid patterns only, so the last good one stays in force. */
  onChange(pattern: string): void;
  /** Lets through text that is no valid pattern, such as part of a name. */
  isAllowed?(text: string): boolean;
  /** Passes on a bad pattern too, for an owner that keeps it as typed. */
  keepsMistakes?: boolean;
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
  keepsMistakes,
  floats,
}: PatternInputProps): ReactElement {
  const [bad, setBad] = useState<{ text: string; over: string; problem: string }>();
  const problemId = useId();
  const shown = bad?.over === value ? bad : undefined;
  useOnLeave(() => reportUnused(label, shown?.text ?? '', shown?.problem));
  const problemWith = (text: string): string | undefined => {
    const { problem } = compilePattern(text);
    return problem && !isAllowed?.(text) ? describePatternProblem(problem) : undefined;
  };
  const problem = keepsMistakes ? problemWith(value) : shown?.problem;
  const change = (text: string): void => {
    const problem = keepsMistakes ? undefined : problemWith(text);
    if (problem) return setBad({ text, over: value, problem });
    setBad(undefined);
    onChange(text);
  };
  return (
    <div className="pattern">
      <input
        id={id}
        type="text"
        spellCheck={false}
        autoComplete="off"
        aria-label={label}
        aria-invalid={problem !== undefined}
        aria-describedby={problem && problemId}
        placeholder={placeholder ?? label}
        value={shown?.text ?? value}
        onChange={(event) => change(event.target.value)}
        onKeyDown={(event) => floats && event.key === 'Escape' && change('')}
      />
      <Mistake id={problemId} problem={problem} floats={floats} />
    </div>
  );
}
