import type { ReactElement } from 'react';
import { plural } from '../../analysis/format-number';
import { describeProgress } from '../../analysis/jobs/summary';
import type { Catalog } from '../../model/catalog';
import { selectGroups } from '../../store/selectors/runs';
import { useStore } from '../../store/store';

function describeRuns({ runs, groups }: Catalog, jobs: number, variants: number): string {
  const hosts = new Set(runs.map(({ host }) => host)).size;
  const areRanks = groups.length > 0 && runs.every(({ group }) => group);
  return [
    plural(runs.length, areRanks ? 'rank' : 'run'),
    areRanks && hosts > 1 && `on ${plural(hosts, 'host')}`,
    variants > 1 ? `in ${plural(variants, 'variant')}` : jobs > 1 && jobs < runs.length && `in ${plural(jobs, 'job')}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** What is open, and how it is going. It keeps to one line, so that the charts stay put when the jobs' states arrive. */
export function StatusLine(): ReactElement {
  const [catalog, jobs = []] = [useStore((state) => state.catalog), useStore((state) => state.jobs)];
  const variants = useStore((state) => selectGroups(state).filter(({ isVariant }) => isVariant).length);
  const [what, how] = [`${describeRuns(catalog, jobs.length, variants)}.`, describeProgress(jobs)];
  return (
    <p className="status-line clip" title={`${what} ${how}`}>
      <strong>{what}</strong> {how}
    </p>
  );
}
