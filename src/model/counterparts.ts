import { lowerBound, upperBound } from './columns';
import { cutFrom, firstStepIn, lastStepIn, type Line, type Piece, type Stretch } from './line';

// Pairs two tags of a run that was restarted, as a formula, a margin or an x axis must. If steps 500 to 600 were
// written twice, `loss / tokens` has to divide the first losses by the first tokens, and the second by the second.

/** The points of `other` that go with a stretch of `own`, in step order. Undefined if their passes do not match. */
export function counterpartOf(other: Line, own: Line, stretch: Stretch): Piece[] | undefined {
  if (stretch.endedBy === undefined) return other.solid.find(({ label }) => label === stretch.label)?.pieces;
  const { attempt } = stretch.pieces[stretch.pieces.length - 1];
  const isOfAttempt = ({ pieces }: Stretch): boolean => pieces[0].attempt === attempt;
  if (own.strays.includes(stretch)) return other.strays.find(isOfAttempt)?.pieces ?? stoodAt(other, attempt, stretch);
  const stood = stoodAt(other, attempt, stretch);
  // Where the tags went back by themselves, their rollbacks pair in order.
  const rollbacksIn = ({ replaced }: Line): Stretch[] =>
    replaced.filter((each) => each.endedBy === attempt && isOfAttempt(each));
  const alike = rollbacksIn(other)[rollbacksIn(own).indexOf(stretch)];
  return alike ? [...before(stood, firstStepIn(alike)), ...alike.pieces] : stood;
}

/** The line as it was at the end of an attempt, as far as the stretch goes. */
function stoodAt({ solid, replaced, earlier }: Line, attempt: number, stretch: Stretch): Piece[] {
  const pieces = [...solid, ...replaced, ...earlier]
    .filter(({ endedBy = Infinity, label }) => endedBy > attempt && (label === undefined || label === stretch.label))
    .flatMap((each) => each.pieces.filter((piece) => piece.attempt <= attempt))
    .sort((a, b) => a.step[0] - b.step[0]);
  return before(pieces, lastStepIn(stretch), upperBound);
}

/** The points below `step`; with `upperBound`, those at it too. */
export function before(pieces: Piece[], step: number, bound = lowerBound): Piece[] {
  const kept = { pieces };
  cutFrom(kept, step, bound);
  return kept.pieces;
}
