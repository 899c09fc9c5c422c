import type { Extent } from '../segments/pieces';
import type { Hparam } from './hparams';
import { leadOf, scalarExtentsOf, type TagExtents } from './lead-tag';
import { groupBy } from './multimap';
import type { Run } from './run';
import { type Reach, sequelOf, spacingIn } from './step-counters';

// Finds the runs that resume one another. A resumed job often writes to a new folder: `version_1`, or one named after
// the time. A similar name only makes a candidate. The evidence is a log that does not begin near step 0, but near a
// step that an earlier log had reached when it ended.

/** A log that keeps less than this share of the earlier steps branches off from an old checkpoint, and is no resume. */
const LEAST_SHARE_KEPT = 1 / 3;
/** A killed writer loses what it had buffered, so the checkpoint may lie beyond its last point. */
const UNFLUSHED_SHARE = 0.1;
const SLACK_POINTS = 3;
const CLOCK_SKEW_SECONDS = 60;

const DATE_AND_HOST = /(?<![a-z])[a-z]{3}\d\d_\d\d-\d\d-\d\d[^/]*/gi;
const RESUME_WORD = /[_.-]?(?<![a-z])(resumed?|restart(ed)?|requeued?|retry|cont(inued?)?)(?![a-z])[_-]?\d*/gi;
/** A number that is a setting, and is kept; or any other, which may count attempts. */
const NUMBER =
  /((?:=|(?<![a-z])(?:seed|s|fold|split|trial|lr|bs|batch|size|dim|layers?)[_-]?)\d[\d.e-]*|\d+\.\d+|\de-\d+)|[_-]?\d+/gi;
/** Settings that a resume changes, or that only name the attempt. */
const ABOUT_THE_ATTEMPT =
  /resum|restor|ckpt|checkpoint|load|path|dir|folder|name|host|port|addr|time|date|version|job|(?<![a-z])id$|step|iter|epoch|consumed/i;

interface Candidate {
  run: Run;
  hparams: readonly Hparam[];
  byTag: Map<string, TagExtents>;
  lead: TagExtents;
  start: number;
  end: number;
}

interface Chain {
  members: Candidate[];
  firstStep: number;
}

/** The runs that resume one another, as chains of two or more ids, the earliest first. Each rank has its own chain. */
export function findResumes(
  runs: readonly Run[],
  hparams: readonly Hparam[][],
  offSteps: ReadonlySet<string>,
): string[][] {
  const families = groupBy(runs.keys(), (at) => `${runs[at].rank} ${familyOf(runs[at].name)}`);
  return [...families.values()].flatMap((family) =>
    family.length < 2 ? [] : chainsIn(family.flatMap((at) => candidateOf(runs[at], hparams[at], offSteps) ?? [])),
  );
}

/** A name without what changes from one attempt to the next. */
function familyOf(name: string): string {
  return name
    .replace(DATE_AND_HOST, '')
    .replace(RESUME_WORD, '')
    .replace(NUMBER, (_, setting?: string) => setting ?? '');
}

function candidateOf(run: Run, hparams: readonly Hparam[], offSteps: ReadonlySet<string>): Candidate | undefined {
  const all = scalarExtentsOf(run, offSteps);
  const lead = leadOf(all);
  if (!lead) return undefined;
  const [start, end] = [lead.extents[0].first.wallTime, lastOf(lead).last.wallTime];
  return { run, hparams, lead, start, end, byTag: new Map(all.map((each) => [each.tag, each])) };
}

const lastOf = ({ extents }: TagExtents): Extent => extents[extents.length - 1];

function chainsIn(candidates: Candidate[]): string[][] {
  const chains: Chain[] = [];
  for (const next of candidates.sort((a, b) => a.start - b.start)) {
    const [chain] = beginsPastStart(next.lead.extents[0])
      ? chains.filter((each) => resumes(next, each)).sort((a, b) => tailOf(b).end - tailOf(a).end)
      : [];
    if (chain) chain.members.push(next);
    else chains.push({ members: [next], firstStep: next.lead.extents[0].first.step });
  }
  return chains.filter(({ members }) => members.length > 1).map(({ members }) => members.map(({ run }) => run.id));
}

const tailOf = ({ members }: Chain): Candidate => members[members.length - 1];

/**
 * Whether its steps are too high for a log that began at 0. The last opening step decides, since the first may be
 * strays.
 */
function beginsPastStart({ opening, last, count }: Extent): boolean {
  const step = opening[opening.length - 1];
  return step > (opening.length + 0.5) * spacingIn({ first: step, last: last.step, count: count - opening.length + 1 });
}

function resumes(next: Candidate, chain: Chain): boolean {
  const tail = tailOf(chain);
  const own = next.byTag.get(tail.lead.tag)?.extents[0];
  if (!own || next.start < tail.end - CLOCK_SKEW_SECONDS) return false;
  const ended = lastOf(tail.lead);
  const reach: Reach = { first: ended.first.step, last: ended.last.step, count: ended.count };
  const { step } = sequelOf(reach, { ...own, lastStep: own.last.step });
  const [made, slack] = [reach.last - chain.firstStep, SLACK_POINTS * spacingIn(reach)];
  const isFarEnough = step > reach.last || step - chain.firstStep > Math.max(slack, LEAST_SHARE_KEPT * made);
  const isNearEnough = step <= reach.last + Math.max(slack, UNFLUSHED_SHARE * made);
  return made > 0 && isFarEnough && isNearEnough && sharesTags(next, tail) && agree(next.hparams, tail.hparams);
}

function sharesTags({ byTag: a }: Candidate, { byTag: b }: Candidate): boolean {
  return 2 * [...a.keys()].filter((tag) => b.has(tag)).length > Math.min(a.size, b.size);
}

function agree(a: readonly Hparam[], b: readonly Hparam[]): boolean {
  const values = new Map(b.map(({ name, value }) => [name, value]));
  return a.every(({ name, value }) => Object.is(values.get(name) ?? value, value) || ABOUT_THE_ATTEMPT.test(name));
}
