import { describe, expect, it } from 'vitest';
import { joinBytes } from '../format/bytes';
import { attemptFiles, attemptLog, span } from '../format/testing/write-log';
import { joinColumns } from './columns';
import { progressOf } from './history';
import { buildLine } from './line';
import { modelOf } from './testing/model-of';

function read(files, chunkSizes = [500]) {
  const { runs, catalog } = modelOf(files, { chunkSizes });
  expect(runs).toHaveLength(1);
  /** The steps of each stretch, under the roles that have any. */
  const stepsOf = (tag) => {
    const line = buildLine(runs[0], tag);
    const roles = ['solid', 'replaced', 'earlier', 'strays'].filter((role) => line[role].length > 0);
    return Object.fromEntries(
      roles.map((role) => [role, line[role].map(({ pieces }) => [...joinColumns(pieces).step])]),
    );
  };
  return { stepsOf, catalog, lineOf: (tag) => buildLine(runs[0], tag), ...progressOf(runs[0]) };
}
const inFiles = (...plans) => read(attemptFiles(plans));
const inOneFile = (...plans) => read({ 'run/tfevents': joinBytes(plans.map(attemptLog)) });

const FIRST = { at: 0, tags: { loss: span(0, 100), val: [0, 30, 60, 90] } };

describe.each([
  ['in a later file', inFiles],
  ['within a file', inOneFile],
])('%s', (_, written) => {
  it.each([50, undefined])('a restart with the marker %s replaces a tag that is not yet written again', (marker) => {
    const { stepsOf, lastStep } = written(FIRST, { at: 1000, marker, tags: { loss: span(50, 58) } });
    expect(stepsOf('loss')).toEqual({ solid: [span(0, 58)], replaced: [span(50, 100)] });
    expect(stepsOf('val')).toEqual({ solid: [[0, 30]], replaced: [[60, 90]] });
    expect(lastStep).toBe(57);
  });

  it('a marker needs no point after it', () => {
    const { stepsOf, lastStep } = written(FIRST, { at: 1000, marker: 60, tags: {} });
    expect([stepsOf('val'), lastStep]).toEqual([{ solid: [[0, 30]], replaced: [[60, 90]] }, 59]);
  });

  it('one point of a sparse tag is no stray where the job went back', () => {
    const { stepsOf } = written(FIRST, { at: 1000, tags: { loss: span(50, 65), val: [60] } });
    expect(stepsOf('val')).toEqual({ solid: [[0, 30, 60]], replaced: [[60, 90]] });
  });

  it('what was logged at the checkpoint’s own step stands, unless a marker says otherwise', () => {
    const standing = (marker) =>
      written(FIRST, { at: 1000, marker, tags: { loss: span(60, 70) } }).stepsOf('val').solid;
    expect([standing(undefined), standing(60)]).toEqual([[[0, 30, 60]], [[0, 30]]]);
  });

  it('a marker spares a tag that counts something else', () => {
    const first = { at: 0, tags: { ...FIRST.tags, seen: span(0, 102400, 1024) } };
    expect(written(first, { at: 1000, marker: 50, tags: {} }).stepsOf('seen')).toEqual({ solid: [first.tags.seen] });
  });

  it('the pace is that of the attempt that stands', () => {
    expect(written(FIRST, { at: 1000, tags: { loss: span(50, 90, 2) } }).stepsPerSecond).toBe(2);
  });
});

it('takes nothing back for the marker that a first file opens with, whatever its time', () => {
  const late = attemptLog({ at: 5000, marker: 0, tags: {} });
  for (const chunkSizes of [[7], [Infinity]])
    expect(read({ 'run/tfevents': joinBytes([late, attemptLog(FIRST)]) }, chunkSizes).stepsOf('loss')).toEqual({
      solid: [span(0, 100)],
    });
});

describe('a stray point at the start of a later file', () => {
  const first = { at: 0, tags: { loss: span(200, 4001, 200), acc: span(200, 4001, 200) } };
  const after = (loss) => inFiles(first, { at: 1000, tags: { loss } });

  it.each([
    ['goes on from the end', [0, 4200, 4400], { solid: [span(200, 4401, 200)], strays: [[0]] }],
    ['stops', [0], { solid: [first.tags.loss], strays: [[0]] }],
    ['stops, in mid-curve', [1000], { solid: [first.tags.loss], strays: [[1000]] }],
    ['has another beside it', [0, 1, 4200, 4400], { solid: [span(200, 4401, 200)], strays: [[0, 1]] }],
    ['resumes', [0, 3800, 4000, 4200], { solid: [span(200, 4201, 200)], replaced: [[3800, 4000]], strays: [[0]] }],
  ])('leaves the curve standing where the file then %s', (_, steps, expected) => {
    expect(after(steps).stepsOf('loss')).toEqual(expected);
  });

  it('takes nothing from other tags, or from the last step', () => {
    expect(after([0]).stepsOf('acc')).toEqual({ solid: [first.tags.acc] });
    expect(after([0]).lastStep).toBe(4000);
  });
});

