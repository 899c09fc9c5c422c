import { lruMemoize } from 'reselect';
import { allClearOf, coverageOf } from '../../analysis/jobs/coverage';
import type { JobStatus } from '../../analysis/jobs/status';
import type { Catalog } from '../../model/catalog';
import type { RunGroup } from '../../model/grouping';
import { type JobEntry, jobsIn } from '../../model/jobs';
import { groupBy } from '../../model/multimap';
import type { RunFinding } from '../../protocol/changes';
import type { State } from '../store';
import { selectGroups, selectUndismissed } from './runs';

/** At least this many similar findings are merged into one row. */
const LEAST_MERGED = 3;
/** With more rows than this, findings of one kind are merged even if their tags differ. */
const MOST_ROWS = 8;

/** Groups findings, which come worst first, into the rows of the list. Rows and their contents keep that order. */
function mergeAlike(findings: readonly RunFinding[]): RunFinding[][] {
  const rowsBy = (keyOf: (finding: RunFinding) => string): RunFinding[][] =>
    [...groupBy(findings, keyOf).values()]
      .flatMap((alike) => (alike.length >= LEAST_MERGED ? [alike] : alike.map((finding) => [finding])))
      .sort(([a], [b]) => b.severity - a.severity);
  // A job that has fallen silent is of kind `stall` too. Its severity keeps it apart from stalls that have ended.
  const classOf = ({ kind, severity }: RunFinding): string => `${kind} ${Math.floor(severity)}`;
  const rows = rowsBy((finding) => `${classOf(finding)} ${finding.tags[0]}`);
  return rows.length > MOST_ROWS ? rowsBy(classOf) : rows;
}

const rowsOf = lruMemoize(mergeAlike);

export const selectFindingRows = (state: State): RunFinding[][] => rowsOf(selectUndismissed(state));

const membersGetterOf = lruMemoize((groups: RunGroup[], ofRanks: Catalog['groups']) => {
  const members = new Map([
    ...ofRanks.map(({ id, members: own }): [string, string[]] => [id, own.map(({ run }) => run)]),
    ...groups.map(({ id, runs }): [string, string[]] => [id, runs]),
  ]);
  return ({ groupId }: RunFinding): string[] => members.get(groupId) ?? [groupId];
});

/** Gives the runs of a finding's group, blamed or not. */
export const selectMembersOf = (state: State): ((finding: RunFinding) => string[]) =>
  membersGetterOf(selectGroups(state), state.catalog.groups);

const entriesOf = lruMemoize((runs: Catalog['runs'], resumes: Catalog['resumes']) => jobsIn({ runs, resumes }));

export const selectJobEntries = ({ catalog }: State): JobEntry[] => entriesOf(catalog.runs, catalog.resumes);

const allClearFor = lruMemoize(
  (groups: RunGroup[], entries: JobEntry[], jobs: JobStatus[] | undefined) => jobs && coverageOf(groups, entries, jobs),
);

/**
 * The sentence for logs without findings. `isThorough` is false if they could be checked only for NaNs. Undefined until
 * the search has ended.
 */
export function selectAllClear(state: State): { text: string; isThorough: boolean } | undefined {
  const coverage = allClearFor(selectGroups(state), selectJobEntries(state), state.jobs);
  return coverage && { text: allClearOf(coverage), isThorough: coverage.judged + coverage.compared.length > 0 };
}
