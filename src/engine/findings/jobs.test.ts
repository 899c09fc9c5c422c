import { afterEach, describe, expect, it, vi } from 'vitest';
import { stepLimitOf } from '../../analysis/jobs/step-limit';
import { placeOfStep } from '../../analysis/jobs/timing';
import { FindingNews, silencesIn, watchedAfter } from '../../analysis/jobs/watching';
import { joinBytes } from '../../format/bytes';
import { START_TIME } from '../../format/testing/write-log';
import { loaded, MemoryLogdir } from '../testing/memory-logdir';
import { memoryService, TestClient } from '../testing/memory-service';
import { timedLog, type TimedPlan } from '../testing/timed-log';
import { reportOn } from './report';

afterEach(() => void vi.useRealTimers());

async function reportOf(files: Record<string, TimedPlan | TimedPlan[]>) {
  const logs = Object.entries(files).map(([path, plans]) => [
    `${path}.tfevents`,
    joinBytes([plans].flat().map(timedLog)),
  ]);
  return reportOn((await loaded(new MemoryLogdir(Object.fromEntries(logs)))).dataset);
}

describe('a restart', () => {
  const [first, second]: TimedPlan[] = [{ steps: [10, 700] }, { steps: [510, 1000], at: 1500 }];

  it.each([
    ['a new file', { 'run/a': first, 'run/b': second }],
    ['the same file', { 'run/a': [first, second] }],
    ['a new folder', { 'version_0/a': first, 'version_1/b': second }],
    ['every rank', { 'rank_0/a': first, 'rank_0/b': second, 'rank_1/a': first, 'rank_1/b': second }],
  ])('in %s costs the steps done again and the wait', async (_, files) => {
    const { findings, notes, jobs } = await reportOf(files);
    expect(findings).toEqual([]);
    expect(notes).toMatchObject([{ kind: 'restart', step: 700, ranks: [] }]);
    expect(notes[0].message).toMatch(/restarts after step 700, and loses 200 steps and 17 min\.$/);
    expect(jobs).toMatchObject([
      { lastStep: 1000, lostSteps: 200, lostSeconds: 1000, goodput: 0.5, stepsPerSecond: 1 },
    ]);
    expect(jobs[0].spans.map(({ kind, seconds }) => `${kind} ${seconds}`)).toEqual([
      'kept 500',
      'redone 200',
      'wait 800',
      'kept 500',
    ]);
    expect(placeOfStep(jobs[0].spans, 250, 0)).toEqual({ span: 0, share: 0.5 });
  });

  it('loses an attempt whole that reached no checkpoint', async () => {
    const { jobs } = await reportOf({
      'run/a': first,
      'run/b': { steps: [510, 600], at: 1000 },
      'run/c': second,
    });
    expect(jobs).toMatchObject([{ lostSteps: 300, lostSeconds: 1000 }]);
  });

  it('is none where the job starts over', async () => {
    const { notes, jobs } = await reportOf({ 'run/a': first, 'run/b': { steps: [10, 300], at: 5000 } });
    expect([notes, jobs]).toMatchObject([[], [{ goodput: 1, lastStep: 300, earlierAttempts: 1 }]]);
  });
});

describe('a pause', () => {
  const every = (period: number, seconds: number) =>
    Object.fromEntries([...Array(Math.floor(3000 / period)).keys()].map((at) => [(at + 1) * period, seconds]));

  it.each<[string, Partial<TimedPlan>, number[]]>([
    ['alone', { pauses: { 1230: 1000 } }, [1230]],
    ['among checkpoints', { pauses: { ...every(500, 120), 1230: 1000 } }, [1230]],
    ['at one of many checkpoints', { pauses: { ...every(500, 60), 1000: 1000 } }, [1000]],
    ['twice', { pauses: { 2130: 1000, 2470: 800 } }, [2130, 2470]],
  ])('is a stall %s', async (_, plan, steps) => {
    const { findings, jobs } = await reportOf({ 'run/a': { steps: [10, 3000], ...plan } });
    expect(findings).toMatchObject(steps.map((step) => ({ kind: 'stall', step, ranks: [] })));
    expect(jobs[0].lostSeconds).toBe(steps.reduce((sum, step) => sum + plan.pauses[step], 0));
  });

  it.each<[string, Partial<TimedPlan>]>([
    ['a few minutes', { pauses: { 1230: 200 } }],
    ['two long checkpoints', { pauses: every(1170, 1500) }],
    ['long evaluations at odd steps', { pauses: { 130: 600, 470: 500, 1210: 900, 1330: 700, 2890: 600 } }],
    ['a first checkpoint', { pauses: { 1800: 600 } }],
    ['the only evaluation', { pauses: { 1870: 2000 }, validations: [1870] }],
    ['compiling', { pauses: { 10: 2000 } }],
  ])('is healthy for %s', async (_, plan) => {
    const { findings, jobs } = await reportOf({ 'run/a': { steps: [10, 3000], ...plan } });
    expect([findings, jobs[0].goodput]).toEqual([[], 1]);
  });
});

