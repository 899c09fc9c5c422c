import * as v from 'valibot';
import { stored } from '../browser-storage';
import { type PlacedLogdir, withSharedPlaces } from './run-references';
import type { View } from './view';
import { restoreView, storeView, VIEW_VERSION } from './view-format';

const FORMAT = 'rankboard-view';

/** The form of a view in a file, and in the browser's storage. `view` is checked only when it is applied. */
export const savedView = v.object({
  format: v.literal(FORMAT),
  version: v.number(),
  name: v.string(),
  view: v.unknown(),
});
export type SavedView = v.InferOutput<typeof savedView>;

/** One damaged entry must not cost the user the others. */
const soundViews = v.pipe(
  v.array(v.unknown()),
  v.transform((entries) => entries.filter((entry) => v.is(savedView, entry))),
);

export const savedViews = stored<SavedView[]>('views', soundViews, []);

/** `chosenDirs` is dropped: it belongs to one logdir, and a saved view may be applied to any. */
export function toSavedView(name: string, view: View, logdirs: readonly PlacedLogdir[] = []): SavedView {
  return {
    format: FORMAT,
    version: VIEW_VERSION,
    name,
    view: storeView(withSharedPlaces({ ...view, chosenDirs: [] }, logdirs)),
  };
}

export function openSavedView({ name, version, view }: SavedView): { view: View } | { problem: string } {
  const restored = restoreView(version, view);
  if (restored.view) return { view: restored.view };
  const isNewer = restored.problem === 'newer';
  return {
    problem: isNewer
      ? `“${name}” was saved by a newer Rankboard. Update to open it.`
      : `“${name}” is damaged. Export it again.`,
  };
}

export function parseViewFile(fileName: string, text: string): { saved: SavedView } | { problem: string } {
  try {
    const saved = v.parse(savedView, JSON.parse(text.replace(/^\uFEFF/, '')));
    const opened = openSavedView({ ...saved, name: fileName });
    return 'problem' in opened ? opened : { saved };
  } catch {
    return { problem: `“${fileName}” is not a saved view. Choose a file made by Views > Export.` };
  }
}

/** Adds a number to the view's name if a different view has that name already. */
export function withFreeName(saved: SavedView, others: readonly SavedView[]): SavedView {
  const contentOf = ({ version, view }: SavedView): string => JSON.stringify([version, view]);
  const isTaken = (name: string): boolean =>
    others.some((other) => other.name === name && contentOf(other) !== contentOf(saved));
  let { name } = saved;
  for (let number = 2; isTaken(name); number++) name = `${saved.name} (${number})`;
  return { ...saved, name };
}
