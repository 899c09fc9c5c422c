import { type ReactElement, useMemo } from 'react';
import type { RunEntry } from '../../../model/catalog';
import { type Grouping, groupRuns } from '../../../model/grouping';
import { namingSettingsOf } from '../../../model/setting-roles';
import { selectGroups } from '../../../store/selectors/runs';
import { updateView, useStore } from '../../../store/store';
import { setJoinsResumed } from '../../../store/view/view-actions';
import { Check, Chip, type Options, Select } from '../../controls/fields';
import { PatternInput } from '../../controls/PatternInput';

const HPARAM = 'hparam:';

/** The hyperparameters that tell at least two runs apart. */
function varyingHparams(runs: readonly RunEntry[]): string[] {
  const values = new Map<string, Set<unknown>>();
  for (const { hparams } of runs)
    for (const { name, value } of hparams) values.set(name, (values.get(name) ?? new Set()).add(value));
  const naming = namingSettingsOf(runs);
  return [...values].flatMap(([name, own]) => (own.size > 1 && !naming.has(name) ? [name] : []));
}

function groupingOf(choice: string): Grouping {
  if (choice.startsWith(HPARAM)) return { by: 'hparam', name: choice.slice(HPARAM.length) };
  return choice === 'pattern'
    ? { by: choice, pattern: '' }
    : { by: choice as 'variants' | 'ranks' | 'none' | 'folder' };
}

export function GroupBy(): ReactElement {
  const { runs, groups: rankGroups, tagsHoldRanks, resumes } = useStore((state) => state.catalog);
  const grouping = useStore(({ view }) => view.grouping);
  const ranksFromTags = useStore(({ view }) => view.ranksFromTags);
  const colorBy = useStore(({ view }) => view.colorBy);
  const groupCount = useStore((state) => selectGroups(state).length);
  const hparams = useMemo(() => varyingHparams(runs), [runs]);
  const joinsResumed = useStore(({ view }) => view.joinsResumed);
  const hasRanks = rankGroups.length > 0;
  const hasSeeds = useMemo(() => groupRuns({ runs, groups: [] }, { by: 'auto' }).length > 0, [runs]);
  const options: Options<string> = [
    ...(hasRanks ? [['ranks', 'Job'] as const] : []),
    ...(hasSeeds || grouping.by === 'variants' ? [['variants', 'Variant'] as const] : []),
    ['none', 'Nothing'],
    ['folder', 'Folder'],
    ['pattern', 'A pattern…'],
    ...hparams.map((name) => [HPARAM + name, name] as const),
  ];
  const byJob = hasRanks ? 'ranks' : 'none';
  const values: Partial<Record<Grouping['by'], string>> = {
    auto: hasSeeds && !hasRanks ? 'variants' : byJob,
    ranks: byJob,
  };
  const value = grouping.by === 'hparam' ? HPARAM + grouping.name : (values[grouping.by] ?? grouping.by);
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
      {grouping.by === 'hparam' && <MoreSettings grouping={grouping} hparams={hparams} />}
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
              {grouping.pattern
                ? 'No run matches.'
                : 'Runs form a group if the part in parentheses is the same in their names.'}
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
      {(resumes.length > 0 || runs.some(({ stages }) => stages)) && (
        <Check label="Join resumed runs" isOn={joinsResumed} onChange={setJoinsResumed} />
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

function MoreSettings({
  grouping,
  hparams,
}: {
  grouping: Extract<Grouping, { by: 'hparam' }>;
  hparams: string[];
}): ReactElement {
  const { name: first, others = [] } = grouping;
  const set = (names: string[]): void =>
    updateView({ grouping: { ...grouping, others: names.length > 0 ? names : undefined } });
  const rest = hparams.filter((name) => name !== first && !others.includes(name));
  return (
    <>
      {rest.length > 0 && (
        <Select
          label="And by"
          value=""
          options={[
            ['', others.length > 0 ? 'One more…' : 'Nothing else'],
            ...rest.map((name) => [name, name] as const),
          ]}
          onChange={(name) => set([...others, name])}
        />
      )}
      {others.length > 0 && (
        <div className="row wrap">
          {others.map((name) => (
            <Chip
              key={name}
              removeLabel={`Do not group by ${name}`}
              onRemove={() => set(others.filter((each) => each !== name))}
            >
              {name}
            </Chip>
          ))}
        </div>
      )}
    </>
  );
}