it.each<[Record<string, number | string>, number | undefined]>([
  [{ max_steps: 1000 }, 1000],
  [{ 'trainer/max_steps': -1, num_train_epochs: 3 }, 600],
  [{ train_iters: '2400' }, 2400],
  [{ 'training.steps': 50 }, 50],
  [{ num_steps: 128, total_timesteps: 1e6 }, 1e6],
  [{ 'env.max_steps': 200, warmup_steps: 10, eval_iters: 5 }, undefined],
])('the step limit in %o is %s', (settings, limit) => {
  const hparams = Object.entries(settings).map(([name, value]) => ({ name, value }));
  expect(stepLimitOf(hparams, 200)).toBe(limit);
});

describe('a followed job', () => {
  async function followed(path: string) {
    vi.useFakeTimers({ now: 1000 * (START_TIME + 400) });
    const logdir = new MemoryLogdir({ [path]: timedLog({ steps: [10, 400] }) });
    const client = new TestClient(memoryService({ logs: logdir }));
    let watched: string[] = [];
    const news = new FindingNews();
    async function after(seconds: number) {
      vi.advanceTimersByTime(1000 * seconds);
      const { jobs, findings } = await client.settle();
      watched = watchedAfter(watched, jobs, () => true);
      return { job: jobs[0], told: news.take([...findings, ...silencesIn(jobs, watched)]) };
    }
    return { logdir, client, after };
  }

  it('has its time left, is reported once when it falls silent, and finishes at its limit', async () => {
    const path = 'max_steps=1000/tfevents';
    const { logdir, after } = await followed(path);
    expect(await after(0)).toMatchObject({ job: { state: 'running', stepLimit: 1000, secondsLeft: 600 }, told: [] });
    expect(await after(200)).toMatchObject({ job: { state: 'running' }, told: [] });
    const { job, told } = await after(200);
    expect([job.state, told]).toMatchObject(['silent', [{ kind: 'stall', step: 400 }]]);
    expect(told[0].message).toMatch(/silent since .*, at step 400 of 1,000/);
    expect(await after(4000)).toMatchObject({ job: { state: 'stopped' }, told: [] });
    logdir.append(path, timedLog({ steps: [410, 1000], at: 4800 }));
    expect(await after(600)).toMatchObject({ job: { state: 'finished', lostSeconds: 4400 }, told: [] });
  });

  it('travels alone, and not with the jobs that have ended', async () => {
    const { logdir, client, after } = await followed('a/tfevents');
    logdir.append('old/tfevents', timedLog({ steps: [10, 500], at: -9000 }));
    await after(0);
    logdir.append('a/tfevents', timedLog({ steps: [410, 420], at: 400 }));
    const { jobs, runningJobs } = await client.poll({ looksAt: 'followed' });
    expect([jobs, runningJobs.length, client.jobs.map(({ lastStep }) => lastStep)]).toEqual([undefined, 1, [420, 500]]);
  });

  it('is not silent while its logs cannot be read', async () => {
    const { logdir, after } = await followed('run/tfevents');
    await after(0);
    vi.spyOn(logdir, 'list').mockRejectedValue(new Error('offline'));
    expect(await after(1000)).toMatchObject({ job: { state: 'running' }, told: [] });
  });

  it('has not hung if the next of a sweep began as it ended', async () => {
    const { logdir, after } = await followed('a/tfevents');
    await after(0);
    logdir.append('b/tfevents', timedLog({ steps: [10, 500], at: 420 }));
    expect(await after(520)).toMatchObject({ job: { state: 'silent' }, told: [] });
  });
});
