import { lruMemoize } from 'reselect';
import type { Catalog } from '../../model/catalog';
import { differingParts } from '../../model/differing-parts';
import { groupBy } from '../../model/multimap';
import type { State } from '../store';

// A name that is too long for its column normally loses its start. These selectors find the names for which that would
// hide what tells them apart. `PathText` uses them.

/** About what a narrow column shows of a name. */
const SHOWN_LENGTH = 18;

/** The names that differ from others only at their start, such as `seed_1/resnet50-imagenet/train`. */
export function namesThatNeedTheirStart(names: readonly string[]): string[] {
  const long = names.filter(({ length }) => length > SHOWN_LENGTH);
  const starts = groupBy(long, (name) => name.slice(0, SHOWN_LENGTH));
  return [...groupBy(long, (name) => name.slice(-SHOWN_LENGTH)).values()]
    .flatMap((alike) => (alike.length > 1 ? alike : []))
    .filter((name) => starts.get(name.slice(0, SHOWN_LENGTH))?.length === 1);
}

const amongRuns = lruMemoize(
  (runs: Catalog['runs'], groups: Catalog['groups']) =>
    new Set([runs, groups].flatMap((named) => namesThatNeedTheirStart(named.map(({ name }) => name)))),
);

export const selectNamesThatNeedTheirStart = ({ catalog }: State): ReadonlySet<string> =>
  amongRuns(catalog.runs, catalog.groups);

/** Where some names differ only in the middle: short forms of all long names, which keep the part that differs. */
function shortFormsOf(names: readonly string[]): Map<string, string> {
  const long = names.filter(({ length }) => length > SHOWN_LENGTH);
  const alike = [...groupBy(long, (name) => name.slice(-SHOWN_LENGTH)).values()].filter(({ length }) => length > 1);
  return alike.flat().length > namesThatNeedTheirStart(long).length ? differingParts(long) : new Map();
}

const shortAmongRuns = lruMemoize(
  (runs: Catalog['runs'], groups: Catalog['groups']) =>
    new Map([runs, groups].flatMap((named) => [...shortFormsOf(named.map(({ name }) => name))])),
);

export const selectShortForms = ({ catalog }: State): ReadonlyMap<string, string> =>
  shortAmongRuns(catalog.runs, catalog.groups);
