import { useRef, useState } from 'react';
import { formatCount } from '../../../analysis/format-number';
import { messageOf } from '../../../format/error-message';
import type {
  EmbeddingLabels,
  EmbeddingLayout,
  EmbeddingOutline,
  EmbeddingRef,
  Eventually,
  Projection,
  WorkProgress,
} from '../../../protocol/embeddings';
import type { Frame } from '../../../protocol/items';
import { ask, isTransient } from '../../../store/connection';
import { useQuery } from '../../hooks/use-query';
import { sheetOf, type SpriteSheet } from './sprite-sheet';

// Fetches what an embedding's panel shows, in three queries that each wait for the one before: which files each run has
// at the step, their layouts and sprites, and the labels. Only the first is repeated as a job runs, and another column
// to colour by repeats only the last.

/** One run's embedding at one step. */
export interface Picture {
  outline: EmbeddingOutline;
  /** Absent where it cannot be drawn. */
  layout?: EmbeddingLayout;
  sheet?: SpriteSheet;
  problems: string[];
}

/** All that is on screen. It changes as a whole, so that no point has the colour or the picture of another step's. */
export interface Shown {
  frame: Frame;
  runs: string[];
  projection: Projection;
  pictures: Picture[];
  /** `each` goes with `pictures`. */
  labels: EmbeddingLabels;
}

export interface Pictures {
  shown?: Shown;
  progress?: WorkProgress;
  isCancelled: boolean;
  cancel(): void;
  /** After a cancel, or a file that could not be read. */
  startAgain(): void;
}

/** Asks until the engine has the result. */
export async function resultOf<Result>(
  askOnce: () => Promise<Eventually<Result>>,
  onProgress?: (progress: WorkProgress) => void,
): Promise<Result> {
  for (;;) {
    const reply = await askOnce();
    if ('result' in reply) return reply.result;
    onProgress?.(reply.progress);
  }
}

/** A sprite can be many megabytes, so one that is on screen serves again for another projection. */
async function sheetFor(
  outline: EmbeddingOutline,
  onScreen: Picture[],
  signal: AbortSignal,
): Promise<SpriteSheet | undefined> {
  const known = onScreen.find((each) => JSON.stringify(each.outline) === JSON.stringify(outline))?.sheet;
  if (known) return known;
  const sprite = await ask('embeddingSprite', outline, signal);
  return sprite ? sheetOf(sprite) : undefined;
}

async function pictureOf(
  outline: EmbeddingOutline,
  { anchor, projection, onScreen }: { anchor: EmbeddingRef; projection: Projection; onScreen: Picture[] },
  signal: AbortSignal,
  onProgress: (progress: WorkProgress) => void,
): Promise<Picture> {
  const picture: Picture = { outline, problems: [] };
  try {
    const askLayout = (): Promise<Eventually<EmbeddingLayout>> =>
      ask('embeddingLayout', { of: outline, anchor, projection }, signal);
    const { points, problems } = (picture.layout = await resultOf(askLayout, onProgress));
    picture.problems.push(...problems);
    const sheet = (picture.sheet = await sheetFor(outline, onScreen, signal));
    if (sheet && sheet.cells < points)
      picture.problems.push(`${sheet.path} has pictures for only the first ${formatCount(sheet.cells)} points.`);
  } catch (error) {
    if (signal.aborted || isTransient(error)) throw error;
    picture.problems.push(messageOf(error));
  }
  return picture;
}

export function usePictures(
  wanted: { tag: string; runs: string[]; frame: Frame; anchorFrame: Frame } | undefined,
  projection: Projection,
  column: string | undefined,
): Pictures {
  const listed = useQuery(wanted, ({ tag, runs, frame }, signal) =>
    ask('embeddingOutlines', { tag, runs, frame }, signal),
  );
  const [tries, setTries] = useState(0);
  const [cancelled, setCancelled] = useState<string>();
  const [progress, setProgress] = useState<WorkProgress>();
  // The outlines have the files' stamps, so a running job's polls ask for nothing large.
  const asked = listed.args && listed.reply && { ...listed.args, outlines: listed.reply, projection, tries };
  const isCancelled = cancelled !== undefined && cancelled === JSON.stringify(asked);
  if (cancelled !== undefined && !isCancelled) setCancelled(undefined);

  const onScreen = useRef<Picture[]>([]);
  const laidOut = useQuery(
    isCancelled ? undefined : asked,
    async ({ tag, runs, frame, anchorFrame, outlines, projection }, signal) => {
      const anchor = { tag, run: outlines[0]?.run ?? '', frame: anchorFrame };
      const pictures: Picture[] = [];
      setProgress(undefined);
      // One after another, so that the engine need not hold all their tensors at once.
      for (const outline of outlines) {
        const which = outlines.length > 1 ? `, run ${pictures.length + 1} of ${outlines.length}` : '';
        const report = ({ doing, share }: WorkProgress): void => setProgress({ doing: doing + which, share });
        pictures.push(await pictureOf(outline, { anchor, projection, onScreen: onScreen.current }, signal, report));
      }
      setProgress(undefined);
      onScreen.current = pictures;
      return { runs, frame, projection, pictures, anchor };
    },
    { isFixed: true },
  );
  const { reply: unlabelled } = laidOut;
  const labelled = useQuery(
    unlabelled && { after: laidOut.args, column },
    async ({ column }, signal) => {
      if (!unlabelled) return undefined;
      const of = unlabelled.pictures.map(({ outline }) => outline);
      const labels: EmbeddingLabels =
        of.length === 0
          ? { columns: [], column: '', each: [] }
          : await resultOf(() => ask('embeddingLabels', { of, anchor: unlabelled.anchor, column }, signal));
      return { ...unlabelled, labels };
    },
    { isFixed: true },
  );
  const error = listed.error ?? laidOut.error ?? labelled.error;
  if (error) throw new Error(error);
  return {
    shown: labelled.reply,
    progress: laidOut.isPending ? progress : undefined,
    isCancelled,
    cancel: () => (setCancelled(JSON.stringify(asked)), setProgress(undefined)),
    startAgain: () => setTries(tries + 1),
  };
}
