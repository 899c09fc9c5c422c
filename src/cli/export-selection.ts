import { InvalidArgumentError } from 'commander';
import type { Engine } from '../engine/engine';
import { runsAsUnfiltered, type SelectedRun, selectSeries } from '../engine/export/selection';
import { type LoadFilter, namesTest } from '../model/load-filter';
import { UserError, warn } from '../runtime/node/terminal';

export type RankRanges = [first: number, last: number][];

const MAX_NAMES_SHOWN = 8;

export function parseRanks(text: string, earlier: RankRanges = []): RankRanges {
  const ranges = text.split(',').map((part): RankRanges[number] => {
    const [, first, last = first] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(part) ?? [];
    if (!(Number(first) <= Number(last))) throw new InvalidArgumentError('Give ranks such as 2, or 0,4-7.');
    return [Number(first), Number(last)];
  });
  return [...earlier, ...ranges];
}

/** Loading takes in more than a filter names, so this selects by the names shown. Throws if a filter leaves nothing. */
export function select(
  engine: Engine,
  kind: 'scalar' | 'image',
  filter: LoadFilter & { rank?: RankRanges },
): SelectedRun[] {
  const loaded = runsAsUnfiltered(engine);
  if (loaded.length === 0) throw new UserError('No record could be read, so there is nothing to export.');

  const wantsRun = namesTest(filter.runs, filter.excludeRuns);
  const named = loaded.filter(({ name }) => wantsRun([name]));
  if (named.length === 0) {
    const names = listOf(loaded.map(({ name }) => name));
    throw new UserError(`No run matches ${flagsOf('runs', filter.runs, filter.excludeRuns)}. The nearest: ${names}.`);
  }

  const ranks = [...new Set(named.flatMap(({ rank }) => rank ?? []))].sort((a, b) => a - b);
  const isIn = (rank: number, [first, last]: RankRanges[number]): boolean => first <= rank && rank <= last;
  const missed = filter.rank?.filter((range) => !ranks.some((rank) => isIn(rank, range))) ?? [];
  if (missed.length > 0) {
    const wanted = missed.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',');
    const there = ranks.length > 0 ? `The ranks are ${listOf(ranks)}.` : 'These runs have no ranks: use --runs.';
    if (missed.length === filter.rank?.length) throw new UserError(`No run matches --rank ${wanted}. ${there}`);
    warn(`No run matches --rank ${wanted}. ${there}`);
  }
  const runs = named.filter(({ rank = -1 }) => filter.rank?.some((range) => isIn(rank, range)) ?? true);

  const wantsTag = namesTest(filter.tags, filter.excludeTags);
  const selection = selectSeries(runs, kind, (tag) => wantsTag([tag]));
  if (selection.length === 0 && (filter.tags || filter.excludeTags)) {
    const flags = flagsOf('tags', filter.tags, filter.excludeTags);
    throw new UserError(`No ${kind} tag matches ${flags}. "rankboard inspect" lists the tags.`);
  }
  return selection;
}

export function listOf(names: readonly (string | number)[]): string {
  const more = names.length - MAX_NAMES_SHOWN;
  return names.slice(0, MAX_NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function flagsOf(flag: string, included?: string, excluded?: string): string {
  return [included && `--${flag} “${included}”`, excluded && `--exclude-${flag} “${excluded}”`]
    .filter(Boolean)
    .join(' with ');
}
