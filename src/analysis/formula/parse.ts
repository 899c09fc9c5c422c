import { LIMITS } from '../../format/limits';
import { FUNCTION_NAMES, isFunctionName, tokenize, type FunctionName, type HasTag, type Token } from './tokens';

// Parses a formula over tags, such as `val/loss - last(train/loss)` or `loss / baseline:loss`, into a tree.

export type Operator = '+' | '-' | '*' | '/' | '^';

/** One place where a formula names a tag. */
export interface Mention {
  tag: string;
  /** Set where it is another run's. */
  run?: string;
  /** Inside `last`, so that the formula's points need not be at its steps. */
  isCarried: boolean;
  position: number;
  end: number;
}

export type FormulaNode =
  | { kind: 'number'; value: number }
  | { kind: 'tag'; mention: Mention }
  | { kind: 'negation'; operand: FormulaNode }
  | { kind: 'operation'; operator: Operator; left: FormulaNode; right: FormulaNode }
  | { kind: 'call'; name: FunctionName; operands: FormulaNode[] };

export interface Formula {
  /** Distinct, in order of appearance, and never empty. */
  tags: string[];
  mentions: Mention[];
  tree: FormulaNode;
}

export interface FormulaProblem {
  message: string;
  /** Counts characters from 0. */
  position: number;
}

export type FormulaResult =
  { formula: Formula; problem?: undefined } | { formula?: undefined; problem: FormulaProblem };

/** With `hasTag`, `a/b` is a division where there is no such tag but there are `a` and `b`. */
export function parseFormula(text: string, hasTag?: HasTag): FormulaResult {
  // The limit also bounds the depth of the tree, and so of the stack.
  if (text.length > LIMITS.patternLength) {
    const message = `A formula may have at most ${LIMITS.patternLength.toLocaleString('en-US')} characters`;
    return { problem: { message, position: LIMITS.patternLength } };
  }
  const tokens = tokenize(text, hasTag);
  const tags = [...new Set(tokens.filter(({ kind }) => kind === 'tag').map((token) => token.text))];
  try {
    const parser = new Parser(tokens);
    const tree = tokens.length > 1 ? parser.whole() : undefined;
    if (!tree || tags.length === 0) return { problem: { message: 'A formula must name a tag', position: 0 } };
    return { formula: { tags, mentions: parser.mentions, tree } };
  } catch (error) {
    if (!(error instanceof FormulaError)) throw error;
    return { problem: { message: error.message, position: error.position } };
  }
}

/**
 * Parses as `parseFormula` does, for the many runs of a chart. A formula depends on a run only through the answers of
 * `hasTag`, so the last result for a text is used again for as long as those answers are the same.
 */
export function cachingParser(): (text: string, hasTag: HasTag) => FormulaResult {
  const byText = new Map<string, { answers: [tag: string, has: boolean][]; result: FormulaResult }>();
  return (text, hasTag) => {
    const last = byText.get(text);
    if (last?.answers.every(([tag, has]) => hasTag(tag) === has)) return last.result;
    const answers: [string, boolean][] = [];
    const result = parseFormula(text, (tag) => {
      const has = hasTag(tag);
      answers.push([tag, has]);
      return has;
    });
    byText.set(text, { answers, result });
    return result;
  };
}

/** The formula's text with `last` around each of these mentions. */
export function withLast(text: string, mentions: readonly Mention[]): string {
  return mentions.reduceRight(
    (rest, { position, end }) => `${rest.slice(0, position)}last(${rest.slice(position, end)})${rest.slice(end)}`,
    text,
  );
}

class FormulaError extends Error {
  readonly position: number;

  constructor(message: string, token: Token) {
    super(message);
    this.position = token.position;
  }
}

const QUOTING_HINT = 'if it is part of a tag, put the tag in double quotes';

/** Recursive descent, a method per level of precedence. */
class Parser {
  readonly mentions: Mention[] = [];
  private readonly tokens: Token[];
  private index = 0;

