import { plural } from '../../../analysis/format-number';
import { describeProblem, isDamage } from '../../../format/records/problems';
import { describePresent, type FileRow } from '../../../protocol/changes';
import { ask } from '../../../store/connection';
import { useStore } from '../../../store/store';
import { useQuery } from '../../hooks/use-query';

export function useFileRows(): FileRow[] | undefined {
  const logdirs = useStore((state) => state.logdirs);
  return useQuery(logdirs, (_, signal) => ask('fileRows', null, signal)).reply;
}

export const isTroubled = ({ failure, problems }: FileRow): boolean => failure !== undefined || problems.some(isDamage);

const STATES = {
  reading: 'Reading…',
  cancelled: 'Cancelled',
  failed: 'Failed',
  gone: 'Deleted',
  read: 'Intact',
  listed: 'Listed',
};
const MAX_SENTENCES = 5;

export function stateOf({ state, problems, records }: FileRow): string {
  if (state !== 'read') return STATES[state];
  if (problems.some(isDamage)) return records > 0 ? 'Damaged' : 'Unreadable';
  return problems.length === 0 ? STATES.read : problems[0].kind === 'empty-file' ? 'Empty' : 'Incomplete';
}

/** What happened to a file and what to do, and what it holds that is not drawn. */
export function sentencesOn({ state, failure, problems, present, notes = [] }: FileRow): string[] {
  const more = problems.length - MAX_SENTENCES;
  return [
    failure !== undefined && `${failure.cause} ${failure.cure}`,
    state === 'gone' && !failure && 'The file is no longer there. What was read of it is kept.',
    ...problems.slice(0, MAX_SENTENCES).map(describeProblem),
    more > 0 && `And ${plural(more, 'more problem')}. “rankboard inspect” lists them all.`,
    ...notes,
    present.length > 0 && `Present, but not drawn: ${present.map(describePresent).join(', ')}.`,
  ].filter((sentence) => sentence !== false);
}
