import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';
import { filesOfShare, shareFromLauncher } from '../../src/cli/shares';
import { span } from '../../src/format/testing/write-log';
import { opened } from '../storage/answers';
import { writeSteps } from '../storage/job';
import { CLI, rankboard } from '../support/cli';
import { lacksPython, python } from '../support/python';
import { scratchFolders } from '../support/scratch';
import { findProgram, lacks } from '../support/tools';

const run = promisify(execFile);
const folder = scratchFolders();
const RANKS = 7;
const ORIGINAL = path.join(folder(), 'job');
let table: string;

beforeAll(async () => {
  writeSteps(ORIGINAL, { ranks: RANKS });
  table = (await rankboard(['export', ORIGINAL])).stdout;
});

function newJob() {
  const dir = path.join(folder(), 'job');
  cpSync(ORIGINAL, dir, { recursive: true });
  return dir;
}
const indexOf = (dir: string) => readdirSync(path.join(dir, 'rankboard-index')).sort();
const sharesOf = (dir: string) => indexOf(dir).filter((name) => name.includes('-of-'));

async function expectWholeIndex(dir: string) {
  expect(indexOf(dir)).toEqual([expect.stringMatching(/\.segment$/), 'summaries']);
  const { first, read } = await opened(dir);
  expect([first.logdirs[0].indexed.files, read.eventBytes]).toEqual([RANKS, 0]);
  expect(await rankboard(['export', dir])).toEqual({ status: 0, stdout: table, stderr: '' });
}

it('writes the index and the manifest, and changes neither when nothing is new', async () => {
  const dir = newJob();
  expect(await rankboard(['index', dir])).toMatchObject({ status: 0, stdout: `${dir}/rankboard-index\n` });
  await expectWholeIndex(dir);
  const [names, manifest] = [indexOf(dir), readFileSync(`${dir}/rankboard.json`, 'utf8')];
  expect(JSON.parse(manifest)).toMatchObject({
    version: 1,
    index: names.map((name) => ({ path: `rankboard-index/${name}` })),
  });
  await rankboard(['index', dir]);
  expect([indexOf(dir), readFileSync(`${dir}/rankboard.json`, 'utf8')]).toEqual([names, manifest]);
});

it.skipIf(lacksPython())('TensorBoard reads an indexed logdir as before', async () => {
  const dir = newJob();
  const script = `
import sys
from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer
runs = EventMultiplexer().AddRunsFromDirectory(sys.argv[1]).Reload()
print(sorted((run, len(runs.Scalars(run, "loss"))) for run in runs.Runs()))`;
  const before = await python(['-c', script, dir]);
  await rankboard(['index', dir]);
  expect(before).toContain("('gpu_6', 1000)");
  expect(await python(['-c', script, dir])).toBe(before);
});

it('says why a logdir cannot be indexed, which is still read as usual', async () => {
  const dir = newJob();
  // Root may write anywhere, so for root a file is in the way.
  if (process.getuid?.() === 0) writeFileSync(`${dir}/rankboard-index`, '');
  chmodSync(dir, 0o555);
  const [indexed, exported] = [await rankboard(['index', dir]), await rankboard(['export', dir])];
  chmodSync(dir, 0o755);
  expect(indexed).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Could not write .*job\/rankboard-index: .*can be served as they are/),
  });
  expect(exported).toEqual({ status: 0, stdout: table, stderr: '' });
});

it.each([
  [['index', 'https://127.0.0.1:1/logs'], /must be a directory on disk/],
  [['index', 'nowhere'], /nowhere does not exist/],
  [['index', '.'], /holds no event files/],
  [['index', '.', '--shard', '4/4'], /I counts from 0/],
])('refuses %j, and leaves nothing behind', async (args, words) => {
  const cwd = folder();
  expect(await rankboard(args, { cwd })).toMatchObject({ status: 2, stderr: expect.stringMatching(words) });
  expect(readdirSync(cwd)).toEqual([]);
});

