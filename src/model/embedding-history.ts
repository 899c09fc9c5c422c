import { embeddingFramesOf, type RunEmbedding, runFolderOf } from './embeddings';
import { directoryOf } from './file-names';
import { type Attempt, attemptsOf, bearsOn } from './history';
import type { Run } from './run';

// Applies a run's history (`history.ts`) to its embeddings. They are not in the event files, so the attempt that wrote one
// is told by its folder and by the date of its file. Where those leave a doubt, it is the later attempt's, and stands.

export interface EmbeddingFrame extends RunEmbedding {
  nth: number;
  isReplaced: boolean;
}

/** `writtenAt` gives the wall time of a tensor's file, or NaN. Pin the run's history first. */
export function framesWithHistory(run: Run, tag: string, writtenAt: (of: RunEmbedding) => number): EmbeddingFrame[] {
  const frames = embeddingFramesOf(run, tag);
  const attempts = frames.length > 0 ? attemptsOf(run) : [];
  return frames.map((frame, at) => {
    const { step, hasStep } = frame;
    const isWrittenAgain = frames[at + 1]?.step === step;
    const isReplaced = attempts.slice(attemptOf(frame, attempts, writtenAt(frame)) + 1).some(({ restart }) => {
      if (!hasStep || !restart || !bearsOn(restart, step, -Infinity)) return false;
      if (restart.kind === 'start-over' || step > restart.step) return true;
      return step === restart.step && (restart.kind === 'marker' || isWrittenAgain);
    });
    return { ...frame, isReplaced };
  });
}

function attemptOf({ projector }: RunEmbedding, attempts: readonly Attempt[], time: number): number {
  const folder = runFolderOf(projector.config);
  const byFolder = attempts.findLastIndex(({ files }) => files.some(({ path }) => directoryOf(path) === folder));
  const byDate = attempts.findLastIndex(({ start }) => start <= time);
  return Math.min(...[byFolder, byDate].filter((index) => index >= 0));
}
