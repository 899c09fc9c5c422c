import { plural } from '../analysis/format-number';
import { UserError, warn } from '../runtime/node/terminal';
import type { Listing } from '../sources/source';

// Files that `publish` leaves out: it warns of each, writes the rest, and fails at the end if any could not be read.

type LeftOutFile = Listing['failures'][number];

export function warnOfLeftOut({ path, failure }: LeftOutFile): void {
  warn(`${path}: ${failure.cause} ${failure.cure}`);
}

/** False for a file that is left out by design, which a second try would leave out too. */
export const isUnread = ({ failure }: LeftOutFile): boolean => failure.kind !== 'not-a-log' && failure.kind !== 'limit';

export function failIfUnread(leftOut: LeftOutFile[]): void {
  const count = leftOut.filter(isUnread).length;
  if (count > 0) throw new UserError(`${plural(count, 'file')} could not be read. Run the same command to try again.`);
}