describe('in shares', () => {
  it('each file is in one share, and the shares are alike in size', () => {
    const files = span(0, 200).map((at) => ({
      path: `${at}`,
      size: 1e6 * (1 + ((at * at) % 37)),
      location: undefined,
    }));
    const shares = span(0, 6).map((index) => filesOfShare(index % 2 ? files : files.toReversed(), { index, count: 6 }));
    expect(
      shares
        .flat()
        .map((file) => file.path)
        .sort(),
    ).toEqual(files.map((file) => file.path).sort());
    const sizes = shares.map((share) => share.reduce((sum, { size }) => sum + size, 0));
    expect(Math.max(...sizes) / Math.min(...sizes)).toBeLessThan(1.01);
  });

  it.each([
    [
      { SLURM_JOB_ID: '9', SLURM_STEP_ID: '0', SLURM_PROCID: '2', SLURM_NTASKS: '8', SLURM_STEP_NUM_TASKS: '4' },
      { index: 2, count: 4 },
    ],
    [{ SLURM_JOB_ID: '9', SLURM_PROCID: '0', SLURM_NTASKS: '8' }, undefined],
    [
      {
        SLURM_JOB_ID: '9',
        SLURM_STEP_ID: '1',
        SLURM_PROCID: '0',
        SLURM_STEP_NUM_TASKS: '2',
        OMPI_COMM_WORLD_RANK: '5',
        OMPI_COMM_WORLD_SIZE: '6',
      },
      { index: 5, count: 6 },
    ],
    [
      { PMI_RANK: '1', PMI_SIZE: '2' },
      { index: 1, count: 2 },
    ],
    [{ OMPI_COMM_WORLD_RANK: '0', OMPI_COMM_WORLD_SIZE: '1' }, undefined],
  ])('%j is share %j', (env, share) => expect(shareFromLauncher(env)).toEqual(share));

  it('the merge reads what a share that never ran left out, and more shares than files do no harm', async () => {
    const dir = newJob();
    for (const shard of ['0/3', '2/3', '9/10'])
      expect((await rankboard(['index', dir, '--shard', shard])).status).toBe(0);
    expect([sharesOf(dir), existsSync(`${dir}/rankboard.json`)]).toEqual([
      ['0-of-3.summaries', '2-of-3.summaries'],
      false,
    ]);
    await rankboard(['index', dir]);
    await expectWholeIndex(dir);
  });

  // Both schedulers listen on every interface, so each gets a network of its own, which a container may not allow.
  const canIsolate = process.getuid?.() === 0 && spawnSync('unshare', ['--net', 'true']).status === 0;
  if (!canIsolate) process.stderr.write('Skipping Open MPI and Slurm, which need root and network namespaces.\n');

  const MPIRUN = findProgram('mpirun');
  it.skipIf(!canIsolate || lacks('Open MPI', MPIRUN, 'Run .ci/run, which installs it.'))('under mpirun', async () => {
    const dir = newJob();
    const mpirun = [MPIRUN, '--allow-run-as-root', '--oversubscribe', '-n', '3', process.execPath, CLI, 'index', dir];
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
    await run('unshare', ['--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...mpirun], { env });
    expect(sharesOf(dir)).toEqual(span(0, 3).map((index) => `${index}-of-3.summaries`));
    await rankboard(['index', dir]);
    await expectWholeIndex(dir);
  });

  it.skipIf(!canIsolate || lacks('Slurm', findProgram('slurmctld'), 'Run .ci/run, which installs it.'))(
    'under srun, with the merge in the batch script',
    async () => {
      const [dir, cwd] = [newJob(), folder()];
      const index = `'${process.execPath}' '${CLI}' index '${dir}'`;
      writeFileSync(`${cwd}/job.sh`, `#!/bin/sh\nsrun ${index} && ${index}\n`);
      const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
      await run('unshare', ['--net', path.join(import.meta.dirname, '../storage/slurm.sh'), 'job.sh'], { cwd, env });
      expect(
        readFileSync(`${cwd}/job.log`, 'utf8')
          .match(/Share \d\/3|Indexed \d/g)
          .sort(),
      ).toEqual(['Indexed 7', 'Share 0/3', 'Share 1/3', 'Share 2/3']);
      await expectWholeIndex(dir);
    },
  );
});

const DUCKDB = findProgram('duckdb');
it.skipIf(lacks('DuckDB', DUCKDB, 'Run .ci/run, which installs it.'))(
  'the manual’s DuckDB query runs on exported Parquet',
  async () => {
    const cwd = folder();
    const [, query] = /```sql\n(.*?)```/s.exec(
      readFileSync(path.join(import.meta.dirname, '../../docs/cache.md'), 'utf8'),
    );
    await rankboard(['export', ORIGINAL, '--out', 'heat.parquet'], { cwd });
    const rows = JSON.parse((await run(DUCKDB, ['-json', '-c', query], { cwd })).stdout);
    expect(rows).toHaveLength(3);
    expect(rows[0]).toEqual({ name: 'loss', rank: 1, step: 777, value: 900 });
  },
);
