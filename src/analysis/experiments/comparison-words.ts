import type { HparamValue } from '../../format/decode/summary';
import { isHigherBetter, isLowerBetter } from '../../model/tag-meaning';
import { formatCount, formatNumber, plural } from '../format-number';
import type { ComparedVariant, Comparison } from './comparison';

// A comparison as text: the same cells and sentences for the page, the terminal, Markdown and LaTeX.

const SIGNIFICANT = 0.05;
const MAX_NAMED = 4;
const MAX_VALUE_LENGTH = 40;

export const HEADINGS = ['Variant', 'n', 'Mean ± SD', 'Difference', '95% interval', 'p', 'Verdict', 'Changed'] as const;
export const isNumericColumn = (column: number): boolean => column >= 1 && column <= 5;

const formatP = (p: number): string => (p < 0.001 ? '< 0.001' : p.toFixed(p < 0.1 ? 3 : 2));
const statedP = (p: number): string => `p ${p < 0.001 ? '' : '= '}${formatP(p)}`;

function listOf(words: readonly string[]): string {
  const more = words.length - MAX_NAMED;
  return words.slice(0, MAX_NAMED).join(', ') + (more > 0 ? ` and ${formatCount(more)} more` : '');
}

/**
 * 1 where higher is better, -1 where lower is, and 0 where nothing tells. The name comes first: the greatest loss is a
 * run's worst, and less of it is still better.
 */
function directionOf({ metric, at }: Comparison): number {
  const byName = Number(isHigherBetter(metric)) - Number(isLowerBetter(metric));
  return byName || Number(at === 'max') - Number(at === 'min');
}

export function subjectOf({ metric, at, commonStep }: Comparison): string {
  if (at === 'common') return `${metric} at step ${formatCount(commonStep ?? 0)}`;
  return `${{ last: 'last', min: 'least', max: 'greatest' }[at]} ${metric}`;
}

/** One number of decimals for the whole table: as many as show two digits of the least spread. */
function formatterOf({ variants }: Comparison): (value: number) => string {
  const least = variants.reduce((own, { sd }) => (sd ? Math.min(own, sd) : own), Infinity);
  const decimals = Math.max(0, 1 - Math.floor(Math.log10(least)));
  return (value) =>
    least < Infinity && decimals <= 6 && Math.abs(value) < 1e7 ? value.toFixed(decimals) : formatNumber(value);
}

export type Verdict = 'better' | 'worse' | 'higher' | 'lower';

/** Undefined unless the test tells the variant from the baseline. */
export function verdictOn({ difference, p }: ComparedVariant, comparison: Comparison): Verdict | undefined {
  if (!difference || p === null || p >= SIGNIFICANT) return undefined;
  const gain = directionOf(comparison) * difference;
  return gain === 0 ? (difference > 0 ? 'higher' : 'lower') : gain > 0 ? 'better' : 'worse';
}

function verdictWords(variant: ComparedVariant, comparison: Comparison): string {
  const { n, mean, p, difference, isBaseline } = variant;
  if (n === 0) return 'unfinished';
  if (mean === null) return 'not finite';
  if (isBaseline) return 'baseline';
  if (p !== null) return verdictOn(variant, comparison) ?? 'no clear difference';
  if (difference === null) return 'cannot tell';
  return `cannot tell: ${Math.min(n, comparison.variants[0].n) < 2 ? 'one run' : 'no spread'}`;
}

function settingWords(value: HparamValue | null): string {
  const text = typeof value === 'number' ? formatNumber(value, 7) : String(value ?? 'not set');
  return text.length > MAX_VALUE_LENGTH ? `…${text.slice(1 - MAX_VALUE_LENGTH)}` : text || '""';
}

export const changeWords = ({ changed }: ComparedVariant): string[] =>
  changed.map(([name, from, to]) => `${name} ${settingWords(from)} → ${settingWords(to)}`);

/** A row for each variant, under `HEADINGS`. */
export function comparisonCells(comparison: Comparison): string[][] {
  const format = formatterOf(comparison);
  const signed = (value: number): string => (value > 0 ? '+' : '') + format(value);
  return comparison.variants.map((variant) => {
    const { name, n, mean, sd, difference, interval, p } = variant;
    return [
      name,
      String(n),
      [mean, sd].flatMap((value) => (value === null ? [] : format(value))).join(' ± '),
      difference === null ? '' : signed(difference),
      interval?.map(signed).join(' to ') ?? '',
      p === null ? '' : formatP(p),
      verdictWords(variant, comparison),
      listOf(changeWords(variant)),
    ];
  });
}

/** Answers "which variant won?" */
export function headlineOf(comparison: Comparison): string {
  const [baseline, ...others] = comparison.variants;
  const subject = subjectOf(comparison);
  if (!baseline) return `No run has ${comparison.metric}.`;
  if (others.length === 0)
    return `There is no other variant with ${comparison.metric} to compare ${baseline.name} with.`;
  if (baseline.mean === null) return `${baseline.name} has no finished, finite ${subject}. Choose another baseline.`;
  const judged = (...verdicts: Verdict[]): ComparedVariant[] =>
    others
      .filter((each) => verdicts.some((verdict) => verdict === verdictOn(each, comparison)))
      .sort((a, b) => Math.abs(b.difference ?? 0) - Math.abs(a.difference ?? 0));
  const [lead] = judged('better', 'higher', 'lower');
  if (lead) {
    const verdict = verdictOn(lead, comparison);
    const relation = verdict === 'better' ? 'beats' : `is ${verdict} than`;
    const size = formatNumber(Math.abs(lead.difference ?? 0), 2);
    return `${lead.name} ${relation} ${baseline.name} by ${size} in ${subject} (${statedP(lead.p ?? 1)}).`;
  }
  if (others.some(({ p }) => p !== null))
    return `No variant ${directionOf(comparison) ? 'clearly beats' : 'clearly differs from'} ${baseline.name} in ${subject}.`;
  const hasRepeats = baseline.n > 1 && others.some(({ n }) => n > 1);
  return hasRepeats
    ? `The runs have no spread in ${subject}, so the test cannot tell.`
    : 'With one run a side, the test cannot tell a difference from chance. Run each variant with two seeds or more.';
}

/** Sentences on the runs that were left out, or whose value is not finite. */
export function remarksOn({ variants, lacking, metric, countsUnfinished }: Comparison): string[] {
  const outcomes = variants.flatMap((variant) => variant.outcomes);
  const unfinished = outcomes
    .filter(({ isUnfinished }) => isUnfinished)
    .map(({ trial, lastStep }) => `${trial.name} (step ${formatCount(lastStep)})`);
  const failed = outcomes.filter(({ value }) => !Number.isFinite(value)).map(({ trial }) => trial.name);
  const problems = variants.flatMap(({ trials }) => trials.flatMap(({ runs }) => runs[0].settingsProblem ?? []));
  return [
    unfinished.length > 0 && `Unfinished, and ${countsUnfinished ? 'counted' : 'left out'}: ${listOf(unfinished)}.`,
    failed.length > 0 && `NaN or infinite: ${listOf(failed)}.`,
    lacking > 0 && variants.length > 0 && `Left out: ${plural(lacking, 'run')} without ${metric}.`,
    ...problems.slice(0, MAX_NAMED),
  ].filter((remark) => remark !== false);
}
