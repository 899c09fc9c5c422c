import type { HparamValue } from '../../format/decode/summary';
import { compareNatural } from '../../model/natural-order';
import { comparable, type Settings, sharedSettingsOf, type Trial, type Variant } from '../../model/variants';
import type { Range } from '../series/scale';
import type { RunSummary, TagStatistic } from './run-columns';
import { unfinishedAmong } from './unfinished';
import { type Contrast, NO_CONTRAST, type Sample, sampleOf, welch } from './welch';

// Compares variants by one metric. Each trial gives one number, each variant the mean of its trials, and Welch's test
// says whether that mean differs from the baseline's. Trials that stopped early are left out unless asked for.

export interface ComparisonOptions {
  metric: string;
  /** Which value stands for a run. `common` is its last up to the latest step that every counted run has reached. */
  at: 'last' | 'min' | 'max' | 'common';
  /** The id of a run of the baseline. */
  baseline?: string;
  countsUnfinished?: boolean;
}

export interface Outcome {
  trial: Trial;
  value: number;
  lastStep: number;
  isUnfinished: boolean;
}

export interface ComparedVariant extends Variant, Sample, Contrast {
  isBaseline: boolean;
  /** Of the trials that have the metric. */
  outcomes: Outcome[];
  /** Null where one side lacks the setting. */
  changed: [name: string, baseline: HparamValue | null, own: HparamValue | null][];
}

export interface Comparison extends ComparisonOptions {
  /** Those with a run that has the metric. The baseline comes first. */
  variants: ComparedVariant[];
  /** How many trials lack the metric. */
  lacking: number;
  commonStep?: number;
}

type Summarise = (query: { runs: string[]; columns: TagStatistic[]; steps?: Range }) => Promise<RunSummary[]>;

const NAMES_A_BASELINE = /(^|\/)(baseline|base|control|default|ref|reference|vanilla)($|\/)/i;
const HOLDS_BASELINE = /baseline/i;
/** Choosing a baseline compares every pair of variants, so only this many are considered. */
const MAX_CANDIDATES = 40;

export async function compareVariants(
  all: readonly Variant[],
  options: ComparisonOptions,
  summarise: Summarise,
): Promise<Comparison> {
  const { metric: tag, at, countsUnfinished } = options;
  const trials = all.flatMap((variant) => variant.trials);
  const runs = trials.flatMap((trial) => trial.runs.map(({ id }) => id));
  const read = async (columns: TagStatistic[], steps?: Range): Promise<(trial: Trial) => RunSummary[]> => {
    const byRun = new Map((await summarise({ runs, columns, steps })).map((each) => [each.run, each]));
    return (trial) => trial.runs.flatMap(({ id }) => byRun.get(id) ?? []).filter(({ values }) => values[0] !== null);
  };
  const whole = await read(at === 'common' ? [{ tag, statistic: 'lastStep' }] : [{ tag, statistic: at }]);
  const reached = all.flatMap((variant) => {
    const settings = sharedSettingsOf(variant.trials);
    return variant.trials
      .filter((trial) => whole(trial).length > 0)
      .map((trial) => {
        const lastStep = whole(trial).reduce((most, each) => Math.max(most, each.lastStep), -Infinity);
        return { trial, lastStep, settings: trial.settings.size > 0 ? trial.settings : settings };
      });
  });
  const unfinished = unfinishedAmong(reached);
  const ends = reached
    .filter((each) => countsUnfinished || !unfinished.has(each))
    .flatMap(({ trial }) => whole(trial).map(({ values }) => values[0] ?? NaN));
  const commonStep = at === 'common' && ends.length > 0 ? ends.reduce((a, b) => Math.min(a, b)) : undefined;
  const figures =
    commonStep === undefined ? whole : await read([{ tag, statistic: 'last' }], [Number.MIN_SAFE_INTEGER, commonStep]);
  const outcomes = new Map<Trial, Outcome>();
  for (const each of reached) {
    const { trial, lastStep } = each;
    // A job's value is the mean of its ranks'.
    const values = figures(trial).map(({ values }) => values[0] ?? NaN);
    const value = values.reduce((sum, own) => sum + own, 0) / values.length;
    if (values.length > 0) outcomes.set(trial, { trial, value, lastStep, isUnfinished: unfinished.has(each) });
  }
  return { ...options, commonStep, lacking: trials.length - outcomes.size, variants: contrast(all, outcomes, options) };
}

interface Measured extends Variant, Sample {
  outcomes: Outcome[];
  settings: Settings;
  /** The settings that any of its trials has, shared or not. */
  names: Set<string>;
}

function contrast(
  all: readonly Variant[],
  byTrial: ReadonlyMap<Trial, Outcome>,
  options: ComparisonOptions,
): ComparedVariant[] {
  const measured = all.flatMap((variant): Measured[] => {
    const outcomes = variant.trials.flatMap((trial) => byTrial.get(trial) ?? []);
    const counted = outcomes.filter(({ isUnfinished }) => options.countsUnfinished || !isUnfinished);
    const names = new Set(variant.trials.flatMap(({ settings }) => [...settings.keys()]));
    const sample = sampleOf(counted.map(({ value }) => value));
    return outcomes.length > 0
      ? [{ ...variant, ...sample, outcomes, names, settings: sharedSettingsOf(variant.trials) }]
      : [];
  });
  const baseline =
    measured.find(({ trials }) => trials.some(({ runs }) => runs.some(({ id }) => id === options.baseline))) ??
    likelyBaseline(measured);
  if (!baseline) return [];
  return [baseline, ...measured.filter((each) => each !== baseline)].map((own) => ({
    ...own,
    ...(own === baseline ? NO_CONTRAST : welch(own, baseline)),
    isBaseline: own === baseline,
    changed: changesFrom(baseline, own),
  }));
}

/**
 * The variant that is named like a baseline. Otherwise the one that the others differ from least, preferring those with
 * two trials or more, which the test needs.
 */
function likelyBaseline(all: Measured[]): Measured | undefined {
  const byName =
    all.find(({ name }) => NAMES_A_BASELINE.test(name)) ?? all.find(({ name }) => HOLDS_BASELINE.test(name));
  if (byName) return byName;
  const some = all.toSorted((a, b) => Math.min(2, b.n) - Math.min(2, a.n)).slice(0, MAX_CANDIDATES);
  return some
    .filter(({ n }) => Math.min(2, n) === Math.min(2, some[0].n))
    .map((own) => ({ own, distance: some.reduce((sum, other) => sum + changesFrom(own, other).length, 0) }))
    .sort((a, b) => a.distance - b.distance)[0]?.own;
}

/**
 * The settings that differ between two variants. One that varies within a variant is left out, and all are if either
 * variant logged none.
 */
function changesFrom(baseline: Measured, own: Measured): ComparedVariant['changed'] {
  if (baseline.names.size === 0 || own.names.size === 0) return [];
  return [...new Set([...baseline.names, ...own.names])]
    .filter((name) => [baseline, own].every(({ settings, names }) => settings.has(name) || !names.has(name)))
    .filter((name) => !Object.is(comparable(baseline.settings.get(name)), comparable(own.settings.get(name))))
    .sort(compareNatural)
    .map((name) => [name, baseline.settings.get(name) ?? null, own.settings.get(name) ?? null]);
}
