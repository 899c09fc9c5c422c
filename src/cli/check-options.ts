import { InvalidArgumentError } from 'commander';
import { FINDING_KINDS, type FindingKind, isNote } from '../analysis/findings/finding';
import type { Catalog } from '../model/catalog';
import { type Grouping, groupRuns } from '../model/grouping';
import { compilePattern, describePatternProblem } from '../model/pattern';
import type { LoadOptions } from './load';

export interface CheckOptions extends LoadOptions {
  json?: boolean;
  watch?: boolean;
  /** In seconds. */
  silence?: number;
  kinds?: FindingKind[];
  groupBy?: Grouping;
}

export const FAULT_KINDS = FINDING_KINDS.filter((kind) => !isNote(kind));

export function parseKinds(text: string, earlier: FindingKind[] = []): FindingKind[] {
  const kinds = text.split(',').map((word) => {
    const kind = FINDING_KINDS.find((each) => each === word.trim());
    if (kind && !isNote(kind)) return kind;
    const mistake = kind ? `“${kind}” is a note, which never fails a check.` : `“${word}” is no kind of finding.`;
    throw new InvalidArgumentError(`${mistake} Choose from ${FAULT_KINDS.join(', ')}.`);
  });
  return [...earlier, ...kinds];
}

/** The choices of the page's "Group by". Without a prefix, brackets make a pattern, and anything else is a setting. */
export function parseGrouping(text: string): Grouping {
  if (text === 'job' || text === 'ranks') return { by: 'ranks' };
  if (text === 'none' || text === 'nothing') return { by: 'none' };
  if (text === 'folder') return { by: 'folder' };
  const [, prefix, rest = text] = /^(hparam|pattern):(.*)$/s.exec(text) ?? [];
  if (prefix === 'hparam' || (!prefix && !text.includes('('))) return { by: 'hparam', name: rest };
  const { problem } = compilePattern(rest);
  if (problem) throw new InvalidArgumentError(describePatternProblem(problem));
  return { by: 'pattern', pattern: rest };
}

export function parseSeconds(text: string): number {
  const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?(s|m|min|h)$/.exec(text) ?? [];
  const seconds = Number(number) * (unit === 's' ? 1 : unit === 'h' ? 3600 : 60);
  if (!(seconds > 0)) throw new InvalidArgumentError('Give a time with its unit, such as 90s, 20m or 2h.');
  return seconds;
}

/** A mistyped filter or grouping must not pass for a healthy job. */
export function mistakeIn({ tags, excludeTags, groupBy }: CheckOptions, catalog: Catalog): string | undefined {
  if ((tags || excludeTags) && !catalog.tags.some(({ kind }) => kind === 'scalar'))
    return 'The tag filter leaves no scalar to check. "rankboard inspect" lists the tags.';
  if (!groupBy || groupRuns(catalog, groupBy).length > 0) return undefined;
  if (groupBy.by === 'pattern')
    return 'The pattern of --group-by puts no run in a group. Runs that agree in its brackets form one.';
  if (groupBy.by !== 'hparam') return undefined;
  const names = [...new Set(catalog.runs.flatMap(({ hparams }) => hparams.map(({ name }) => name)))];
  const choices = ['job', 'folder', 'none', 'a pattern with brackets', ...names.slice(0, 20)].join(', ');
  return `No run has the hyperparameter “${groupBy.name}”. --group-by takes: ${choices}.`;
}
