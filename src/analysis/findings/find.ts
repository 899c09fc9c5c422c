import { detectApartFromStart } from './apart';
import { detectDepartures } from './departure';
import type { DetectorFactory, Evidence, MemberCurve, TagData } from './detector';
import { detectDisagreement } from './disagreement';
import { detectEarlyEnds } from './ends-early';
import type { Finding, GroupData, Waiting } from './finding';
import { detectHang } from './hang';
import { mergeEvidence, toFindings, withOwnPast } from './merge';
import { detectMissingRanks } from './missing-rank';
import { explain } from './moved';
import { detectNonFinite } from './non-finite';
import { examine } from './past/examine';
import { jobLogsOf, noteTag } from './past/job-log';
import { roleOf } from './roles';
import { detectSpikes } from './spike';
import { detectStragglers } from './stragglers';
import { cutIntoWindows, isAllFinite } from './windows';

// The search for findings, one group of runs at a time. docs/findings.md gives the rules and their thresholds.
//
//   1. Each tag is read once, cut into windows (`windows.ts`), and shown to every detector.
//   2. The detectors give their evidence, and what is about one fault is merged (`merge.ts`).
//   3. The job is set against its own past (`past/`), for faults that all of its ranks share.
//   4. Each fault gets the other tags that changed with it (`moved.ts`).

const DETECTORS: DetectorFactory[] = [
  detectNonFinite,
  detectSpikes,
  detectDepartures,
  detectDisagreement,
  detectApartFromStart,
  detectStragglers,
  detectEarlyEnds,
  detectHang,
  detectMissingRanks,
];

/** Work is counted in points read, with a fixed charge for each line. A slice is a few milliseconds of it. */
const SLICE_POINTS = 100_000;
const POINTS_PER_LINE = 200;
/** Fetching this many lines, or showing them to one detector, is a slice by itself. */
const MANY_LINES = 256;

/** The likeliest root cause comes first. Yields between slices of work, so that the caller can do other things. */
export function* findFindings(groups: Iterable<GroupData>): Waiting<Finding[]> {
  const compared: Finding[] = [];
  const solitary: Finding[] = [];
  let work = 0;
  for (const group of groups) {
    const search = searchGroup(group);
    let progress = search.next();
    for (; !progress.done; progress = search.next()) {
      if (typeof progress.value !== 'number') {
        yield progress.value;
        continue;
      }
      work += progress.value + POINTS_PER_LINE;
      if (work < SLICE_POINTS) continue;
      work = 0;
      yield;
    }
    (group.members.length > 1 ? compared : solitary).push(...progress.value);
  }
  return [...compared, ...solitary];
}

/** Yields as `Waiting` does, and also numbers, which say how many points it has just read. */
function* searchGroup(group: GroupData): Generator<number | void | Promise<void>, Finding[]> {
  const detectors = DETECTORS.map((create) => create(group));
  const jobs = jobLogsOf(group);
  for (const tag of group.tags) {
    yield* group.open?.(tag) ?? [];
    const data = yield* readTag(group, tag);
    for (const detector of detectors) {
      detector.inspect?.(data);
      if (data.lines.length >= MANY_LINES) yield;
    }
    noteTag(jobs, data);
  }
  const evidence: Evidence[][] = [];
  for (const detector of detectors) {
    const verdict = detector.conclude();
    evidence.push(Array.isArray(verdict) ? verdict : yield* verdict);
  }
  let faults = mergeEvidence(evidence.flat());
  for (const job of jobs) {
    faults = withOwnPast(faults, yield* examine(job));
    const rank = group.members[job.member ?? -1]?.rank;
    yield* explain(
      job,
      rank === undefined ? faults : faults.filter(({ ranks }) => ranks.length === 1 && ranks[0] === rank),
    );
    yield;
  }
  return toFindings(group, faults);
}

function* readTag(group: GroupData, tag: string): Generator<number, TagData> {
  const lines: MemberCurve[] = [];
  let points = 0;
  for (let member = 0; member < group.members.length; member++) {
    if (member % MANY_LINES === MANY_LINES - 1) yield SLICE_POINTS;
    const curve = group.curve(tag, member);
    if (!curve || curve.x.length === 0) continue;
    lines.push({ x: curve.x, y: curve.y, passes: curve.passes, member });
    points += curve.x.length;
  }
  const cut = lines.length > 1 ? yield* cutIntoWindows(lines) : undefined;
  const [role, hasPasses] = [roleOf(tag), lines.some(({ passes }) => passes)];
  if (cut) return { tag, role, lines, windows: cut.windows, mayHoldNonFinite: cut.mayHoldNonFinite || hasPasses };
  yield points;
  return { tag, role, lines, mayHoldNonFinite: hasPasses || !lines.every(({ y }) => isAllFinite(y)) };
}
