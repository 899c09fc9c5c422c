import * as v from 'valibot';
import { byName, mapReferences } from './run-references';
import { DEFAULT_VIEW, type View, viewSchema } from './view';

// The stored form of a view, in links, files and the browser's storage, and the upgrades from its earlier versions.

type StoredView = Record<string, unknown>;

/** UPGRADES[n] turns version n + 1 into n + 2. Links and saved views depend on the order, so entries only append. */
const UPGRADES: ((old: StoredView) => StoredView)[] = [
  (old) => keepFirstScreen(referToRunsById(keepRunsAsTheyWere(old))),
];

/** Version 1 grouped nothing but ranks unasked, and had a run for each folder. */
function keepRunsAsTheyWere(old: StoredView): StoredView {
  return { grouping: { by: 'ranks' }, ...old, joinsResumed: false };
}

/** Version 1 had sections by name alone, a linear y unless asked, and a colour per tag. */
function keepFirstScreen(old: StoredView): StoredView {
  const parsed = v.safeParse(viewSchema, old);
  if (!parsed.success) return old;
  const settings = { choosesLogY: false, hue: 'tag', ...parsed.output.settings };
  return { ...old, settings, leadsWithKeyMetrics: false };
}

/** Version 1 referred to runs by the name shown. Which run that is can be told only once the logs are open. */
function referToRunsById(old: StoredView): StoredView {
  const parsed = v.safeParse(viewSchema, old);
  if (!parsed.success) return old;
  const dismissedFindings = parsed.output.dismissedFindings.map((id) => id.replace(/^(\S*) (.*) (\S*)$/s, '$1 $3 $2'));
  return mapReferences({ ...parsed.output, dismissedFindings }, byName);
}
export const VIEW_VERSION = UPGRADES.length + 1;

export type ViewProblem = 'garbled' | 'newer' | 'too-long';
export type Restored = { view: View; problem?: undefined } | { view?: undefined; problem: ViewProblem };

/** Stores only what differs from the default. So a change to a default needs a new version. */
export function storeView(view: View): StoredView {
  const differs = ([key, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(DEFAULT_VIEW[key as keyof View]);
  return Object.fromEntries(Object.entries(view).filter(differs));
}

export function restoreView(version: unknown, stored: unknown): Restored {
  if (typeof version !== 'number' || !Number.isInteger(version) || version < 1) return { problem: 'garbled' };
  if (version > VIEW_VERSION) return { problem: 'newer' };
  if (typeof stored !== 'object' || stored === null || Array.isArray(stored)) return { problem: 'garbled' };
  const upgraded = UPGRADES.slice(version - 1).reduce((view, upgrade) => upgrade(view), stored as StoredView);
  const parsed = v.safeParse(viewSchema, upgraded);
  return parsed.success ? { view: parsed.output } : { problem: 'garbled' };
}
