import { lastRankIn } from '../sources/rank-names';
import type { ArtifactEntry, Catalog } from './catalog';
import { directoryOf } from './file-names';
import { groupBy } from './multimap';
import { compareNatural } from './natural-order';
import { idAt, partsOfId } from './run-id';

/** The traces of one job, of all its ranks and cycles. Their names alone decide which belong together. */
export interface ProfileJob {
  id: string;
  name: string;
  traces: ArtifactEntry[];
  /** The ids of the runs that logged beside them. Empty where that could be several jobs' runs. */
  runs: string[];
}

const CYCLE_FOLDER = /^(iter(ation)?|step|cycle)[_-]?\d+$/i;

/** With `*` for each rank and host. */
function sharedSegmentsOf(path: string): string[] {
  const segments = path.split('/').filter((segment) => segment !== '' && segment !== '.');
  return segments.map((segment) => {
    const found = lastRankIn(segment, 'strong') ?? lastRankIn(segment, 'weak');
    return found && !/^train/i.test(found.word) ? `${found.before}${found.word}*${found.after}` : segment;
  });
}

export function profileJobsOf({ artifacts, runs }: Pick<Catalog, 'artifacts' | 'runs'>): ProfileJob[] {
  const traces = artifacts.filter(({ role }) => role === 'trace');
  if (traces.length === 0) return [];
  const sharedId = (id: string, folderOf: (path: string) => string): string => {
    const { place = -1, path = '' } = partsOfId(id) ?? {};
    return idAt(
      place,
      sharedSegmentsOf(folderOf(path))
        .filter((segment) => !CYCLE_FOLDER.test(segment))
        .join('/'),
    );
  };
  const runsAt = groupBy(runs, ({ id }) => sharedId(id, String));
  const hasSeveralLogdirs = new Set([...traces, ...runs].map(({ logdir }) => logdir)).size > 1;
  return [...groupBy(traces, ({ id }) => sharedId(id, directoryOf))]
    .map(([id, own]) => {
      const [{ logdir }, path] = [own[0], partsOfId(id)?.path];
      const name = !path ? logdir : hasSeveralLogdirs ? `${logdir}/${path}` : path;
      return { id, name, traces: own, runs: runsAt.get(nearest(id, [...runsAt.keys()]))?.map((run) => run.id) ?? [] };
    })
    .sort((a, b) => compareNatural(a.name, b.name));
}

/** The folder that shares most of the way to `id`, and strays least from it. Empty if several do. */
function nearest(id: string, folders: string[]): string {
  const own = id.replace(':', '/').split('/');
  const scored = folders.map((folder) => {
    const segments = folder.replace(':', '/').split('/');
    const shared = [...segments, undefined].findIndex((segment, at) => segment === undefined || segment !== own[at]);
    return { folder, shared, strays: segments.length - shared };
  });
  const [best, next] = scored.sort((a, b) => b.shared - a.shared || a.strays - b.strays);
  return !best?.shared || (next?.shared === best.shared && next.strays === best.strays) ? '' : best.folder;
}
