import { extentsOf, type Run } from './run';
import { listAt } from './multimap';

// Finds the tags whose "step" is not the job's step. Megatron and similar trainers log a value twice: `lm loss` by
// step, and `lm loss vs samples` with the number of samples seen in place of the step.

export interface OwnAxis {
  /** What the tag's steps count, such as "samples". */
  unit: string;
  /** The tag that has the same values by step. */
  twinOf?: string;
}

const UNIT = /(?<![a-z])(?:vs[ _.-]+([a-z]+)$|(samples?|tokens?|examples|frames)(?![a-z]))/i;
/** Twins are written together, so their first points lie within this time. */
const SAME_MOMENT_SECONDS = 2;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** The scalar tags whose steps count something else. The name must hint at it, and the first two points bear it out. */
export function ownAxesOf(tags: readonly string[], runWith: (tag: string) => Run): Map<string, OwnAxis> {
  const axes = new Map<string, OwnAxis>();
  const hinted = tags.filter((tag) => UNIT.test(tag));
  if (hinted.length === 0) return axes;
  const byLastWord = new Map<string | undefined, string[]>();
  for (const tag of tags) listAt(byLastWord, wordsOf(tag).at(-1)).push(tag);
  const unitOfSteps = new Map<string, string>();
  const stepsOf = (run: Run, tag: string): number[] => extentsOf(run, 'scalar', tag)[0]?.opening.slice(0, 2) ?? [];

  for (const tag of hinted) {
    const [run, words] = [runWith(tag), wordsOf(tag)];
    const [own] = extentsOf(run, 'scalar', tag);
    const isTwin = (other: string): boolean => {
      if (!wordsOf(other.slice(other.lastIndexOf('/') + 1)).every((word) => words.includes(word))) return false;
      if (UNIT.test(other) && !(tag.startsWith(other) && UNIT.test(tag.slice(other.length)))) return false;
      const [base] = extentsOf(run, 'scalar', other);
      return (
        base !== undefined &&
        Object.is(base.first.value, own.first.value) &&
        Math.abs(base.first.wallTime - own.first.wallTime) <= SAME_MOMENT_SECONDS &&
        (base.opening[0] !== own.opening[0] || Math.abs(base.opening[1] - own.opening[1]) > 0)
      );
    };
    const candidates = own ? words.flatMap((word) => byLastWord.get(word) ?? []) : [];
    const [twinOf] = candidates
      .filter(isTwin)
      .sort((a, b) => Number(tag.startsWith(b)) - Number(tag.startsWith(a)) || b.length - a.length);
    if (twinOf === undefined) continue;
    const [, named, known] = UNIT.exec(tag.startsWith(twinOf) ? tag.slice(twinOf.length) : tag) ?? UNIT.exec(tag) ?? [];
    const unit = (named ?? known).toLowerCase();
    axes.set(tag, { unit, twinOf });
    unitOfSteps.set(stepsOf(run, tag).join(), unit);
  }
  // A tag with no twin is on such an axis too, if it begins with the same steps as one that has a twin.
  for (const tag of hinted) {
    const unit = axes.has(tag) ? undefined : unitOfSteps.get(stepsOf(runWith(tag), tag).join());
    if (unit) axes.set(tag, { unit });
  }
  return axes;
}
