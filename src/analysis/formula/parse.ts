import { LIMITS } from '../../format/limits';
import { FUNCTION_NAMES, isFunctionName, tokenize, type FunctionName, type HasTag, type Token } from './tokens';

export type Operator = '+' | '-' | '*' | '/' | '^';

export type FormulaNode =
  | { kind: 'number'; value: number }
  | { kind: 'tag'; tag: string }
  | { kind: 'negation'; operand: FormulaNode }
  | { kind: 'operation'; operator: Operator; left: FormulaNode; right: FormulaNode }
  | { kind: 'call'; name: FunctionName; operands: FormulaNode[] };

export interface Formula {
  /** Distinct, in order of appearance, and never empty. */
  tags: string[];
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
    const tree = tokens.length > 1 ? new Parser(tokens).whole() : undefined;
    if (!tree || tags.length === 0) return { problem: { message: 'A formula must name a tag', position: 0 } };
    return { formula: { tags, tree } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { problem: { message: error.message, position: error.position } };
  }
}

class Refusal extends Error {
  readonly position: number;

  constructor(message: string, token: Token) {
    super(message);
    this.position = token.position;
  }
}

const QUOTING_HINT = 'if it is part of a tag, put the tag in double quotes';

/** Recursive descent, a method per level of precedence. */
class Parser {
  private readonly tokens: Token[];
  private index = 0;

  constructor(tokens: Token[]) {
    this.tokens = tokens;
  }

  whole(): FormulaNode {
    const tree = this.sum();
    if (this.next.kind === 'end') return tree;
    if (this.take(')')) throw new Refusal('This parenthesis was never opened', this.tokens[this.index - 1]);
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
    if (token.kind !== 'number' && token.kind !== 'tag') throw this.expected('a tag, a number or a function');
    this.index++;
    return token.kind === 'tag' ? { kind: 'tag', tag: token.text } : { kind: 'number', value: Number(token.text) };
  }

  private call(): FormulaNode {
    const token = this.tokens[this.index++];
    const name = token.text;
    if (!isFunctionName(name)) {
      throw new Refusal(`There is no function ${name}; the functions are ${FUNCTION_NAMES.join(', ')}`, token);
    }
    const opener = this.tokens[this.index++];
    const operands = [this.sum()];
    while (this.take(',')) operands.push(this.sum());
    this.close(opener);
    const takesMany = name === 'min' || name === 'max';
    if (takesMany !== operands.length > 1) {
      throw new Refusal(`${name} takes ${takesMany ? 'two or more arguments' : 'one argument'}`, token);
    }
    return { kind: 'call', name, operands };
  }

  private close(opener: Token): void {
    if (this.take(')')) return;
    if (this.next.kind === 'end') throw new Refusal('This parenthesis is never closed', opener);
    throw this.expected('an operator or a closing parenthesis');
  }

  private expected(what: string): Refusal {
    const token = this.next;
    if (token.kind === 'open-quote') return new Refusal('This quote is never closed', token);
    if (token.kind === 'end') return new Refusal(`Expected ${what} at the end`, token);
    if (token.text === '*' && this.tokens[this.index - 1]?.text === '*') {
      return new Refusal('Write a power with ^', this.tokens[this.index - 1]);
    }
    return new Refusal(`Expected ${what} but found "${token.text}"; ${QUOTING_HINT}`, token);
  }
}
