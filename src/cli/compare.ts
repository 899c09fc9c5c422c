import { type Command, Option } from 'commander';
import { type Comparison, type ComparisonOptions, compareVariants } from '../analysis/experiments/comparison';
import { plainTable } from '../analysis/experiments/comparison-tables';
import { headlineOf, remarksOn } from '../analysis/experiments/comparison-words';
import { likeliestMetric } from '../analysis/experiments/default-scalars';
import type { Dataset } from '../engine/dataset';
import { summariseRuns } from '../engine/queries/statistics';
import { inSlices } from '../engine/slices';
import { stagesOf } from '../model/catalog';
import { compilePattern, describePatternProblem } from '../model/pattern';
import { isHigherBetter, isLowerBetter } from '../model/tag-meaning';
import { findVariants, type Trial, trialsOf, type Variant } from '../model/variants';
import { printable, UserError, warn } from '../runtime/node/terminal';
import { addCacheOptions } from './cache';
import { addLoadOptions, type LoadOptions, warnOfFileTroubles, withLogdir } from './load';

interface CompareOptions extends LoadOptions {
  metric?: string;
  baseline?: string;
  at: ComparisonOptions['at'] | 'best';
  unfinished?: boolean;
  json?: boolean;
}

const MAX_LISTED = 8;

export function addCompareCommand(program: Command): void {
  addCacheOptions(addLoadOptions(program.command('compare')))
    .description('say which variant of an experiment won, over its seeds')
    .option('--metric <tag>', 'the scalar to compare by (default: the one that the page would take)')
    .option('--baseline <pattern>', 'the variant whose runs match this regular expression')
    .addOption(
      new Option('--at <value>', 'which value of a run counts; common is at the last step that all have reached')
        .choices(['last', 'best', 'min', 'max', 'common'])
        .default('last'),
    )
    .option('--unfinished', 'also count runs that stopped well short of the others')
    .option('--json', 'print the table as JSON')
    .addHelpText('after', '\nExample:\n  rankboard compare runs --metric val/loss --baseline baseline')
    .action((logdir: string, options: CompareOptions) =>
      withLogdir(logdir, options, async (engine) => {
        warnOfFileTroubles(engine);
        const comparison = await compare(engine.dataset.joined, options);
        if (options.json) remarksOn(comparison).forEach(warn);
        console.log(options.json ? JSON.stringify(jsonOf(comparison), null, 1) : printable(textOf(comparison)));
      }),
    );
}

async function compare(dataset: Dataset, options: CompareOptions): Promise<Comparison> {
  const { runs, runSets } = dataset.catalog;
  const likely = likeliestMetric(runs, [...dataset.scalarTags.keys()]);
  const { metric = likely, at, unfinished } = options;
  const filtered = options.tags || options.excludeTags ? ' that the tag filter leaves' : '';
  if (metric === undefined)
    throw new UserError(`No scalar tag${filtered} looks like a result. Name one with --metric.`);
  const tag = dataset.scalarTags.get(metric);
  if (!tag) {
    const such = likely ? `, such as ${likely}` : '';
    throw new UserError(`“${metric}” is no scalar tag${filtered}. "rankboard inspect" lists the tags${such}.`);
  }
  const variants = findVariants(trialsOf(runs));
  const hasMetric = new Set(runSets[tag.runSet].map((index) => runs[index]));
  const candidates = variants.filter(({ trials }) =>
    trials.some((trial) => trial.runs.some((run) => hasMetric.has(run))),
  );
  const baseline =
    options.baseline === undefined ? undefined : matching(candidates, options.baseline).trials[0].runs[0].id;
  return compareVariants(
    variants,
    { metric, baseline, at: at === 'best' ? bestOf(metric) : at, countsUnfinished: unfinished },
    (query) => inSlices(summariseRuns(dataset.runsWith(query.runs), query.columns, query.steps)),
  );
}

function bestOf(metric: string): 'min' | 'max' {
  if (isHigherBetter(metric)) return 'max';
  if (isLowerBetter(metric)) return 'min';
  throw new UserError(`The name “${metric}” does not tell whether higher is better. Use --at min or --at max.`);
}

const namesOf = (trials: readonly Trial[]): string[] =>
  trials.flatMap(({ runs }) => runs.flatMap(stagesOf)).map(({ name }) => name);

/** A variant's own name counts first, so that `wide` is not also `wide_high_lr`. */
function matching(variants: Variant[], source: string): Variant {
  const exact = variants.find(({ name }) => name === source);
  if (exact) return exact;
  const { pattern, problem } = compilePattern(source);
  if (problem) throw new UserError(`--baseline is not a valid pattern. ${describePatternProblem(problem)}`);
  const found = variants.filter(({ trials }) => namesOf(trials).some((name) => pattern?.test(name)));
  if (found.length === 1) return found[0];
  const names = (found.length > 0 ? found : variants).map(({ name }) => name);
  const listed = names.slice(0, MAX_LISTED).join('; ') + (names.length > MAX_LISTED ? ' and more' : '');
  const cause = found.length > 0 ? `runs of ${found.length} variants` : 'no run that has the metric';
  throw new UserError(`--baseline matches ${cause}. Name one of: ${listed}.`);
}

function textOf(comparison: Comparison): string {
  return [headlineOf(comparison), plainTable(comparison), remarksOn(comparison).join('\n')]
    .filter(Boolean)
    .join('\n\n');
}

function jsonOf({ metric, commonStep, variants }: Comparison): object {
  return {
    metric,
    step: commonStep,
    variants: variants.map(({ name, isBaseline, trials, outcomes, n, mean, sd, difference, interval, p, changed }) => ({
      name,
      isBaseline,
      runs: namesOf(trials),
      unfinished: namesOf(outcomes.filter(({ isUnfinished }) => isUnfinished).map(({ trial }) => trial)),
      n,
      mean,
      sd,
      difference,
      interval,
      p,
      changed: Object.fromEntries(changed.map(([setting, ...values]) => [setting, values])),
    })),
  };
}
