import { directoryOf, joinPath, openerOf, rankOfFile } from './file-names';
import { addScalarsOrigin } from './folding';
import { compilePattern, describePatternProblem, type Pattern } from './pattern';

/** Unanchored patterns that say what to load. An absent or empty one leaves nothing out. */
export interface LoadFilter {
  runs?: string;
  excludeRuns?: string;
  tags?: string;
  excludeTags?: string;
}

/** In words, the first pattern that does not compile. */
export function problemWithFilter(filter: LoadFilter): string | undefined {
  for (const source of [filter.runs, filter.excludeRuns, filter.tags, filter.excludeTags]) {
    const { problem } = compilePattern(source ?? '');
    if (problem) return `The pattern “${source?.slice(0, 80)}” is not valid. ${describePatternProblem(problem)}`;
  }
  return undefined;
}

/** Tests a thing that goes by several names: one must be included, and none excluded. */
export function namesTest(include?: string, exclude?: string): (names: readonly string[]) => boolean {
  const compile = (source?: string): Pattern | undefined => (source ? compilePattern(source).pattern : undefined);
  const [included, excluded] = [compile(include), compile(exclude)];
  return (names) =>
    (!included || names.some((name) => included.test(name))) && !names.some((name) => excluded?.test(name));
}

/** Tests whether to read an event file. Matching a folder matches those inside it, where `add_scalars` writes. */
export function fileTest(filter: LoadFilter, logdir: string, isOneOfSeveral: boolean): (path: string) => boolean {
  if (!filter.runs && !filter.excludeRuns) return () => true;
  const test = namesTest(filter.runs, filter.excludeRuns);
  const isNotExcluded = namesTest(undefined, filter.excludeRuns);
  const [included, excluded] = [filter.runs, filter.excludeRuns].map((source = '') => source.replaceAll('\\', ''));
  return (path) => {
    // In a shared folder, each process is a run named `HOST.PID`. A pattern applies to that name only if it spells it
    // out, or else `gpu` and `1` would match the host and the process id of nearly every file.
    const { host, process } = openerOf(path);
    const asWriter = joinPath(directoryOf(path), process);
    if (excluded.includes(process) && !isNotExcluded([asWriter])) return false;
    // A process becomes a run only when its folder has others too, so asking for one reads all files of its host.
    const isHostAsked =
      host !== '' &&
      included
        .split(`${host}.`)
        .slice(1)
        .some((after) => /^[\d([]/.test(after));
    const dirs: string[] = [];
    for (let dir = directoryOf(path); dir; dir = directoryOf(dir)) dirs.push(dir);
    const rank = rankOfFile(path);
    const names = rank === undefined ? dirs : [...dirs, `rank_${rank}`, ...dirs.map((dir) => `${dir}/rank_${rank}`)];
    const prefixed = isOneOfSeveral ? names.map((name) => joinPath(logdir, name)) : [];
    return (isHostAsked ? isNotExcluded : test)([...names, ...prefixed, ...(dirs.length === 0 ? [logdir] : [])]);
  };
}

/** Tests the raw tags of the file at `path`, under the names that the page would give them too. */
export function tagTest(filter: LoadFilter, path: string): ((tag: string) => boolean) | undefined {
  if (!filter.tags && !filter.excludeTags) return undefined;
  const test = namesTest(filter.tags, filter.excludeTags);
  return (tag) => {
    const origin = addScalarsOrigin(directoryOf(path), tag);
    return test(origin ? [tag, `${tag}/${origin.key}`] : [tag]);
  };
}

/** The only directories to read. `all` takes those that appear later too. */
export type ChosenDirs = string[] | 'all';
