import type { ReactNode } from 'react';
import { formatCount } from '../../analysis/format-number';
import { type Frame, type FrameItem, nearestFrame, type SentKind } from '../../engine/queries/frames';
import type { ItemKind } from '../../model/file-contents';
import { queries } from '../../store/engine-client';
import { useHover } from '../../store/hover';
import { useStore } from '../../store/store';
import { pinStep, setPanelSettings } from '../../store/view/view-actions';
import { type Answer, useQuery } from '../hooks/use-query';
import type { PanelProps } from './panel-kind';

/** Where a panel's slider is. */
export interface FrameChoice {
  frames: readonly Frame[];
  index: number;
  /** Undefined until the frames are known. */
  frame: Frame | undefined;
  choose(index: number): void;
}

/** Its own slider comes first, then the pinned step, then the last frame. The matrix also follows the cursor. */
export function useFrameChoice(kind: ItemKind, { panel, runs, settings, place }: PanelProps): FrameChoice {
  const { reply: frames = [], error } = useQuery({ tag: panel.tags[0].name, runs }, ({ tag, runs }) =>
    queries.frames(kind, tag, runs),
  );
  const pinned = useStore(({ view }) => view.pinnedStep);
  const hasSteps = frames.length > 0 && frames[0].step !== frames[frames.length - 1].step;
  const isShared = place === 'matrix' && hasSteps;
  const nearest = (step: number): number => nearestFrame(frames, { step, nth: Infinity });
  const hovered = useHover(({ cursor }) => (isShared && cursor?.axis === 'step' ? nearest(cursor.x) : undefined));
  if (error) throw new Error(error);
  const own = settings.frame && frames.length > 0 ? nearestFrame(frames, settings.frame) : undefined;
  const index = hovered ?? own ?? (pinned !== undefined && hasSteps ? nearest(pinned) : frames.length - 1);
  const choose = (chosen: number): void => {
    const frame = frames[chosen];
    const gesture = `slide ${panel.id}`;
    if (isShared) pinStep(frame.step, gesture);
    // At the end of its range the slider keeps following a running job.
    const follows = isShared ? nearest(frame.step) === chosen : chosen === frames.length - 1 && pinned === undefined;
    setPanelSettings(panel.id, { frame: follows ? undefined : frame }, gesture);
  };
  return { frames, index, frame: frames[index], choose };
}

type Items<Kind extends ItemKind> = Answer<{ frame: Frame }, FrameItem<Kind>[]>;

/** What each of the runs has nearest to a frame. */
export function useItems<Kind extends SentKind>(
  kind: Kind,
  tag: string,
  runs: string[],
  frame: Frame | undefined,
): Items<Kind> {
  const answer = useQuery(frame && runs.length > 0 ? { tag, runs, frame } : undefined, (args) =>
    queries.itemsAt(kind, args.tag, args.runs, args.frame),
  );
  if (answer.error) throw new Error(answer.error);
  return answer as unknown as Items<Kind>;
}

export const nameOfFrame = ({ step, nth }: Frame): string =>
  `step ${formatCount(step)}${nth > 0 ? ` #${nth + 1}` : ''}`;

/** Names a run's own frame where it is not the one asked for. */
export function noteOnFrame(own: Frame | undefined, asked: Frame | undefined): string | undefined {
  return own && asked && (own.step !== asked.step || own.nth !== asked.nth) ? nameOfFrame(own) : undefined;
}

export function FrameSlider({ choice: { frames, index, frame, choose } }: { choice: FrameChoice }): ReactNode {
  if (!frame) return <div className="grow" />;
  const repeats = frames.filter(({ step }) => step === frame.step).length;
  const text = `step ${formatCount(frame.step)}${repeats > 1 ? `, ${frame.nth + 1} of ${repeats}` : ''}`;
  const widest =
    `step ${formatCount(frames[frames.length - 1].step)}`.length + (repeats > 1 ? 6 + 2 * String(repeats).length : 0);
  return (
    <div className="frame-slider row grow small">
      <output aria-live="off" style={{ minWidth: `${0.9 * widest}ch` }}>
        {text}
      </output>
      {frames.length > 1 && (
        <input
          type="range"
          className="grow"
          aria-label="Step"
          aria-valuetext={text}
          min={0}
          max={frames.length - 1}
          value={index}
          onChange={({ target }) => choose(target.valueAsNumber)}
        />
      )}
    </div>
  );
}
