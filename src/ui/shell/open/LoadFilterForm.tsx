import { type ReactElement, useState } from 'react';
import type { LoadFilter } from '../../../model/load-filter';
import { setFilter } from '../../../store/opening';
import { useStore } from '../../../store/store';
import { Button } from '../../controls/Button';
import { Field } from '../../controls/fields';
import { focusMistake } from '../../controls/mistakes';
import { PatternInput } from '../../controls/PatternInput';

const FIELDS: [keyof LoadFilter, label: string, example: string][] = [
  ['runs', 'Only runs', 'gpu_[0-7]$'],
  ['excludeRuns', 'But not runs', 'debug'],
  ['tags', 'Only tags', 'Loss|_time'],
  ['excludeTags', 'But not tags', '^gradients/'],
];

export default function LoadFilterForm(): ReactElement {
  const applied = useStore((state) => state.filter);
  const [draft, setDraft] = useState(applied);
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        if (!focusMistake(event.currentTarget)) setFilter(draft);
      }}
    >
      {FIELDS.map(([field, label, example]) => (
        <Field key={field} label={label}>
          <PatternInput
            label={label}
            placeholder={`such as ${example}`}
            value={draft[field] ?? ''}
            onChange={(pattern) => setDraft({ ...draft, [field]: pattern })}
          />
        </Field>
      ))}
      <div className="row">
        <span className="grow small muted">Regular expressions. What they leave out is not loaded.</span>
        <Button type="submit" disabled={FIELDS.every(([field]) => (draft[field] ?? '') === (applied[field] ?? ''))}>
          Apply
        </Button>
      </div>
    </form>
  );
}
