import { formatCount, plural } from '../../../analysis/format-number';
import type { LeftOut } from '../../../sources/local/snapshot';

const MAX_NAMED = 3;

const REASONS: Record<LeftOut['files'][number]['reason'], string> = {
  gone: 'is gone',
  changed: 'has changed or moved since it was opened',
  unreadable: 'could not be read',
  'not-a-log': 'is not an event log',
};

/** To follow "leaves out". */
export function describeLeftOut({ count, files }: LeftOut): string {
  const named = files.slice(0, MAX_NAMED).map(({ path, reason }) => `${path} ${REASONS[reason]}`);
  const more = count > named.length ? `; and ${formatCount(count - named.length)} more` : '';
  return `${plural(count, 'event file')}: ${named.join('; ')}${more}.`;
}
