// Cuts a formula into tokens. The hard part is the slash: `train/loss/2` may be one tag, or `train/loss` halved. Only
// the tags that exist can tell, which is what `hasTag` is for.

export const FUNCTION_NAMES = ['log', 'exp', 'abs', 'sqrt', 'min', 'max', 'diff', 'cumsum', 'last'] as const;
export type FunctionName = (typeof FUNCTION_NAMES)[number];

export type HasTag = (tag: string) => boolean;

/**
 * `text` is a tag without its quotes, a run without its colon, or else what was typed. `end` is the position after the
 * token.
 */
export interface Token {
  kind: 'tag' | 'run' | 'number' | 'function' | 'symbol' | 'open-quote' | 'end';
  text: string;
  position: number;
  end: number;
}

const PART = String.raw`[\p{L}\p{M}\p{N}_.]`;
const WORD = new RegExp(`${PART}+(?:/${PART}+)*`, 'uy');
const NUMBER = new RegExp(String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?!${PART})`, 'uy');
const QUOTED = /"((?:[^"\\]|\\.)*)("|\\?$)/sy;
const SPACE = /\s*/y;
const CALL = /\s*\(/y;
const COLON = /\s*:/y;
const ESCAPES: Partial<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

export function isFunctionName(name: string): name is FunctionName {
  return (FUNCTION_NAMES as readonly string[]).includes(name);
}

/** Never fails: what has no meaning is a symbol for the parser to refuse. The last token is `end`. */
export function tokenize(text: string, hasTag: HasTag = () => false): Token[] {
  const tokens: Token[] = [];
  for (let position = 0; ; position = tokens[tokens.length - 1].end) {
    position += matchAt(SPACE, text, position).length;
    if (position === text.length) return [...tokens, { kind: 'end', text: '', position, end: position }];
    const word = matchAt(WORD, text, position);
    const name = word ? token('tag', word, position) : text[position] === '"' ? readQuoted(text, position) : undefined;
    const colon = name?.kind === 'tag' ? matchAt(COLON, text, name.end) : '';
    if (name && colon) tokens.push({ ...name, kind: 'run', end: name.end + colon.length });
    else if (word) tokens.push(...readWord(text, position, position + word.length, hasTag));
    else if (name) tokens.push(name);
    else tokens.push(token('symbol', String.fromCodePoint(text.codePointAt(position) ?? 0), position));
  }
}

function token(kind: Token['kind'], text: string, position: number): Token {
  return { kind, text, position, end: position + text.length };
}

function matchAt(pattern: RegExp, text: string, position: number): string {
  pattern.lastIndex = position;
  return pattern.exec(text)?.[0] ?? '';
}

function readQuoted(text: string, position: number): Token {
  QUOTED.lastIndex = position;
  const [whole, body, closer] = QUOTED.exec(text) as RegExpExecArray;
  const tag = body.replace(/\\(.)/gs, (_, character: string) => ESCAPES[character] ?? character);
  return { kind: closer === '"' ? 'tag' : 'open-quote', text: tag, position, end: position + whole.length };
}

/** A word is one tag, unless it can be read as known tags and numbers that divide each other. */
function readWord(text: string, from: number, to: number, hasTag: HasTag): Token[] {
  const word = text.slice(from, to);
  const isCalled = matchAt(CALL, text, to) !== '';
  if (isCalled && matchAt(NUMBER, text, from).length < word.length) {
    const nameAt = from + word.lastIndexOf('/') + 1;
    const name = token('function', text.slice(nameAt, to), nameAt);
    if (nameAt === from) return [name];
    return [...readWord(text, from, nameAt - 1, hasTag), token('symbol', '/', nameAt - 1), name];
  }
  return readDivisions(text, from, to, hasTag) ?? [token('tag', word, from)];
}

function readDivisions(text: string, from: number, to: number, hasTag: HasTag): Token[] | undefined {
  const starts = [from];
  for (let at = from; at < to; at++) if (text[at] === '/') starts.push(at + 1);
  // Filled from the right: how to read the word from each part on, with the longest tag first.
  const readings = new Array<Token[] | undefined>(starts.length);
  for (let first = starts.length - 1; first >= 0; first--) {
    const number = matchAt(NUMBER, text, starts[first]);
    for (let next = starts.length; next > first && !readings[first]; next--) {
      const isLast = next === starts.length;
      const rest = isLast ? [] : readings[next];
      if (!rest) continue;
      const name = text.slice(starts[first], isLast ? to : starts[next] - 1);
      const isNumber = number.length >= name.length;
      if (!isNumber && !hasTag(name)) continue;
      const head = isNumber ? token('number', number, starts[first]) : token('tag', name, starts[first]);
      readings[first] = isLast ? [head] : [head, token('symbol', '/', head.end), ...rest];
    }
  }
  return readings[0];
}
