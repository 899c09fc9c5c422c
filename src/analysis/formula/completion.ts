import { LIMITS } from '../../format/limits';
import { FUNCTION_NAMES, tokenize } from './tokens';

// Suggests tags and functions while a formula is being typed.

export interface CompletionOption {
  label: string;
  insert: string;
}

/** Choosing an option replaces the text from `from` up to `to` with its `insert`. */
export interface Completion {
  from: number;
  to: number;
  options: CompletionOption[];
}

const MAX_OPTIONS = 8;
const ESCAPES: Partial<Record<string, string>> = { '\n': 'n', '\r': 'r', '\t': 't' };

/** The tag as a formula must spell it: bare where possible. */
export function quoteTag(tag: string): string {
  const [first] = tokenize(tag);
  if (first.kind === 'tag' && first.text === tag && !/(^|\/)[\d.]+e$/i.test(tag)) return tag;
  return `"${tag.replace(/["\\\n\r\t]/g, (character) => `\\${ESCAPES[character] ?? character}`)}"`;
}

export function completeAt(text: string, caret: number, tags: readonly string[]): Completion {
  const nothing = { from: caret, to: caret, options: [] };
  if (text.length > LIMITS.patternLength) return nothing;
  const before = tokenize(text.slice(0, caret)).slice(0, -1);
  const last = before.at(-1);
  if (last?.kind === 'open-quote') {
    const whole = tokenize(text.slice(last.position))[0];
    const to = whole.kind === 'tag' ? last.position + whole.end : caret;
    return { from: last.position, to, options: bestOptions(last.text, tags, []) };
  }
  const word = /[\p{L}\p{M}\p{N}_.][\p{L}\p{M}\p{N}_./]*$/u.exec(text.slice(0, caret))?.[0] ?? '';
  const wantsOperand = !last || last.kind === 'run' || (last.kind === 'symbol' && last.text !== ')');
  if (word === '' && !wantsOperand) return nothing;
  const to = caret + (/^[\p{L}\p{M}\p{N}_.]*/u.exec(text.slice(caret))?.[0].length ?? 0);
  // A slash may be part of the tag or a division, so try the longest reading first.
  for (let typed = word; ; typed = typed.slice(typed.indexOf('/') + 1)) {
    const isNumber = /^[\d.]+(e\d*)?$/i.test(typed);
    const options = isNumber ? [] : bestOptions(typed, tags, FUNCTION_NAMES);
    if (options.length > 0) {
      const isDivisor = typed !== word;
      const spaced = options.map(({ label, insert }) => ({ label, insert: isDivisor ? ` / ${insert}` : insert }));
      return { from: caret - typed.length - (isDivisor ? 1 : 0), to, options: spaced };
    }
    if (!typed.includes('/')) return nothing;
  }
}

/** Names that start with the text come first, then those with a component that does, then those that hold it. */
function bestOptions(typed: string, tags: readonly string[], functions: readonly string[]): CompletionOption[] {
  const wanted = typed.toLowerCase();
  const tiers: string[][] = [[], [], [], []];
  for (const tag of tags) {
    const name = tag.toLowerCase();
    if (!name.includes(wanted)) continue;
    tiers[name === wanted ? 0 : name.startsWith(wanted) ? 1 : name.includes(`/${wanted}`) ? 2 : 3].push(tag);
  }
  const [exact, starting, inComponent, inside] = tiers.map((tier) =>
    tier.slice(0, MAX_OPTIONS).map((tag) => ({ label: tag, insert: quoteTag(tag) })),
  );
  const calls = functions
    .filter((name) => name.startsWith(wanted))
    .map((name) => ({ label: `${name}()`, insert: `${name}(` }));
  return [...exact, ...starting, ...calls, ...inComponent, ...inside].slice(0, MAX_OPTIONS);
}
