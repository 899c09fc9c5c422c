import { type ReactElement, useMemo } from 'react';
import type { RunEntry } from '../../../model/catalog';
import type { Grouping } from '../../../model/grouping';
import { selectGroups } from '../../../store/selectors/runs';
import { updateView, useStore } from '../../../store/store';
import { Check, type Options, Select } from '../../controls/fields';
import { PatternInput } from '../../controls/PatternInput';

const HPARAM = 'hparam:';

/** The hyperparameters that tell at least two runs apart. */
function varyingHparams(runs: readonly RunEntry[]): string[] {
  const values = new Map<string, Set<unknown>>();
  for (const { hparams } of runs)
    for (const { name, value } of hparams) values.set(name, (values.get(name) ?? new Set()).add(value));
  return [...values].flatMap(([name, own]) => (own.size > 1 ? [name] : []));
}

function groupingOf(choice: string): Grouping {
  if (choice.startsWith(HPARAM)) return { by: 'hparam', name: choice.slice(HPARAM.length) };
  return choice === 'pattern' ? { by: choice, pattern: '' } : { by: choice as 'ranks' | 'none' | 'folder' };
}

export function GroupBy(): ReactElement {
  const { runs, groups: rankGroups, tagsHoldRanks } = useStore((state) => state.catalog);
  const grouping = useStore(({ view }) => view.grouping);
  const ranksFromTags = useStore(({ view }) => view.ranksFromTags);
  const colorBy = useStore(({ view }) => view.colorBy);
  const groupCount = useStore((state) => selectGroups(state).length);
  const hparams = useMemo(() => varyingHparams(runs), [runs]);
  const hasRanks = rankGroups.length > 0;
  const options: Options<string> = [
    ...(hasRanks ? [['ranks', 'Job'] as const] : []),
    ['none', 'Nothing'],
    ['folder', 'Folder'],
    ['pattern', 'A pattern…'],
    ...hparams.map((name) => [HPARAM + name, name] as const),
  ];
  const value =
    grouping.by === 'hparam' ? HPARAM + grouping.name : grouping.by === 'ranks' && !hasRanks ? 'none' : grouping.by;
  return (
    <>
      {runs.length > 1 && (
        <Select
          label="Group by"
          value={value}
          options={options}
          onChange={(choice) => updateView({ grouping: groupingOf(choice) })}
        />
      )}
      {grouping.by === 'pattern' && (
        <>
          <PatternInput
            label="Grouping pattern"
            placeholder="such as lr=([^_/]+)"
            value={grouping.pattern}
            onChange={(pattern) => updateView({ grouping: { by: 'pattern', pattern } }, 'grouping')}
          />
          {groupCount === 0 && (
            <p className="small muted">
              {grouping.pattern ? 'No run matches.' : 'Runs that agree in the part in brackets form a group.'}
            </p>
          )}
        </>
      )}
      {(hparams.length > 0 || colorBy) && (
        <Select
          label="Colour by"
          value={colorBy}
          options={[['', 'Run'], ...hparams.map((name) => [name, name] as const)]}
          onChange={(colorBy) => updateView({ colorBy })}
        />
      )}
      {(tagsHoldRanks || ranksFromTags) && (
        <Check
          label="Split by the rank in the tags"
          isOn={ranksFromTags}
          onChange={(isOn) => updateView({ ranksFromTags: isOn })}
        />
      )}
    </>
  );
}
