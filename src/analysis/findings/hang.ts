import { formatCount } from '../format-number';
import type { Detector, Evidence } from './detector';
import { isLive } from './ends-early';
import type { GroupData } from './finding';
import { median, spacingOf } from './statistics';

const MIN_POINTS = 5;
/** If more than this share of the ranks are behind, their logs were merely not flushed. So too if they span hosts. */
const MAX_SHARE_BEHIND = 1 / 4;
const MAX_POINTS_BEHIND = 3;

interface Ending {
  tag: string;
  /** The step at which most ranks end, and the earliest at which any does. */
  step: number;
  earliest: number;
  behind: number[];
  spacing: number;
}

/** When one rank hangs, the others log the step that it never finished, and then wait for it for good. */
export function detectHang(group: GroupData): Detector {
  let ending: Ending | undefined;
  let densest = Infinity;
  return {
    inspect({ tag, lines }) {
      if (!group.areRanks || lines.length < 3 || lines[0].x.length < MIN_POINTS) return;
      const ends = lines.map(({ x }) => x[x.length - 1]);
      const step = ends.reduce((a, b) => Math.max(a, b));
      const spacing = spacingOf(lines[0].x);
      densest = Math.min(densest, spacing);
      const behind = lines.filter((_, line) => ends[line] < step).map(({ member }) => member);
      const earliest = ends.reduce((a, b) => Math.min(a, b));
      if (behind.length === 0 || median(ends) < step || step - earliest > MAX_POINTS_BEHIND * spacing) return;
      if (!ending || spacing < 0.9 * ending.spacing) ending = { tag, step, earliest, behind, spacing };
    },
    conclude: () => (ending && ending.spacing < 1.5 * densest && !isLive(group) ? judge(group, ending) : []),
  };
}

function judge({ members }: GroupData, { tag, step, earliest, behind, spacing }: Ending): Evidence[] {
  const blamed = behind.map((member) => members[member]);
  if (blamed.length > Math.max(1, MAX_SHARE_BEHIND * members.length) || blamed.some(({ isCut }) => isCut)) return [];
  if (blamed.length > 1 && !blamed.every(({ host }) => host && host === blamed[0].host)) return [];
  const ends = `${tag} ends at step ${formatCount(earliest)}, and on the others at step ${formatCount(step)}`;
  return [
    {
      kind: 'hang',
      ranks: blamed.map(({ rank }) => rank),
      tags: [tag],
      step,
      statement: `wrote least before all ranks fell silent: ${ends}. If the job hung, look here first`,
      view: { mode: 'overlay', steps: [step - 30 * spacing, step] },
      strength: 0,
      slack: spacing,
    },
  ];
}
