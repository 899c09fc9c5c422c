import { formatCount, plural } from '../../../analysis/format-number';
import { groupBy } from '../../../model/multimap';
import { isEventFile } from '../../../sources/event-files';
import type { LeftOut } from '../../../sources/local/snapshot';

const MAX_NAMED = 3;

const REASONS: Record<LeftOut['files'][number]['reason'], string> = {
  gone: 'gone',
  changed: 'changed or moved after opening',
  unreadable: 'unreadable',
  'not-a-log': 'not an event log',
  'too-large': 'too large to include',
};

/** The end of a sentence that begins "It leaves out". */
export function describeLeftOut({ count, files }: LeftOut): string {
  const named = files.slice(0, MAX_NAMED);
  const lists = [...groupBy(named, ({ reason }) => reason)].map(
    ([reason, own]) => `${own.map(({ path }) => path).join(', ')} (${REASONS[reason]})`,
  );
  if (count > named.length) lists.push(`and ${formatCount(count - named.length)} more`);
  return `${plural(count, files.every(({ path }) => isEventFile(path)) ? 'event file' : 'file')}: ${lists.join('; ')}.`;
}
