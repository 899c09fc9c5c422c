import type { Values } from '../../format/columns/batch';
import { lowerBound } from '../../model/columns';
import type { Curve } from '../series/curve';
import type { Formula, FormulaNode, Mention, Operator } from './parse';
import type { FunctionName } from './tokens';

/** A curve is "carried" inside `last(...)`: at any step, it then has the value that it last had. */
type Operand = (Curve & { isCarried?: boolean }) | number;
type Combiner = Operator | 'min' | 'max';

/** The mention whose steps the formula's points are among. */
export function anchorOf({ mentions }: Formula): Mention {
  const exact = mentions.filter(({ isCarried }) => !isCarried);
  return exact.find(({ run }) => run === undefined) ?? exact[0] ?? mentions[0];
}

/**
 * Operands line up on the steps that both have, and nothing is interpolated; a repeated step pairs in order.
 * Undefined if a tag is absent.
 */
export function evaluateFormula(
  formula: Formula,
  curveFor: (mention: Mention) => Curve | undefined,
): Curve | undefined {
  const curves = new Map<Mention, Curve>();
  for (const mention of formula.mentions) {
    const curve = curveFor(mention);
    if (!curve) return undefined;
    curves.set(mention, curve);
  }
  const firstCurve = curves.get(anchorOf(formula)) as Curve;
  // A number has no steps of its own, so where it needs some, as in `cumsum(1)`, it takes the first tag's.
  const asCurve = (operand: Operand): Curve =>
    typeof operand === 'number' ? { x: firstCurve.x, y: new Float64Array(firstCurve.x.length).fill(operand) } : operand;

  function call(name: FunctionName, operands: Operand[]): Operand {
    if (name === 'min' || name === 'max') return operands.reduce((left, right) => combine(name, left, right));
    if (name === 'last') return { ...asCurve(operands[0]), isCarried: true };
    if (name === 'diff' || name === 'cumsum') {
      const curve = asCurve(operands[0]);
      return { ...curve, ...(name === 'diff' ? differences(curve) : runningSum(curve)) };
    }
    return mapValues(operands[0], Math[name]);
  }

  function evaluate(node: FormulaNode): Operand {
    switch (node.kind) {
      case 'number':
        return node.value;
      case 'tag':
        return curves.get(node.mention) as Curve;
      case 'negation':
        return combine('*', -1, evaluate(node.operand));
      case 'operation':
        return combine(node.operator, evaluate(node.left), evaluate(node.right));
      case 'call':
        return call(node.name, node.operands.map(evaluate));
    }
  }

  return asCurve(evaluate(formula.tree));
}

function mapValues(operand: Operand, map: (value: number) => number): Operand {
  if (typeof operand === 'number') return map(operand);
  const y = new Float64Array(operand.y);
  for (let i = 0; i < y.length; i++) y[i] = map(y[i]);
  return { ...operand, y };
}

/** Each point minus the one before, so the first point has none. */
function differences({ x, y }: Curve): Curve {
  const changes = new Float64Array(Math.max(0, y.length - 1));
  for (let i = 0; i < changes.length; i++) changes[i] = y[i + 1] - y[i];
  return { x: x.subarray(1), y: changes };
}

/** A non-finite value stays where it is, as a gap, and adds nothing to the sum. */
function runningSum({ x, y }: Curve): Curve {
  const sums = new Float64Array(y);
  for (let i = 0, sum = 0; i < sums.length; i++) if (Number.isFinite(sums[i])) sums[i] = sum += sums[i];
  return { x, y: sums };
}

function combine(combiner: Combiner, left: Operand, right: Operand): Operand {
  if (typeof left !== 'number' && typeof right !== 'number') {
    const [a, b] = right.isCarried
      ? carryTo(left, right)
      : left.isCarried
        ? carryTo(right, left).reverse()
        : [left, right];
    const [x, leftValues, rightValues] = align(a, b);
    const isCarried = left.isCarried && right.isCarried;
    return { x, y: combineValues(combiner, leftValues, rightValues, x.length), isCarried };
  }
  const valuesOf = (operand: Operand): Values => (typeof operand === 'number' ? Float64Array.of(operand) : operand.y);
  const curve = [left, right].find((operand) => typeof operand !== 'number');
  const y = combineValues(combiner, valuesOf(left), valuesOf(right), curve ? curve.x.length : 1);
  return curve ? { ...curve, y } : y[0];
}

/** An array of one value stands for that value at every point. A loop per operator keeps each one tight. */
function combineValues(combiner: Combiner, left: Values, right: Values, count: number): Float64Array {
  const a = left.length === count ? new Float64Array(left) : new Float64Array(count).fill(left[0]);
  const stride = right.length === count ? 1 : 0;
  if (combiner === '+') for (let i = 0; i < count; i++) a[i] += right[i * stride];
  else if (combiner === '-') for (let i = 0; i < count; i++) a[i] -= right[i * stride];
  else if (combiner === '*') for (let i = 0; i < count; i++) a[i] *= right[i * stride];
  else if (combiner === '/') for (let i = 0; i < count; i++) a[i] /= right[i * stride];
  else if (combiner === '^') for (let i = 0; i < count; i++) a[i] **= right[i * stride];
  else if (combiner === 'min') for (let i = 0; i < count; i++) a[i] = Math.min(a[i], right[i * stride]);
  else for (let i = 0; i < count; i++) a[i] = Math.max(a[i], right[i * stride]);
  return a;
}

/** Both at the steps of `curve`, from the first that `carried` has a value at or before. */
function carryTo(curve: Curve, carried: Curve): Curve[] {
  const start = lowerBound(curve.x, carried.x[0] ?? Infinity);
  const x = curve.x.subarray(start);
  let at = 0;
  const y = x.map((step) => {
    while (carried.x[at + 1] <= step) at++;
    return carried.y[at];
  });
  return [
    { x, y: curve.y.subarray(start) },
    { x, y },
  ];
}

function align(left: Curve, right: Curve): [x: Float64Array, left: Values, right: Values] {
  if (haveSameSteps(left.x, right.x)) return [left.x, left.y, right.y];
  const most = Math.min(left.x.length, right.x.length);
  const [x, leftValues, rightValues] = [new Float64Array(most), new Float64Array(most), new Float64Array(most)];
  let count = 0;
  for (let i = 0, j = 0; i < left.x.length && j < right.x.length;) {
    if (left.x[i] < right.x[j]) i++;
    else if (left.x[i] > right.x[j]) j++;
    else {
      x[count] = left.x[i];
      leftValues[count] = left.y[i++];
      rightValues[count++] = right.y[j++];
    }
  }
  return [x.subarray(0, count), leftValues.subarray(0, count), rightValues.subarray(0, count)];
}

function haveSameSteps(a: Float64Array, b: Float64Array): boolean {
  if (a.length !== b.length) return false;
  if (a.buffer === b.buffer && a.byteOffset === b.byteOffset) return true;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}
