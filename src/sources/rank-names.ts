/** How a rank is written in a name. Archives, file names and run names all go by these words. */

/** In a folder's name, these always mean a rank. */
const STRONG_WORDS = 'rank|gpu|worker|site';
/** These mean a rank only among runs that were written at one time. */
const WEAK_WORDS = 'train|replica|node|proc|process|device';

/** A word and a number, unless they name a setting such as `lora_rank_8`. */
function rankPattern(words: string): RegExp {
  const notAfter = '(?<![a-z])(?<!(?<![a-z])(?:lora|low|num|n|max|top)[_. -])';
  return new RegExp(`${notAfter}((?:${words})[_-]?)(\\d+)(?![a-z\\d]|\\.\\d)`, 'gi');
}

const PATTERNS = { strong: rankPattern(STRONG_WORDS), weak: rankPattern(WEAK_WORDS), literal: rankPattern('rank') };

interface RankInName {
  before: string;
  /** With its separator, as in `gpu_`. */
  word: string;
  rank: number;
  after: string;
}

/** The last rank that `name` spells with that kind of word. `literal` takes the word `rank` alone. */
export function lastRankIn(name: string, words: keyof typeof PATTERNS): RankInName | undefined {
  const pattern = PATTERNS[words];
  let last: RegExpExecArray | undefined;
  for (let match; (match = pattern.exec(name));) last = match;
  if (!last) return undefined;
  const [whole, word, digits] = last;
  return {
    before: name.slice(0, last.index),
    word,
    rank: Number(digits),
    after: name.slice(last.index + whole.length),
  };
}

/** Puts `*` for each number in `name` that is spelled as this rank. */
export function starRank(name: string, rank: number): string {
  const star = (whole: string, word: string, digits: string): string => (Number(digits) === rank ? `${word}*` : whole);
  return name.replace(PATTERNS.strong, star).replace(PATTERNS.weak, star);
}

export function isRankOnlyByTime(name: string): boolean {
  return lastRankIn(name, 'weak') !== undefined && lastRankIn(name, 'strong') === undefined;
}

export function spellsRank(name: string): boolean {
  return (lastRankIn(name, 'strong') ?? lastRankIn(name, 'weak')) !== undefined;
}
