import { expect, it } from 'vitest';
import { attemptFiles, attemptLog, span, START_TIME } from '../format/testing/write-log';
import { framesWithHistory } from './embedding-history';
import { asOneRun } from './testing/model-of';

const FIRST = { at: 0, tags: { loss: span(0, 100) } };
const RESUMED = { at: 1000, tags: { loss: span(60, 70) } };

/** `written` has each folder's steps, and `secondOf` gives when a step's file was written. */
function replacedIn(files, written: Record<string, number[]>, secondOf = (step: number) => step): number[] {
  const projectors = Object.entries(written).map(([folder, steps]) => {
    const embeddings = steps.map((step) => ({ name: `e:${String(step).padStart(5, '0')}` }));
    return { place: 0, config: { path: `${folder}/projector_config.pbtxt`, embeddings } as never };
  });
  return framesWithHistory({ ...asOneRun(files), projectors }, 'e', ({ step }) => START_TIME + secondOf(step))
    .filter(({ isReplaced }) => isReplaced)
    .map(({ step }) => step);
}

it.each([
  ['a resume', RESUMED, [65, 90]],
  ['a marker', { ...RESUMED, marker: 60 }, [60, 65, 90]],
  ['starting over', { at: 1000, tags: { loss: span(0, 20) } }, [30, 60, 65, 90]],
  ['going on from the end', { at: 1000, tags: { loss: span(100, 120) } }, []],
])('%s replaces the embeddings that it takes back', (_, second, steps) => {
  expect(replacedIn(attemptFiles([FIRST, second]), { run: [30, 60, 65, 90] })).toEqual(steps);
});

it('what was written again stands, as does a copy whose dates tell nothing', () => {
  const replaced = (secondOf) => replacedIn(attemptFiles([FIRST, RESUMED]), { run: [30, 65, 90] }, secondOf);
  expect(replaced((step) => (step === 65 ? 1005 : step))).toEqual([90]);
  for (const second of [NaN, -START_TIME, 1e6]) expect(replaced(() => second)).toEqual([]);
});

it('the folder tells the attempt where a run was resumed into a new one', () => {
  const files = { 'version_0/tfevents.0': attemptLog(FIRST), 'version_1/tfevents.1': attemptLog(RESUMED) };
  expect(replacedIn(files, { version_0: [30, 60, 90], version_1: [60, 65] }, () => NaN)).toEqual([60, 90]);
});
