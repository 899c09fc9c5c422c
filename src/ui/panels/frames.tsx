import { type ReactNode, useState } from 'react';
import { formatCount } from '../../analysis/format-number';
import { nearestIndex } from '../../analysis/series/curve';
import type { ItemKind } from '../../model/file-contents';
import {
  type Frame,
  type FrameItem,
  type FramesQuery,
  LAST_FRAME,
  type ListedFrame,
  nameOfFrame,
  nearestFrame,
  nearestStanding,
  type OwnFrame,
  type SentKind,
} from '../../protocol/items';
import { ask } from '../../store/connection';
import { useHover } from '../../store/hover';
import { useStore } from '../../store/store';
import { pinStep, setPanelSettings } from '../../store/view/view-actions';
import { type Answer, useQuery } from '../hooks/use-query';
import type { PanelProps } from './panel-kind';

// The step slider of images, histograms, text and the like. A "frame" is one position of it: a step and, where a tag
// was logged several times at that step, which of those times (`nth`).

/** Where a panel's slider is. */
export interface FrameChoice {
  frames: readonly ListedFrame[];
  /** Indexes `frames`. */
  index: number;
  /** Undefined until the frames are known. */
  frame: Frame | undefined;
  chooseFrame(frame: Frame): void;
}

/**
 * Chooses a panel's frame: where its slider was put, or else the pinned step, or else the last frame that no restart
 * replaced. In the Ranks matrix, the shared cursor comes before all of those.
 */
export function useFrameChoice(kind: FramesQuery['kind'], { panel, runs, settings, place }: PanelProps): FrameChoice {
  const pinned = useStore(({ view }) => view.pinnedStep);
  // Of very many frames the engine lists only a sample, which must include those near each slider.
  const [hasGaps, setHasGaps] = useState(false);
  const atPin = pinned === undefined ? undefined : { step: pinned, nth: Number.MAX_SAFE_INTEGER };
  const around = hasGaps ? [settings.frame, settings.against?.frame, atPin].filter((frame) => frame !== undefined) : [];
  const { reply: frames = [], error } = useQuery({ kind, tag: panel.tags[0].name, runs, around }, (args, signal) =>
    ask('frames', args, signal),
  );
  if (!hasGaps && frames.length > 0 && frames[frames.length - 1].index >= frames.length) setHasGaps(true);
  const hasSteps = frames.length > 0 && frames[0].step !== frames[frames.length - 1].step;
  const isShared = place === 'matrix' && hasSteps;
  const nearest = (step: number): number => nearestStanding(frames, { step, nth: Infinity });
  const last = frames.length > 0 ? nearestStanding(frames, LAST_FRAME) : -1;
  const hovered = useHover(({ cursor }) => (isShared && cursor?.axis === 'step' ? nearest(cursor.x) : undefined));
  if (error) throw new Error(error);
  const own = settings.frame && frames.length > 0 ? nearestFrame(frames, settings.frame) : undefined;
  const index = hovered ?? own ?? (pinned !== undefined && hasSteps ? nearest(pinned) : last);
  const chooseFrame = (frame: Frame): void => {
    const gesture = `slide ${panel.id}`;
    if (isShared) pinStep(frame.step, gesture);
    // At the end of its range the slider keeps following a running job.
    const usual = frames[isShared ? nearest(frame.step) : last];
    const follows = usual.step === frame.step && usual.nth === frame.nth && (isShared || pinned === undefined);
    setPanelSettings(panel.id, { frame: follows ? undefined : frame }, gesture);
  };
  return { frames, index, frame: frameAt(frames, index), chooseFrame };
}

export function frameAt(frames: readonly Frame[], index: number): Frame | undefined {
  const { step, nth } = frames[index] ?? {};
  return step === undefined ? undefined : { step, nth };
}

/** The index in `frames` of the one nearest to `place`, which counts all frames, listed or not. */
export function listedNearest(frames: readonly ListedFrame[], place: number): number {
  return nearestIndex(
    Float64Array.from(frames, ({ index }) => index),
    place,
  );
}

type Items<Kind extends ItemKind> = Answer<{ runs: string[]; frame: Frame }, FrameItem<Kind>[]>;

/** What each of the runs has nearest to a frame. */
export function useItems<Kind extends SentKind>(
  kind: Kind,
  tag: string,
  runs: string[],
  frame: Frame | undefined,
): Items<Kind> {
  const answer = useQuery(
    frame && runs.length > 0 ? { tag, runs, frame } : undefined,
    async ({ tag, runs, frame }, signal) => (await ask('items', { kind, tag, runs, frames: [frame] }, signal))[0],
  );
  if (answer.error) throw new Error(answer.error);
  return answer as unknown as Items<Kind>;
}

export const isSameFrame = (a: Frame, b: Frame): boolean => a.step === b.step && a.nth === b.nth;

/** Names a run's own frame if it is not the one asked for, or if a restart replaced it. */
export function noteOnFrame(own: OwnFrame | undefined, asked: Frame | undefined): string | undefined {
  return own && asked && (own.isReplaced || !isSameFrame(own, asked)) ? nameOfFrame(own) : undefined;
}

export function FrameSlider({ choice: { frames, index, frame, chooseFrame } }: { choice: FrameChoice }): ReactNode {
  if (!frame) return <div className="grow" />;
  const { repeats, isReplaced } = frames[index];
  const text = `step ${formatCount(frame.step)}${repeats > 1 ? `, ${frame.nth + 1} of ${repeats}` : ''}`;
  const widest =
    `step ${formatCount(frames[frames.length - 1].step)}`.length + (repeats > 1 ? 6 + 2 * String(repeats).length : 0);
  return (
    <div className="frame-slider row grow small">
      <output
        aria-live="off"
        className={isReplaced ? 'replaced' : undefined}
        title={isReplaced ? 'Replaced by a restart' : undefined}
        style={{ minWidth: `${0.9 * widest}ch` }}
      >
        {text}
      </output>
      {frames.length > 1 && (
        <input
          type="range"
          className="grow"
          aria-label="Step"
          aria-valuetext={isReplaced ? `${text}, replaced` : text}
          min={0}
          max={frames[frames.length - 1].index}
          value={frames[index].index}
          onChange={({ target }) => chooseFrame(frameAt(frames, listedNearest(frames, target.valueAsNumber)) ?? frame)}
        />
      )}
    </div>
  );
}
