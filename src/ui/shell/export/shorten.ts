import { differingParts } from '../../../model/differing-parts';

export const distinctIn = (names: readonly string[]): number => new Set(names).size;

/** Cuts all long names in the same way: at the start, unless another cut keeps more of them apart. */
export function shorten(names: readonly string[], length: number): string[] {
  const spelled = names.map((name) => [...name]);
  const kept = Math.max(2, length - 1);
  const head = kept >> 1;
  const [first = []] = spelled;
  const shared = first.findIndex((letter, at) => spelled.some((other) => other[at] !== letter));
  const cuts: ((letters: string[]) => string[])[] = [
    (letters) => ['…', ...letters.slice(-kept)],
    (letters) => [...letters.slice(0, kept), '…'],
    (letters) => [...letters.slice(0, head), '…', ...letters.slice(head - kept)],
    (letters) => ['…', ...letters.slice(Math.max(0, shared - head)).slice(0, kept - 1), '…'],
  ];
  return cuts
    .map((cut) => spelled.map((letters) => (letters.length > kept + 1 ? cut(letters) : letters).join('')))
    .reduce((best, next) => (distinctIn(next) > distinctIn(best) ? next : best));
}

/** For an axis: where any name is too long, all lose the words that they share first. */
export function shortNames(names: readonly string[], length: number): string[] {
  const parts = differingParts(names.some((name) => name.length > length) ? names : []);
  return shorten(
    names.map((name) => parts.get(name) ?? name),
    length,
  );
}
