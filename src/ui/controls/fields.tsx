import { X } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';

export type Options<Value extends string> = readonly (readonly [value: Value, label: string])[];

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: Options<Value>;
  onChange(value: Value): void;
}

export function Field({ label, children }: { label: string; children: ReactNode }): ReactElement {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

/** A value that is not among the options, as from a view made on other logs, is kept and shown as absent. */
export function Select<Value extends string>(props: ChoiceProps<Value> & { hidesLabel?: boolean }): ReactElement {
  const { label, value, options, onChange, hidesLabel } = props;
  const select = (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as Value)}>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
      {!options.some(([option]) => option === value) && <option value={value}>{value} (absent)</option>}
    </select>
  );
  return hidesLabel ? select : <Field label={label}>{select}</Field>;
}

export function Segmented<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): ReactElement {
  return (
    <div className="segmented" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}

export function Check(props: { label: string; isOn: boolean; onChange(isOn: boolean): void }): ReactElement {
  return (
    <label className="check">
      <input type="checkbox" checked={props.isOn} onChange={(event) => props.onChange(event.target.checked)} />
      {props.label}
    </label>
  );
}

export function Chip(props: { children: ReactNode; removeLabel: string; onRemove(): void }): ReactElement {
  return (
    <span className="chip">
      <span className="clip">{props.children}</span>
      <button type="button" aria-label={props.removeLabel} title={props.removeLabel} onClick={props.onRemove}>
        <X aria-hidden />
      </button>
    </span>
  );
}
