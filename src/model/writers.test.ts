import { describe, expect, it } from 'vitest';
import { joinBytes } from '../format/bytes';
import { scalarValue, summaryRecord, versionRecord } from '../format/encode/events';
import { hparamsValues } from '../format/encode/kinds';
import { scalarLog, span, START_TIME } from '../format/testing/write-log';
import { fileTest } from './load-filter';
import { modelOf } from './testing/model-of';

const E = 'events.out.tfevents.1700000000.';
let nextValue = 0;
/** A step a second, from `at` seconds on. No two logs have the same values. */
function log(from = 0, to = 100, at = 0, tags = ['loss', 'lr'], stride = 1) {
  const value = nextValue++;
  return scalarLog(span(from, to, stride), Object.fromEntries(tags.map((tag) => [tag, () => value])), START_TIME + at);
}
const withLr = (lr) => joinBytes([summaryRecord(START_TIME, 0, hparamsValues([['lr', lr]], [], 0)), log()]);

/** Each run as `name`, `name in job` or `name in job as rank`, with the ends of its files' names. */
function runsOf(logs, options = {}) {
  const files = Object.entries(logs).map(([name, bytes]) => [name.replace(/[^/]*$/, (end) => E + end), bytes]);
  return Object.fromEntries(
    modelOf(Object.fromEntries(files), options).runs.map(({ name, group, rank, parts, needsFolder }) => [
      `${name}${group ? ` is ${rank} of ${group.name}` : ''}${needsFolder ? '?' : ''}`,
      parts.map(({ file }) => file.path.replace(E, '')).join(' '),
    ]),
  );
}

describe('the writers of one folder', () => {
  it('are ranks if they wrote the same steps at once', () => {
    expect(runsOf({ 'run/box.10.0': log(), 'run/box.9.0': log(0, 100, 1), 'run/box.11.0': log(0, 5, 2) })).toEqual({
      'run/box.9 is 0 of run/box.*': 'run/box.9.0',
      'run/box.10 is 1 of run/box.*': 'run/box.10.0',
      'run/box.11 is 2 of run/box.*': 'run/box.11.0',
    });
  });

  it('are told by their hosts where names have no process id', () => {
    expect(Object.keys(runsOf({ 'worker-1.lan': log(), 'worker-2.lan': log() }))).toEqual([
      'worker-1.lan.1700000000 is 0 of worker-*',
      'worker-2.lan.1700000000 is 1 of worker-*',
    ]);
  });

  it('keep their ranks over a restart, with their add_scalars files', () => {
    const logs = {
      'box.1.0': log(),
      'box.2.0': log(),
      'acc_val/box.2.1': log(0, 100, 0, ['acc']),
      'box.7.0': log(80, 200, 500),
      'box.8.0': log(80, 200, 500),
    };
    expect(runsOf(logs)).toEqual({
      'box.1 is 0 of box.*': 'box.1.0 box.7.0',
      'box.2 is 1 of box.*': 'acc_val/box.2.1 box.2.0 box.8.0',
    });
  });

  it('take in a worker that was started again alone, and one that died before its first step', () => {
    const logs = { 'box.1.0': log(), 'box.2.0': log(0, 40), 'box.3.0': log(), 'box.9.0': log(40, 100, 45) };
    expect(runsOf(logs)).toMatchObject({ 'box.2 is 1 of box.*': 'box.2.0 box.9.0' });
    expect(runsOf({ 'box.1.0': log(), 'box.2.0': versionRecord(START_TIME), 'box.3.0': log() })).toMatchObject({
      'box.2 is 1 of box.*': 'box.2.0',
    });
  });

  it('leave an evaluator the folder’s own run', () => {
    expect(runsOf({ 'box.1.0': log(), 'box.2.0': log(), 'box.3.0': log(0, 100, 0, ['acc']) }).logs).toBe('box.3.0');
  });

  it.each([
    ['began much later', { 'box.1.0': log(0, 1000), 'box.2.0': log(0, 1000, 300) }],
    ['have other hyperparameters', { 'box.1.0': withLr(1), 'box.2.0': withLr(2) }],
  ])('are apart, but no ranks, if they %s', (_, logs) => {
    expect(Object.keys(runsOf(logs))).toEqual(['box.1', 'box.2']);
  });

  const original = log();
  it.each([
    ['came one after another', { 'box.1.0': log(), 'box.2.0': log(0, 100, 99) }],
    ['log different tags', { 'box.1.0': log(), 'box.2.0': log(0, 100, 0, ['acc']) }],
    ['take turns', { 'box.1.0': log(0, 100, 0, ['loss'], 2), 'box.2.0': log(1, 100, 0, ['loss'], 2) }],
    ['resume under a clock that is behind', { 'fast.1.0': log(0, 150, 20), 'slow.1.0': log(100, 250) }],
    ['are empty but for one', { 'box.1.0': log(), 'box.2.0': versionRecord(START_TIME) }],
    ['are a file and its copy', { box: original, 'box copy': original }],
  ])('stay one run if they %s', (_, logs) => {
    expect(Object.keys(runsOf(logs))).toEqual(['logs']);
  });

  it('are met by a run filter that spells them out, and by no other', () => {
    const passing = (filter) =>
      ['gpu7.1.0', 'gpu7.2.0'].filter((end) => fileTest(filter, 'logs', false)(`a/${E}${end}`));
    expect(passing({ excludeRuns: 'gpu7\\.2$' })).toEqual(['gpu7.1.0']);
    expect(passing({ runs: 'gpu7.2' })).toHaveLength(2);
    expect(passing({ excludeRuns: 'gpu|2' })).toHaveLength(2);
    expect(passing({ runs: 'gpu7' })).toEqual([]);
  });
});

