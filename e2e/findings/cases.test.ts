import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { withLogdir } from '../../src/cli/load';
import { reportOn } from '../../src/engine/findings/report';
import { lacksRealLogs } from '../support/tools';

// Logdirs with known answers, in `cases` beside RANKBOARD_CORPUS. `own-past.test.ts` has their like, built on the spot.

const CASES = path.resolve(process.env.RANKBOARD_CORPUS ?? '', '../cases');
const TRUTH = path.join(CASES, 'jobs/truth.tsv');
const rows = existsSync(TRUTH) ? readFileSync(TRUTH, 'utf8').trim().split('\n').slice(1) : [];
const reportOf = (name) => withLogdir(path.join(CASES, name), {}, (engine) => reportOn(engine.dataset));
const KINDS = { host: 'outlier', 'slow-from-start': 'outlier' };

describe.skipIf(lacksRealLogs(rows.length))('the cases beside RANKBOARD_CORPUS', () => {
  it.each(rows.map((row) => row.split('\t')))('%s is %s', async (job, fault, ranks, host, step, tolerance) => {
    const { findings, notes } = await reportOf(`jobs/${job}`);
    const found = [...findings, ...notes];
    if (fault === 'healthy') return expect(found).toEqual([]);
    expect(found.map((one) => [one.kind, one.ranks.join() || '-', one.hosts.join() || '-'])).toEqual([
      [KINDS[fault] ?? fault, ranks, host],
    ]);
    expect(Math.abs(found[0].step - Number(step))).toBeLessThanOrEqual(Number(tolerance));
  });

  it('ddp names the slow loader, the wait and the cost', async () => {
    const { findings } = await reportOf('ddp');
    expect(findings).toMatchObject([{ kind: 'outlier', ranks: [2], step: 120, endStep: 199 }]);
    expect(findings[0].message).toMatch(
      /^rank_2: time\/data is 1[56]x .* wait for it in time\/backward, .* (2\.[89]|3)x slower\.$/,
    );
    expect(findings[0].tags).toEqual(expect.arrayContaining(['time/backward', 'time/step']));
  });

  it('experiments has a slowdown, and a spike with its cause', async () => {
    const { findings } = await reportOf('experiments');
    expect(findings).toMatchObject([
      { kind: 'slowdown', group: 'baseline/seed_1/version_0', step: 403, endStep: 699, tags: ['perf/samples_per_sec'] },
      {
        kind: 'loss-spike',
        group: 'high_lr/seed_2/version_0',
        step: 615,
        tags: expect.arrayContaining(['data/input_absmax']),
      },
    ]);
  });
});
