import type { Values } from '../../format/columns/batch';
import type { Curve } from '../series/curve';
import type { Formula, FormulaNode, Operator } from './parse';
import type { FunctionName } from './tokens';

type Operand = Curve | number;
type Combiner = Operator | 'min' | 'max';

/**
 * Operands line up on the steps that both have, and nothing is interpolated; a repeated step pairs in order.
 * Undefined if a tag is absent.
 */
export function evaluateFormula(formula: Formula, curveOf: (tag: string) => Curve | undefined): Curve | undefined {
  const curves = new Map<string, Curve>();
  for (const tag of formula.tags) {
    const curve = curveOf(tag);
    if (!curve) return undefined;
    curves.set(tag, curve);
  }
  const firstCurve = curves.get(formula.tags[0]) as Curve;
  // A number has no steps of its own, so where it needs some, as in `cumsum(1)`, it takes the first tag's.
  const asCurve = (operand: Operand): Curve =>
    typeof operand === 'number' ? { x: firstCurve.x, y: new Float64Array(firstCurve.x.length).fill(operand) } : operand;

  function call(name: FunctionName, operands: Operand[]): Operand {
    if (name === 'min' || name === 'max') return operands.reduce((left, right) => combine(name, left, right));
    if (name === 'diff') return differences(asCurve(operands[0]));
    if (name === 'cumsum') return runningSum(asCurve(operands[0]));
    return mapValues(operands[0], Math[name]);
  }

  function evaluate(node: FormulaNode): Operand {
    switch (node.kind) {
      case 'number':
        return node.value;
      case 'tag':
        return curves.get(node.tag) as Curve;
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
  return { x: operand.x, y };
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
    const [x, leftValues, rightValues] = align(left, right);
    return { x, y: combineValues(combiner, leftValues, rightValues, x.length) };
  }
  const valuesOf = (operand: Operand): Values => (typeof operand === 'number' ? Float64Array.of(operand) : operand.y);
  const curve = [left, right].find((operand) => typeof operand !== 'number');
  const y = combineValues(combiner, valuesOf(left), valuesOf(right), curve ? curve.x.length : 1);
  return curve ? { x: curve.x, y } : y[0];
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