describe('a resume on a host whose clock is behind', () => {
  const [first, second] = [span(0, 150), span(100, 250)];

  it.each([300, 550, 620, 700])('comes second, when it starts at %i s and the first attempt at 600', (at) => {
    const { stepsOf, lineOf } = inFiles({ at: 600, tags: { loss: first } }, { at, tags: { loss: second } });
    expect(stepsOf('loss')).toEqual({ solid: [span(0, 250)], replaced: [span(100, 150)] });
    expect(joinColumns(lineOf('loss').solid[0].pieces).value[100]).toBe(at);
  });

  it('finds its place among three', () => {
    const plans = [
      { at: 5000, tags: { loss: first } },
      { at: 6000, tags: { loss: second } },
      { at: 0, tags: { loss: span(200, 300) } },
    ];
    expect(inFiles(...plans).stepsOf('loss').solid).toEqual([span(0, 300)]);
  });

  it('is not assumed where the later file gets further', () => {
    const { stepsOf } = inFiles({ at: 0, tags: { loss: span(100, 120) } }, { at: 500, tags: { loss: span(0, 200) } });
    expect(stepsOf('loss')).toEqual({ solid: [span(0, 200)], earlier: [span(100, 120)] });
  });
});

describe('a later file that starts over', () => {
  it('leaves each attempt a line, of which the last stands', () => {
    const { stepsOf, lastStep } = inFiles(FIRST, { ...FIRST, at: 200 }, { at: 400, tags: { loss: span(0, 10) } });
    expect(stepsOf('loss')).toEqual({ solid: [span(0, 10)], earlier: [span(0, 100), span(0, 100)] });
    expect([stepsOf('val'), lastStep]).toEqual([{ earlier: [FIRST.tags.val, FIRST.tags.val] }, 9]);
  });

  it('in a few tags, as an evaluation run again does, takes nothing from the rest', () => {
    const { stepsOf, lastStep } = inFiles(FIRST, { at: 200, tags: { val: [0, 30] } });
    expect(stepsOf('val')).toEqual({ solid: [[0, 30]], earlier: [FIRST.tags.val] });
    expect([stepsOf('loss'), lastStep]).toEqual([{ solid: [span(0, 100)] }, 99]);
  });

  it('in a tag that counts its process’s calls does not hide that the job went on', () => {
    const tagsOf = (steps) => ({ loss: steps, acc: steps, calls: span(0, steps.length) });
    const { stepsOf } = inFiles({ at: 0, tags: tagsOf(span(0, 100)) }, { at: 200, tags: tagsOf(span(80, 130)) });
    expect(stepsOf('acc')).toEqual({ solid: [span(0, 130)], replaced: [span(80, 100)] });
    expect(stepsOf('calls').solid).toEqual([span(0, 50)]);
  });
});

it('leaves alone a process that writes other tags all through a restart', () => {
  const monitor = { at: 0, tags: { util: span(0, 120).flatMap((step) => Array(3).fill(step)) } };
  const { stepsOf } = inFiles(monitor, { ...FIRST, at: 1 }, { at: 200, marker: 50, tags: { loss: span(50, 60) } });
  expect([stepsOf('util'), stepsOf('val').solid]).toEqual([{ solid: [monitor.tags.util] }, [[0, 30]]]);
});

describe('a counter that wraps at 32 bits', () => {
  const steps = span(0, 16).map((index) => (index * 650_000_000) | 0);

  it('makes a pass each time, however few its points', () => {
    const { stepsOf, lineOf } = inFiles({ at: 0, tags: { reward: steps } });
    expect(stepsOf('reward').solid).toEqual([steps.slice(0, 4), steps.slice(4, 10), steps.slice(10)]);
    expect(lineOf('reward').passes).toBe('wraps');
  });

  it('also between two files', () => {
    const { stepsOf } = inFiles(
      { at: 0, tags: { reward: steps.slice(0, 4) } },
      { at: 9, tags: { reward: steps.slice(4, 10) } },
    );
    expect(stepsOf('reward')).toEqual({ solid: [steps.slice(0, 4), steps.slice(4, 10)] });
  });
});

it('keeps every pass of a counter that restarts each epoch, across a resume', () => {
  const epochs = (count) => span(0, count).flatMap(() => span(0, 12));
  const { stepsOf } = inFiles({ at: 0, tags: { loss: epochs(3) } }, { at: 100, tags: { loss: epochs(2) } });
  expect(stepsOf('loss')).toEqual({ solid: Array(5).fill(span(0, 12)) });
});

describe('twin tags', () => {
  const scaled = (factor) => span(0, 200).map((step) => step * factor);
  const axesOf = ({ catalog }) => Object.fromEntries(catalog.tags.map(({ name, ownAxis }) => [name, ownAxis]));

  it.each([
    ['lm loss', 'lm loss vs samples', 'samples'],
    ['lm loss', 'lm loss vs gigaflos', 'gigaflos'],
    ['train/loss', 'train/loss_by_tokens', 'tokens'],
    ['train/loss', 'tokens/loss', 'tokens'],
    ['tokens per sec', 'tokens per sec vs samples', 'samples'],
  ])('%s and %s are known, and give no last step or pace', (base, twin, unit) => {
    const logs = inFiles({ at: 0, tags: { [base]: scaled(1), [twin]: scaled(1024) } });
    expect(axesOf(logs)).toEqual({ [base]: undefined, [twin]: { unit, twinOf: base } });
    expect([logs.lastStep, logs.stepsPerSecond]).toEqual([199, 1]);
  });

  it('are not assumed of other values, or of the same steps', () => {
    const tags = { loss: scaled(1), 'loss vs baseline': scaled(1), 'loss per token': scaled(2) };
    const logs = inFiles({ at: 0, tags, value: (tag, _, index) => index + Number(tag === 'loss per token') });
    expect(Object.values(axesOf(logs))).toEqual([undefined, undefined, undefined]);
  });
});
