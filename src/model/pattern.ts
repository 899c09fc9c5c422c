import { RE2JS } from 're2js';
import { messageOf } from '../format/error-message';
import { LIMITS } from '../format/limits';

// Patterns come from links and logs, so they run on RE2: a `RegExp` such as `(a+)+$` could hang the page.

/** A regular expression from a user, a link or a log. It runs in time linear in the text. */
export interface Pattern {
  /** Whether it matches anywhere in `text`. */
  test(text: string): boolean;
  /** Whether it matches at the start of `text`. */
  testStart(text: string): boolean;
  /** The first match's groups, or the whole match if the pattern has none. */
  captures(text: string): string[] | undefined;
}

export interface PatternProblem {
  message: string;
  /** Counts characters from 0. */
  position: number;
}

export type PatternResult =
  { pattern: Pattern; problem?: undefined } | { pattern?: undefined; problem: PatternProblem };

/** Time is linear in the text, but also in the compiled size, which counted repeats multiply by up to 1,000. */
const MAX_INSTRUCTIONS = 3 * LIMITS.patternLength;

const SPECIAL = /[\\^$.|?*+()[\]{}]/;

export function compilePattern(source: string, { ignoreCase = false } = {}): PatternResult {
  if (source.length > LIMITS.patternLength) {
    const message = `A pattern may have at most ${LIMITS.patternLength.toLocaleString('en-US')} characters`;
    return { problem: { message, position: LIMITS.patternLength } };
  }
  // Python's end-of-text anchor has another name in RE2.
  const translated = source.replace(/\\./gs, (escape) => (escape === '\\Z' ? '\\z' : escape));
  try {
    const regex = RE2JS.compile(translated, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    if (regex.programSize() <= MAX_INSTRUCTIONS) return { pattern: wrap(regex, source, ignoreCase) };
    return { problem: { message: 'The pattern repeats too much', position: Math.max(0, source.indexOf('{')) } };
  } catch (error) {
    return { problem: explain(translated, error) };
  }
}

export function describePatternProblem({ message, position }: PatternProblem): string {
  return `${message} (at character ${position + 1}).`;
}

export function escapePattern(text: string): string {
  return text.replace(new RegExp(SPECIAL, 'g'), '\\$&');
}

function wrap(regex: RE2JS, source: string, ignoreCase: boolean): Pattern {
  const fold = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
  // Most filters are plain words, and are typed against thousands of tags.
  const word = SPECIAL.test(source) ? undefined : fold(source);
  return {
    test: (text) => (word === undefined ? regex.test(text) : fold(text).includes(word)),
    testStart: (text) => (word === undefined ? regex.matcher(text).lookingAt() : fold(text).startsWith(word)),
    captures(text) {
      const matcher = regex.matcher(text);
      if (!matcher.find()) return undefined;
      const count = regex.groupCount();
      if (count === 0) return [matcher.group(0) ?? ''];
      return Array.from({ length: count }, (_, index) => matcher.group(index + 1) ?? '');
    },
  };
}

function explain(source: string, error: unknown): PatternProblem {
  const lookAround = /\(\?<?[=!]/.exec(source);
  if (lookAround) return { message: 'Look-ahead and look-behind are not supported', position: lookAround.index };
  const text = messageOf(error);
  const [, reason = text, culprit = ''] = /^error parsing regexp: ([^`]*?)(?:: `(.*)`)?$/s.exec(text) ?? [];
  const position = /[()]/.test(reason) ? unmatchedParenthesis(source) : source.indexOf(culprit);
  return { message: reason.charAt(0).toUpperCase() + reason.slice(1), position: Math.max(0, position) };
}

function unmatchedParenthesis(source: string): number {
  const open: number[] = [];
  for (const { 0: token, index } of source.matchAll(/\\.|\[[^\]]*\]|[()]/gs)) {
    if (token === '(') open.push(index);
    else if (token === ')' && open.pop() === undefined) return index;
  }
  return open.at(-1) ?? 0;
}
