import { type ReactElement, useMemo } from 'react';
import type { TagStatistic } from '../../../analysis/experiments/run-columns';
import { selectActiveFindings, selectDrawnOver, selectVisibleRuns } from '../../../store/selectors/runs';
import { selectScalarTags } from '../../../store/selectors/sections';
import { useStore } from '../../../store/store';
import { toggled } from '../../../store/view/view-actions';
import { Chip, type Options, Select } from '../../controls/fields';
import { Stallable } from '../../controls/Stallable';
import { TagPicker } from '../../controls/TagPicker';
import { FindingsBar } from '../../diagnosis/FindingsBar';
import { PanelGrid } from '../../panels/PanelGrid';
import { Toolbar } from '../../shell/toolbar/Toolbar';
import { RankTable, setRanksTab } from './RankTable';
import './ranks.css';

const DEFAULT_RUNS = 4;
const DEFAULT_TAGS = 3;
const STATISTICS: Options<Exclude<TagStatistic['statistic'], 'lastStep'>> = [
  ['median', 'Median'],
  ['mean', 'Mean'],
  ['last', 'Last'],
  ['min', 'Least'],
  ['max', 'Greatest'],
];

/** Until the user chooses, the table and the matrix lead with what the findings name. */
export function RanksTab(): ReactElement {
  const { runs: ownRuns, tags: ownTags, statistic = 'median' } = useStore(({ view }) => view.ranksTab);
  const [visible, leading, findings, scalars] = [
    useStore(selectVisibleRuns),
    useStore(selectDrawnOver),
    useStore(selectActiveFindings),
    useStore(selectScalarTags),
  ];
  const hasRanks = useStore(({ catalog }) => catalog.groups.length > 0);
  const isZoomed = useStore(({ view }) => view.zoom?.axis === 'step');
  const chosen = useMemo(() => {
    const wanted =
      ownRuns ??
      [...new Set([...leading.filter((run) => visible.has(run)).slice(0, DEFAULT_RUNS - 1), ...visible])].slice(
        0,
        DEFAULT_RUNS,
      );
    return [...visible].filter((run) => wanted.includes(run));
  }, [ownRuns, leading, visible]);
  const tags =
    ownTags ?? [...new Set([...findings.flatMap((finding) => finding.tags), ...scalars.keys()])].slice(0, DEFAULT_TAGS);
  const noun = hasRanks ? 'Rank' : 'Run';
  return (
    <>
      <Toolbar hasModes={false} />
      <FindingsBar />
      {visible.size > 0 && (
        <div className="tab-page rank-summary">
          <div className="row wrap">
            <Select
              label="Statistic"
              hidesLabel
              value={statistic}
              options={STATISTICS}
              onChange={(statistic) => setRanksTab({ statistic })}
            />
            <span className="muted">{isZoomed ? 'in the zoomed range of' : 'of'}</span>
            {tags.map((tag) => (
              <Chip
                key={tag}
                removeLabel={`Remove the column ${tag}`}
                onRemove={() => setRanksTab({ tags: toggled(tags, tag) })}
              >
                {tag}
              </Chip>
            ))}
            <TagPicker label="Add a tag" floats onPick={(tag) => setRanksTab({ tags: [...new Set([...tags, tag])] })} />
            <span className="small muted toolbar-end">
              {!hasRanks && 'These logs have no ranks, so runs take their place. '}Each ticked row has a column of
              charts below.
            </span>
          </div>
          <Stallable>
            <RankTable
              noun={noun}
              chosen={chosen}
              wanted={tags.map((tag) => ({ tag, statistic, countsNonFinite: true }))}
            />
          </Stallable>
        </div>
      )}
      {chosen.length > 0 || visible.size === 0 ? (
        <PanelGrid matrixRuns={chosen} />
      ) : (
        <p className="message">Tick a row above to give it a column here.</p>
      )}
    </>
  );
}