  constructor(tokens: Token[]) {
    this.tokens = tokens;
  }

  whole(): FormulaNode {
    const tree = this.sum();
    if (this.next.kind === 'end') return tree;
    if (this.take(')')) throw new FormulaError('This parenthesis was never opened', this.tokens[this.index - 1]);
    throw this.expected('an operator');
  }

  private get next(): Token {
    return this.tokens[this.index];
  }

  private take<Text extends string>(...symbols: Text[]): Text | undefined {
    const symbol = this.next.kind === 'symbol' ? symbols.find((text) => text === this.next.text) : undefined;
    if (symbol) this.index++;
    return symbol;
  }

  private sum(): FormulaNode {
    let left = this.product();
    for (let operator; (operator = this.take('+', '-'));) {
      left = { kind: 'operation', operator, left, right: this.product() };
    }
    return left;
  }

  private product(): FormulaNode {
    let left = this.power();
    for (let operator; (operator = this.take('*', '/'));) {
      left = { kind: 'operation', operator, left, right: this.power() };
    }
    return left;
  }

  /** As in mathematics, `-a^2` is `-(a^2)` and `a^b^c` is `a^(b^c)`. */
  private power(): FormulaNode {
    if (this.take('-')) return { kind: 'negation', operand: this.power() };
    const left = this.operand();
    return this.take('^') ? { kind: 'operation', operator: '^', left, right: this.power() } : left;
  }

  private operand(): FormulaNode {
    const token = this.next;
    if (this.take('(')) {
      const inner = this.sum();
      this.close(token);
      return inner;
    }
    if (token.kind === 'function') return this.call();
    if (token.kind === 'tag' || token.kind === 'run') return this.tag();
    if (token.kind !== 'number') throw this.expected('a tag, a number or a function');
    this.index++;
    return { kind: 'number', value: Number(token.text) };
  }

  private tag(): FormulaNode {
    const { position } = this.next;
    const run = this.next.kind === 'run' ? this.tokens[this.index++].text : undefined;
    if (this.next.kind !== 'tag') throw this.expected(`a tag of the run ${run}`);
    const { text: tag, end } = this.tokens[this.index++];
    const mention = { tag, run, isCarried: false, position, end };
    this.mentions.push(mention);
    return { kind: 'tag', mention };
  }

  private call(): FormulaNode {
    const token = this.tokens[this.index++];
    const name = token.text;
    if (!isFunctionName(name)) {
      throw new FormulaError(`There is no function ${name}; the functions are ${FUNCTION_NAMES.join(', ')}`, token);
    }
    const opener = this.tokens[this.index++];
    const before = this.mentions.length;
    const operands = [this.sum()];
    while (this.take(',')) operands.push(this.sum());
    this.close(opener);
    if (name === 'last') for (const mention of this.mentions.slice(before)) mention.isCarried = true;
    const takesMany = name === 'min' || name === 'max';
    if (takesMany !== operands.length > 1) {
      throw new FormulaError(`${name} takes ${takesMany ? 'two or more arguments' : 'one argument'}`, token);
    }
    return { kind: 'call', name, operands };
  }

  private close(opener: Token): void {
    if (this.take(')')) return;
    if (this.next.kind === 'end') throw new FormulaError('This parenthesis is never closed', opener);
    throw this.expected('an operator or a closing parenthesis');
  }

  private expected(what: string): FormulaError {
    const token = this.next;
    if (token.kind === 'open-quote') return new FormulaError('This quote is never closed', token);
    if (token.kind === 'end') return new FormulaError(`Expected ${what} at the end`, token);
    if (token.text === '*' && this.tokens[this.index - 1]?.text === '*') {
      return new FormulaError('Write a power with ^', this.tokens[this.index - 1]);
    }
    return new FormulaError(`Expected ${what} but found "${token.text}"; ${QUOTING_HINT}`, token);
  }
}