describe('loose files', () => {
  const loose = (logs) => runsOf(logs, { areLoose: true });

  it('are one run if each resumes the one before', () => {
    expect(loose({ 'a.1.0': log(), 'b.2.0': log(80, 200, 500), 'b.3.0': versionRecord(START_TIME + 900) })).toEqual({
      logs: 'a.1.0 b.2.0 b.3.0',
    });
  });

  it('are separate runs if they start over, each with its own hyperparameters', () => {
    const trial = (at) =>
      summaryRecord(START_TIME + at, 0, [...hparamsValues([['lr', at]], [], 0), scalarValue('best', 1)]);
    expect(loose({ 'a.1.0': log(), 'a.1.1': trial(109), 'a.1.2': log(0, 100, 110), 'a.1.3': trial(210) })).toEqual({
      'a.1.0?': 'a.1.0 a.1.1',
      'a.1.2?': 'a.1.2 a.1.3',
    });
  });

  it('are separate runs if one process wrote them, and ranks if several did at once', () => {
    expect(Object.keys(loose({ 'a.1.0.v2': log(), 'a.1.1.v2': log() }))).toEqual(['a.1.0?', 'a.1.1?']);
    expect(Object.keys(loose({ 'a.1.0': log(), 'a.2.0': log() }))).toEqual(['a.1 is 0 of a.*?', 'a.2 is 1 of a.*?']);
  });

  it.each([
    ['seeds that ran side by side', { 'a.1.0': log(0, 300), 'a.2.0': log(0, 400), 'a.3.0': log(0, 500) }],
    ['one program’s two logs', { a: log(), 'a.v2': log(0, 100, 1) }],
    ['a log and its one evaluation', { a: log(), 'a.v2': log(0, 1, 1) }],
    ['a later run that logs less often', { 'a.1.0': log(), 'a.2.0': log(5, 500, 900, undefined, 5) }],
  ])('are neither one run nor a job if they are %s', (_, logs) => {
    expect(Object.keys(loose(logs)).filter((run) => !run.includes(' is '))).toHaveLength(Object.keys(logs).length);
  });

  it('of ranks are one job, also over a restart', () => {
    const logs = {
      'a.1.0rank_0': log(),
      'a.2.0rank_1': log(),
      'b.1.0rank_0': log(90, 200, 900),
      'b.2.0rank_1': log(90, 200, 900),
    };
    expect(loose(logs)).toEqual({
      'rank_0 is 0 of rank_*': 'a.1.0rank_0 b.1.0rank_0',
      'rank_1 is 1 of rank_*': 'a.2.0rank_1 b.2.0rank_1',
    });
  });

  it.each([
    ['at other times', 'a', 500, [0, 1]],
    ['at other times, with other ranks', 'a', 500, [2, 3]],
    ['at once, but for their starts', 'a', 20, [0, 1]],
    ['at once on other hosts', 'b', 0, [0, 1]],
  ])('of ranks are two jobs if they ran %s', (_, host, at, ranks) => {
    const later = ranks.map((rank) => [`${host}.${5 + rank}.0rank_${rank}`, log(0, 100, at)]);
    expect(loose({ 'a.1.0rank_0': log(), 'a.2.0rank_1': log(), ...Object.fromEntries(later) })).toEqual({
      'job_1/rank_0 is 0 of job_1/rank_*?': 'a.1.0rank_0',
      'job_1/rank_1 is 1 of job_1/rank_*?': 'a.2.0rank_1',
      ...Object.fromEntries(ranks.map((rank, at) => [`job_2/rank_${rank} is ${rank} of job_2/rank_*?`, later[at][0]])),
    });
  });

  it('are not compared where nothing tells whose rank they are', () => {
    const logs = Object.fromEntries([0, 1, 0, 1].map((rank, pid) => [`a.${pid}.0rank_${rank}`, log()]));
    expect(new Set(Object.keys(loose(logs)).map((run) => run.split(' of ')[1])).size).toBe(4);
  });

  it('of add_scalars do not pass for their rank’s curve', () => {
    const logs = {
      'a.1.0rank_0': log(),
      'a.1.1rank_0': log(0, 100, 0, ['acc']),
      'a.1.2rank_0': log(0, 100, 0, ['acc']),
    };
    expect(Object.keys(loose(logs))).toEqual(['a.1.1?', 'a.1.2?', 'rank_0 is 0 of rank_*?']);
  });
});
