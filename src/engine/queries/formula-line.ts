import { formatCount, plural } from '../../analysis/format-number';
import { anchorOf, evaluateFormula } from '../../analysis/formula/evaluate';
import { type Formula, type Mention, withLast } from '../../analysis/formula/parse';
import { type Curve, curveOf } from '../../analysis/series/curve';
import { countPoints, lowerBound, pick, upperBound } from '../../model/columns';
import { before, counterpartOf } from '../../model/counterparts';
import { attemptsOf } from '../../model/history';
import {
  buildLine,
  firstStepIn,
  type Line,
  mainStretchOf,
  type Piece,
  type Stretch,
  stretchesIn,
} from '../../model/line';
import type { Run } from '../../model/run';
import type { ChartRuns } from './chart-runs';

export interface FormulaLine {
  line?: Line;
  /** Why the run has no line, in a sentence. */
  whyNone?: string;
  /** Set where the tags share few steps: a sentence, and the formula that would take the last value at or before. */
  fewShared?: { note: string; instead: string };
}

/** If the tags share fewer steps than this share of the sparsest one's points, the chart says so. */
const FEW_SHARED = 0.5;

const nameOf = ({ run, tag }: Mention): string => (run === undefined ? tag : `${run}:${tag}`);

/**
 * Works out a formula for one run. The result is split by restarts as the formula's first tag is, and each stretch uses
 * the points that the other tags had in the same attempt.
 */
export function formulaLine(chart: ChartRuns, run: Run, text: string): FormulaLine {
  const formula = chart.formulaOf(run, text);
  if (!formula) return {};
  const operands = new Map<string, { line: Line; attempts: number }>();
  for (const mention of formula.mentions) {
    if (operands.has(nameOf(mention))) continue;
    const source = chart.runOf(run, mention);
    if (!source)
      return { whyNone: `There is no run named ${mention.run}. Put a tag that has a colon in double quotes.` };
    const line = buildLine(source, mention.tag);
    if (!line)
      return {
        whyNone: `${source.name} has no ${mention.tag}.${mention.run ? '' : ' Write RUN:TAG for another run’s.'}`,
      };
    operands.set(nameOf(mention), { line, attempts: attemptsOf(source).length });
  }
  const whyNone = whyNotOwn(chart, run, formula);
  if (whyNone) return { whyNone };

  const operandOf = (mention: Mention): { line: Line; attempts: number } => operands.get(nameOf(mention)) as never;
  const anchor = operandOf(anchorOf(formula));
  function piecesFor(mention: Mention, stretch: Stretch): Piece[] | undefined {
    const { line, attempts } = operandOf(mention);
    const stands = stretch.endedBy === undefined;
    if (line === anchor.line && stands) return stretch.pieces;
    if (!stands && attempts !== anchor.attempts) return undefined;
    const pieces = counterpartOf(line, anchor.line, stretch);
    // The points before the stretch are included, since `diff` and `cumsum` need them.
    if (line === anchor.line) return [...before(pieces ?? [], firstStepIn(stretch)), ...stretch.pieces];
    return pieces ?? mainStretchOf(line)?.pieces;
  }
  const workOut = (stretches: Stretch[]): Stretch[] =>
    stretches.flatMap((stretch) => {
      const result = evaluateFormula(formula, (mention) => {
        const own = piecesFor(mention, stretch);
        return own && curveOf(own);
      });
      const pieces = result ? piecesLike(stretch, result) : [];
      return pieces.length > 0 ? [{ ...stretch, pieces }] : [];
    });
  const [solid, replaced, earlier, strays] = (['solid', 'replaced', 'earlier', 'strays'] as const).map((role) =>
    workOut(anchor.line[role]),
  );
  const line = { ...anchor.line, solid, replaced, earlier, strays };

  const countOf = (own: Line): number => countPoints(own.solid.flatMap(({ pieces }) => pieces));
  const exact = formula.mentions.filter(({ isCarried }) => !isCarried);
  const [sparsest] = exact.toSorted((a, b) => countOf(operandOf(a).line) - countOf(operandOf(b).line));
  const rest = exact.filter((mention) => nameOf(mention) !== nameOf(sparsest));
  const [shared, most] = [countOf(line), sparsest ? countOf(operandOf(sparsest).line) : 0];
  const fewShared =
    rest.length > 0 && shared < FEW_SHARED * most
      ? {
          note: `${[...new Set(rest.map(nameOf))].join(' and ')} ${shared === 0 ? 'shares none' : `shares only ${formatCount(shared)}`} of the ${plural(most, 'step')} of ${nameOf(sparsest)}.`,
          instead: withLast(text, rest),
        }
      : undefined;
  if (stretchesIn(line).length > 0) return { line, fewShared };
  return { fewShared, whyNone: fewShared ? undefined : `${run.name} has too few points for ${text}.` };
}

/** A formula between runs is drawn once, and not again for each run that it names. */
function whyNotOwn(chart: ChartRuns, run: Run, { mentions }: Formula): string | undefined {
  const named = mentions.filter((mention) => mention.run !== undefined).map((mention) => chart.runOf(run, mention));
  if (named.length === 0) return undefined;
  if (named.length < mentions.length)
    return named.every((other) => other === run) ? `Show a run other than ${run.name}, to set against it.` : undefined;
  return named[0] === run ? undefined : `The formula is drawn as ${named[0]?.name}, which is hidden.`;
}

/** Cuts a result as the stretch is cut, and gives each point the time and the attempt of the one that it came from. */
function piecesLike({ pieces, endedBy }: Stretch, { x, y }: Curve): Piece[] {
  let start = endedBy === undefined ? 0 : lowerBound(x, pieces[0].step[0]);
  const isWhole = x.length - start === countPoints(pieces);
  return pieces.flatMap(({ step: steps, wallTime: times, attempt }, index) => {
    const isLast = index === pieces.length - 1;
    const end = isWhole ? start + steps.length : isLast ? x.length : upperBound(x, steps[steps.length - 1], start);
    const [step, value] = [x.subarray(start, end), y.subarray(start, end)];
    start = end;
    const sourceOf = (own: number, at: number): number =>
      Math.min(lowerBound(steps, own) + at - lowerBound(step, own), Math.max(0, upperBound(steps, own) - 1));
    const wallTime = isWhole || times.length === 0 ? times : pick(times, step.map(sourceOf));
    return step.length > 0 ? [{ step, wallTime, value, attempt }] : [];
  });
}
