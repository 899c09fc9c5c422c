import type { FileContents } from '../../model/file-contents';
import type { Witness } from '../../protocol/changes';
import type { Member } from '../collection';

// A server that is started again has a new epoch, and may or may not have the logs that the page is showing. The page
// keeps a few points of the old one, and the new one says whether it has them.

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
      const index = tag === undefined ? 0 : contents.pointsOf(tag) - 1;
      const point = tag === undefined ? undefined : { tag, index, value: pointAt(contents, tag, index) };
      return { logdirKey, path, firstWallTime: contents.firstWallTime, point };
    });
}

/** One for each logdir is enough, since some runs may have been deleted meanwhile. */
export function hasWitnesses(members: readonly Member[], witnesses: readonly Witness[]): boolean {
  return members.every(({ key, load: { logdir } }) => {
    const own = witnesses.filter(({ logdirKey }) => logdirKey === key);
    const isThere = ({ path, firstWallTime, point }: Witness): boolean => {
      const contents = logdir.files.get(path)?.contents;
      return (
        contents?.firstWallTime === firstWallTime &&
        (!point || pointAt(contents, point.tag, point.index) === point.value)
      );
    };
    return own.length === 0 || own.some(isThere);
  });
}

function pointAt(contents: FileContents, tag: string, index: number): string {
  for (const { step, wallTime, value } of contents.columnsOf(tag)) {
    if (index < step.length) return `${step[index]} ${wallTime[index]} ${value[index]}`;
    index -= step.length;
  }
  return '';
}
