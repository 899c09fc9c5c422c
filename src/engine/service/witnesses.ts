import type { EventFile } from '../../model/run';
import type { Witness } from '../../protocol/changes';
import { type Point, pointAt } from '../../segments/pieces';
import type { Member } from '../collection';
import { columnsFrom } from '../storage/pin';

// A restarted server may or may not have the logs that the page is showing. So the page keeps a few sample points from
// the old server, called witnesses, and asks the new one whether it has them. If not, the page starts afresh.

const WITNESSES_PER_LOGDIR = 4;

export function witnessesOf({ key: logdirKey, load: { logdir } }: Member): Witness[] {
  const files = [...logdir.files.values()].filter(
    ({ state, contents }) => state === 'read' && Number.isFinite(contents.firstWallTime),
  );
  const pitch = Math.ceil(files.length / WITNESSES_PER_LOGDIR);
  return files
    .filter((_, index) => index % pitch === 0)
    .map(({ path, contents }) => {
      const [tag] = contents.scalars.keys();
      const extent = tag === undefined ? undefined : contents.extentOf('scalar', tag);
      const point = extent && { tag, index: extent.count - 1, value: textOf(extent.last) };
      return { logdirKey, path, firstWallTime: contents.firstWallTime, point };
    });
}

/** One for each logdir is enough, since some runs may have been deleted meanwhile. */
export async function hasWitnesses(members: readonly Member[], witnesses: readonly Witness[]): Promise<boolean> {
  for (const { key, load } of members) {
    const own = witnesses.filter(({ logdirKey }) => logdirKey === key);
    const found = await Promise.all(own.map((witness) => isThere(witness, load.logdir.files.get(witness.path))));
    if (own.length > 0 && !found.includes(true)) return false;
  }
  return true;
}

async function isThere({ firstWallTime, point }: Witness, file: EventFile | undefined): Promise<boolean> {
  if (file?.contents.firstWallTime !== firstWallTime) return false;
  const columns = point && (await columnsFrom(file, point.tag, point.index));
  return !point || (columns !== undefined && textOf(pointAt(columns, 0)) === point.value);
}

function textOf({ step, wallTime, value }: Point): string {
  return `${step} ${wallTime} ${value}`;
}
