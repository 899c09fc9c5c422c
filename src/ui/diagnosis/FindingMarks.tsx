import type { ReactNode } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { isNote } from '../../analysis/findings/finding';
import type { RunFinding } from '../../protocol/changes';
import { selectMembersOf } from '../../store/selectors/findings';
import type { Panel } from '../../store/selectors/panels';
import { selectUndismissed } from '../../store/selectors/runs';
import { type State, useStore } from '../../store/store';
import { type Geometry, xPixelOn } from '../plot/scene';

const MAX_MARKS = 12;
/** Up to this many findings are marked on every chart of their runs, since any tag may show the cause. */
const FEW = 3;

const isEvidenceOf = (finding: RunFinding, { tags }: Panel): boolean =>
  tags.some(({ name }) => finding.tags.includes(name));

function marksOn(state: State, panel: Panel, runs: readonly string[]): RunFinding[] {
  const findings = selectUndismissed(state);
  if (findings.length === 0 || panel.tags.some(({ ownAxis }) => ownAxis)) return [];
  const [drawn, membersOf] = [new Set(runs), selectMembersOf(state)];
  const own = findings.filter(
    (finding) =>
      finding.step !== null &&
      finding.kind !== 'restart' &&
      (finding.runs.length > 0 ? finding.runs : membersOf(finding)).some((run) => drawn.has(run)),
  );
  const isMarked = (finding: RunFinding): boolean =>
    isEvidenceOf(finding, panel) || (own.length <= FEW && !isNote(finding.kind));
  return own.filter(isMarked);
}

/**
 * A vertical line at each finding's step. On a chart of the finding's own tags, it also has a marker on top, and a bar
 * up to the finding's last step.
 */
export function FindingMarks(props: { geometry: Geometry; panel: Panel; runs: readonly string[] }): ReactNode {
  const { geometry, panel, runs } = props;
  const findings = useStore(useShallow((state) => marksOn(state, panel, runs)));
  const [min, max] = geometry.x.scale.range;
  const [xOf, { top, height }] = [xPixelOn(geometry), geometry.plot];
  return findings
    .filter(({ step }) => step !== null && step >= min && step <= max)
    .slice(0, MAX_MARKS)
    .map((finding, index) => {
      const { step, endStep = step, kind, message } = finding;
      const left = Math.round(xOf(step as number));
      const isEvidence = isEvidenceOf(finding, panel);
      const width = isEvidence ? Math.round(xOf(Math.min(max, endStep as number))) - left : 0;
      return (
        <div
          key={index}
          className={`finding-mark ${isNote(kind) ? 'muted' : 'warning'} ${isEvidence ? 'evidence' : ''}`}
          data-step={step}
          style={{ top, height, left, width: Math.max(0, width) }}
        >
          {isEvidence && <span title={message} />}
        </div>
      );
    });
}
