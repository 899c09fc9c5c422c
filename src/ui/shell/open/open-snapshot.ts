import { readSnapshot, SNAPSHOT_SELECTOR } from '../../../sources/local/snapshot';
import { failureOf } from '../../../sources/source';
import { pageDefaultsOf, syncWithLocation } from '../../../store/location/location-sync';
import { markOpen, openDrop } from '../../../store/opening';
import { NOT_BY_USER, notify, updateView } from '../../../store/store';
import { describeLeftOut } from '../export/left-out';

/** Opens the logs that this HTML file holds, at the view that it was saved with. */
export async function openSnapshot(): Promise<void> {
  markOpen();
  const blocks = [...document.querySelectorAll(SNAPSHOT_SELECTOR)];
  const snapshot = await readSnapshot(blocks.map(({ textContent }) => textContent)).catch((error: unknown) => {
    const { cause, cure } = failureOf(error);
    notify('warning', `${cause} ${cure}`);
  });
  for (const block of blocks) block.remove();
  syncWithLocation(pageDefaultsOf(snapshot?.view ?? ''));
  for (const { name, files, areLoose = false, ...gaps } of snapshot?.logdirs ?? [])
    openDrop({ name, areLoose, list: async () => files, lacks: () => gaps });
  if (snapshot?.leftOut) {
    updateView({ isExcerpt: true }, NOT_BY_USER);
    notify('warning', `This snapshot leaves out ${describeLeftOut(snapshot.leftOut)}`);
  }
  if (snapshot && !snapshot.isWhole)
    notify('warning', 'This file is cut short or damaged, so some data is missing. Ask for it again.');
}
