/** Words with their separators. A number stays with the word before it, as in `seed_1` or `node-017`. */
const piecesOf = (name: string): string[] => name.split(/([/,; ]|[_.-](?!\d))/);

/**
 * Shortens names to what tells them apart: `sweep/lr_1/train` and `sweep/lr_2/train` give `…lr_1…` and `…lr_2…`. They
 * stay whole if two would become the same.
 */
export function differingParts(names: readonly string[]): Map<string, string> {
  const distinct = [...new Set(names)];
  const split = distinct.map(piecesOf);
  const shared = split.reduce((common, pieces) => common.filter((piece) => pieces.includes(piece)), split[0] ?? []);
  const short = split.map((pieces) => {
    const isKept = (at: number): boolean => at in pieces && !shared.includes(pieces[at]);
    return pieces
      .map((piece, at) => ((at % 2 === 0 ? isKept(at) : isKept(at - 1) && isKept(at + 1)) ? piece : '…'))
      .join('')
      .replace(/…+/g, '…');
  });
  const areApart = new Set(short).size === distinct.length;
  return new Map(distinct.map((name, at) => [name, areApart && short[at] !== '…' ? short[at] : name]));
}
