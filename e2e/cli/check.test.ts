import { cpSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { Random } from '../../bench/findings/random';
import { EXPECTED_FAULTS } from '../../bench/findings/recorded';
import { Logger } from '../../src/library/logger';
import { rankboard } from '../support/cli';
import { DEMO, fixture } from '../support/corpus';
import { scratchFolders } from '../support/scratch';

const newFolder = scratchFolders();
const HEALTHY = fixture('ranks/healthy-4');

async function check(...args) {
  const { status, stdout, stderr } = await rankboard(['check', ...args, '--json']);
  return { status, stderr, ...JSON.parse(stdout) };
}

function copyOf(logdir) {
  const copy = newFolder();
  cpSync(logdir, copy, { recursive: true });
  return copy;
}

const fileOf = (logdir, run) => path.join(logdir, run, readdirSync(path.join(logdir, run))[0]);

/** `valuesAt` gives a rank's values by tag at a step. */
function writeJob(ranks, valuesAt) {
  const logdir = newFolder();
  for (let rank = 0; rank < ranks; rank++) {
    const logger = new Logger(logdir, { rank });
    for (let step = 0; step < 200; step++) logger.dictionary(valuesAt(rank, step), step);
    logger.close();
  }
  return logdir;
}

describe.concurrent('rankboard check', () => {
  it("prints the demo's slow rank in a line, and exits with 1", async () => {
    expect(await rankboard(['check', DEMO])).toEqual({
      status: 1,
      stdout: "[outlier] gpu_2: get_time is 8x the other ranks' from step 450.\n",
      stderr: '',
    });
  });

  it('prints the groups and findings as JSON', async () => {
    expect(await check(DEMO)).toEqual({
      status: 1,
      stderr: '',
      groups: [{ name: 'gpu_*', ranks: [0, 1, 2, 3] }],
      findings: [
        {
          kind: 'outlier',
          group: 'gpu_*',
          ranks: [2],
          hosts: [],
          tags: ['get_time', 'sync_time'],
          step: 450,
          message: "gpu_2: get_time is 8x the other ranks' from step 450.",
        },
      ],
      notes: [],
      jobs: [
        {
          name: 'gpu_*',
          runs: ['gpu_0', 'gpu_1', 'gpu_2', 'gpu_3'],
          state: expect.any(String),
          lastStep: 799,
          goodput: 1,
          lostSteps: 0,
          lostSeconds: 0,
        },
      ],
    });
  });

  it.each(EXPECTED_FAULTS)('blames rank $rank alone in $name', async ({ name, kind, rank, step, tolerance }) => {
    const { status, findings } = await check(fixture(`ranks/${name}`));
    expect([status, findings]).toMatchObject([1, [{ kind, ranks: [rank] }]]);
    expect(Math.abs(findings[0].step - step)).toBeLessThanOrEqual(tolerance);
  });

  it.each([
    ['ranks/healthy-8', 'gpu_* (8 ranks)'],
    ['written/sweep', '9 runs without ranks'],
    ['odd/histograms', '1 run without ranks'],
  ])('says what it checked in %s, and exits with 0', async (name, checked) => {
    const stdout = `No findings in ${checked}.\n`;
    expect(await rankboard(['check', fixture(name)])).toEqual({ status: 0, stdout, stderr: '' });
  });

  it('lists ranks in numeric order', async () => {
    const ranks = Array.from({ length: 12 }, (_, rank) => rank);
    expect(await check(fixture('written/melissa-tf'))).toMatchObject({ status: 0, groups: [{ ranks }], findings: [] });
  });

  it('checks each job of a folder by itself', async () => {
    const logdir = newFolder();
    cpSync(HEALTHY, path.join(logdir, 'a'), { recursive: true });
    cpSync(fixture('ranks/spike'), path.join(logdir, 'b'), { recursive: true });
    const { groups, findings } = await check(logdir);
    expect(groups.map(({ name }) => name)).toEqual(['a/gpu_*', 'b/gpu_*']);
    expect(findings).toMatchObject([{ kind: 'spike', group: 'b/gpu_*', ranks: [1], step: 222 }]);
  });

  it('reports a rank whose folder is gone, but not one that a filter leaves out', async () => {
    const logdir = copyOf(HEALTHY);
    rmSync(path.join(logdir, 'gpu_1'), { recursive: true });
    expect((await check(logdir)).findings).toMatchObject([{ kind: 'missing-rank', ranks: [1], step: null }]);
    expect(await check(DEMO, '--exclude-runs', 'gpu_2')).toMatchObject({ status: 0, groups: [{ ranks: [0, 1, 3] }] });
  });

  it('looks only at the tags asked for', async () => {
    expect(await check(DEMO, '--exclude-tags', '_time$')).toMatchObject({ status: 0, findings: [] });
  });

  it('does not take a rank that lacks the tags asked for as silent', async () => {
    const logdir = writeJob(4, (rank, step) => ({ lr: 0.1, ...(rank !== 1 && { loss: 1 / (step + 1) }) }));
    // Only a job that has been quiet for long is judged without grace.
    const later = `data:text/javascript,const now=Date.now;Date.now=()=>now()+864e5`;
    const { stdout } = await rankboard(['check', logdir, '--tags', 'loss'], { nodeArgs: ['--import', later] });
    expect(stdout).toBe('No findings in gpu_* (4 ranks).\n');
  });

  it('warns of a cut file on standard error, and reports its early end', async () => {
    const logdir = copyOf(HEALTHY);
    const file = fileOf(logdir, 'gpu_2');
    truncateSync(file, readFileSync(file).length >> 1);
    const { status, stderr, findings } = await check(logdir);
    expect([status, findings]).toMatchObject([1, [{ kind: 'ends-early', ranks: [2] }]]);
    expect(stderr).toMatch(/gpu_2.*last record is incomplete/);
  });

  it('reports a rank that wrote only its first record', async () => {
    const logdir = copyOf(HEALTHY);
    const file = fileOf(logdir, 'gpu_3');
    truncateSync(file, 16 + readFileSync(file).readUInt32LE(0));
    expect((await check(logdir)).findings).toMatchObject([{ kind: 'ends-early', ranks: [3] }]);
  });

  it('goes on without a rank that cannot be read', async () => {
    const logdir = copyOf(DEMO);
    writeFileSync(fileOf(logdir, 'gpu_1'), '<!DOCTYPE html><title>Sign in</title>');
    const { stderr, findings } = await check(logdir);
    expect(findings).toMatchObject([{ kind: 'outlier', ranks: [2] }]);
    expect(stderr).toMatch(/gpu_1.*HTML page/);
  });

  it('finds a rank 3 times slower among 64, under a name that it has never seen', async () => {
    const random = new Random(3);
    const logdir = writeJob(64, (rank, step) => ({ q: random.factor(0.3) * (rank === 41 && step >= 120 ? 3 : 1) }));
    expect((await check(logdir)).findings).toMatchObject([{ kind: 'outlier', ranks: [41], tags: ['q'] }]);
  });

  it('keeps a tag from driving the terminal', async () => {
    const logdir = writeJob(1, (_, step) => ({ '\x1b[2Jloss': step < 9 ? 1 : NaN }));
    expect((await rankboard(['check', logdir])).stdout).toBe(
      '[non-finite] gpu_0: \\x1b[2Jloss becomes NaN at step 9.\n',
    );
  });

  it.each([
    ['no logdir', [], /missing required argument/],
    ['a path that does not exist', ['no/such/folder'], /no\/such\/folder/],
    ['a folder without logs', [import.meta.dirname], /holds no event files/],
    ['a log that cannot be read', [fixture('damaged/lfs-pointer')], /git lfs pull[^]*nothing to check/],
    ['a bad pattern', [DEMO, '--tags', 'a(b'], /not valid/],
    ['a filter that leaves no run', [DEMO, '--runs', 'nothing'], /filter leaves out every file/],
    ['a filter that leaves no tag', [DEMO, '--tags', 'nothing'], /filter leaves no scalar/],
    ['a job that is only partly loaded', [DEMO, '--max-memory', '100kB', '--no-cache'], /--max-memory/],
  ])('refuses %s with status 2, no result and no stack', async (_, args, words) => {
    const { status, stdout, stderr } = await rankboard(['check', ...args, '--json']);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(words);
    expect(stderr).not.toMatch(/\n\s+at /);
  });
});
