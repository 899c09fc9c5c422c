import { type ReactElement, useState } from 'react';
import { isHigherBetter } from '../../../model/tag-meaning';
import type { RunsColumn } from '../../../analysis/experiments/run-columns';
import { useStore } from '../../../store/store';
import { Button } from '../../controls/Button';
import { Select } from '../../controls/fields';
import { focusMistake } from '../../controls/mistakes';
import { NumberInput, type NumberRule } from '../../controls/NumberInput';
import { setRunsTab } from './runs-view';

const USUAL_COUNT = 5;
const COUNTS: NumberRule = {
  isAllowed: (count) => Number.isInteger(count) && count > 0,
  words: 'a whole number, 1 or more',
  isRequired: true,
};

export function KeepBest({ columns, onDone }: { columns: RunsColumn[]; onDone(): void }): ReactElement {
  const { best, sort } = useStore(({ view }) => view.runsTab);
  const offered = columns.filter(({ source }) => source !== 'hparam');
  const guessFor = (id: string | undefined): { column: string; isGreatest: boolean } => {
    const column = offered.find((each) => each.id === id) ?? offered[0];
    return { column: column.id, isGreatest: column.id.startsWith('max:') || isHigherBetter(column.name) };
  };
  const [draft, setDraft] = useState(best ?? { count: USUAL_COUNT, ...guessFor(sort?.column) });
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        if (focusMistake(event.currentTarget)) return;
        setRunsTab({ best: draft, sort: { column: draft.column, isDescending: draft.isGreatest } });
        onDone();
      }}
    >
      <div className="field">
        <span aria-hidden>How many</span>
        <NumberInput
          label="How many"
          value={draft.count}
          rule={COUNTS}
          onChange={(count = USUAL_COUNT) => setDraft({ ...draft, count })}
        />
      </div>
      <Select
        label="Judged by"
        value={draft.column}
        options={offered.map(({ id, title }) => [id, title] as const)}
        onChange={(id) => setDraft({ ...draft, ...guessFor(id) })}
      />
      <Select
        label="Better is"
        value={draft.isGreatest ? 'higher' : 'lower'}
        options={[
          ['lower', 'Lower'],
          ['higher', 'Higher'],
        ]}
        onChange={(better) => setDraft({ ...draft, isGreatest: better === 'higher' })}
      />
      <div className="row end">
        <Button type="submit" look="primary">
          Keep
        </Button>
      </div>
    </form>
  );
}
