import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeWhole } from '../../src/cli/whole-file';
import { Logger, readSummaries } from '../../src/library/node';
import { CLI, rankboard } from '../support/cli';
import { DEMO, fixture } from '../support/corpus';
import { scratchFolders } from '../support/scratch';

const newFolder = scratchFolders();
const rowsOf = (text) =>
  text
    .trimEnd()
    .split('\n')
    .slice(1)
    .map((row) => row.split(','));
const exported = async (...args) => rowsOf((await rankboard(['export', ...args])).stdout);
const distinct = (rows, ...columns) => [...new Set(rows.map((row) => columns.map((at) => row[at]).join(' ')))];
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)))
    .sort();

/** Each run gets the tags `lr` and `loss`, and no rank in its file's name. */
function logdirOf(...runs) {
  const logdir = newFolder();
  for (const [index, run] of runs.entries()) {
    const logger = new Logger(path.join(logdir, run));
    logger.dictionary({ lr: index, loss: -index }, 7);
    logger.close();
  }
  return logdir;
}

describe.concurrent('rankboard export', () => {
  it('prints CSV, and nothing else', async () => {
    const { status, stdout, stderr } = await rankboard(['export', fixture('odd/tags')]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    expect(stdout).toMatch(/^run,rank,wall_time,name,step,value\n/);
    expect(stdout).toContain(",'=1+1,0,10\n");
    expect(stdout).toContain(',"a,b ""c""\nd",0,9\n');
  });

  it('leaves out replaced points only with --latest', async () => {
    const args = [fixture('written/resumed'), '--runs', '^plain$', '--tags', '^loss$'];
    expect(await exported(...args)).toHaveLength(70);
    expect((await exported(...args, '--latest')).map((row) => Number(row[4]))).toEqual([...Array(60).keys()]);
  });

  it('keeps the names and ranks that runs have without a filter', async () => {
    const logdir = logdirOf('gpu_0', 'gpu_1', 'gpu_1/eval', 'gpu_2', 'lr_0.1');
    expect(distinct(await exported(logdir, '--runs', '^gpu_1$'), 0, 1)).toEqual(['gpu_1 1']);
    expect(distinct(await exported(logdir, '--runs', 'lr', '--tags', 'lr'), 0, 3)).toEqual(['lr_0.1 lr']);
    const shared = fixture('written/ranks-in-one-folder');
    expect(distinct(await exported(shared, '--runs', 'rank_1'), 0, 1)).toEqual(['rank_1 1']);
  });

  it('selects the tags that add_scalars wrote by the names shown', async () => {
    const rows = await exported(fixture('written/torch-every-kind'), '--tags', 'top1/train$');
    expect(distinct(rows, 3)).toEqual(['Accuracy/top1/train']);
  });

  it('does not take rank 10 for rank 1', async () => {
    const [logdir, cwd] = [fixture('written/melissa-tf'), newFolder()];
    expect(distinct(await exported(logdir, '--rank', '1,3-4'), 0)).toEqual(['gpu_1', 'gpu_3', 'gpu_4']);
    await rankboard(['export', logdir, '--per-rank', '--out', 'tables'], { cwd });
    expect(filesIn(cwd)).toEqual([...Array(12).keys()].map((rank) => `tables/data_rank_${rank}.csv`).sort());
    const table = readFileSync(path.join(cwd, 'tables/data_rank_1.csv'), 'utf8');
    expect(table).toMatch(/^wall_time,name,step,value\n/);
    expect(rowsOf(table)).toEqual((await exported(logdir, '--rank', '1')).map((row) => row.slice(2)));
    expect(rowsOf(table).filter((row) => row[1] === 'Loss/train' && Number(row[3]) > 0)).not.toEqual([]);
  });

  it("keeps two jobs' ranks apart, and names the runs that --per-rank leaves out", async () => {
    const [logdir, cwd] = [logdirOf('a/gpu_0', 'b/gpu_0', 'eval'), newFolder()];
    const { stderr } = await rankboard(['export', logdir, '--per-rank', '--format', 'parquet'], { cwd });
    expect(filesIn(cwd)).toEqual(['a_gpu/data_rank_0.parquet', 'b_gpu/data_rank_0.parquet']);
    expect(stderr).toContain('not ranks: eval');
  });

  it('takes the format from the extension, and overwrites only with --force', async () => {
    const out = path.join(newFolder(), 'data.parquet');
    writeFileSync(out, 'mine');
    expect((await rankboard(['export', DEMO, '--out', out])).stderr).toContain('Add --force');
    expect(readFileSync(out, 'utf8')).toBe('mine');
    expect((await rankboard(['export', DEMO, '--out', out, '--force'])).status).toBe(0);
    expect(readFileSync(out, 'latin1')).toMatch(/^PAR1.*PAR1$/s);
    expect(filesIn(path.dirname(out))).toEqual(['data.parquet']);
  });

  it('writes no rank if the name of one is taken', async () => {
    const cwd = newFolder();
    writeFileSync(path.join(cwd, 'data_rank_3.csv'), 'mine');
    expect((await rankboard(['export', DEMO, '--per-rank'], { cwd })).status).toBe(2);
    expect(filesIn(cwd)).toEqual(['data_rank_3.csv']);
  });

  it('warns of damage, and exports the sound points', async () => {
    const { status, stdout, stderr } = await rankboard(['export', fixture('damaged/flipped-value-bit')]);
    expect([status, rowsOf(stdout).length]).toEqual([0, 19]);
    expect(stderr).toMatch(/tfevents.*offset \d+.*checksum/);
  });

  it.each([
    [[DEMO, '--tags', 'nope'], 'No scalar tag matches --tags “nope”'],
    [[DEMO, '--runs', 'nope'], 'The run filter leaves out every file'],
    [[DEMO, '--rank', '9'], 'The ranks are 0, 1, 2, 3'],
    [[DEMO, '--rank', 'x'], 'Give ranks such as'],
    [[DEMO, '--tags', '('], 'is not valid'],
    [[DEMO, '--wide', '--per-rank'], 'cannot be used with'],
    [[DEMO, '--out', 'a.xlsx'], 'does not write .xlsx'],
    [[DEMO, '--out', '.'], 'is a directory'],
    [[DEMO, '--out', `${CLI}/a.csv`], 'Could not write'],
    [[DEMO, '--per-rank', '--out', 'a.csv'], 'must name a directory'],
    [[fixture('odd/tags'), '--per-rank'], 'None of these runs is a rank'],
    [[fixture('odd/tags'), '--images'], 'no images'],
    [[fixture('damaged/lfs-pointer')], 'git lfs pull'],
  ])('refuses bad input, saying $1', async (args, words) => {
    const cwd = newFolder();
    const { status, stdout, stderr } = await rankboard(['export', ...args], { cwd });
    expect({ status, stdout, files: filesIn(cwd) }).toEqual({ status: 2, stdout: '', files: [] });
    expect(stderr).toContain(words);
  });

  it('writes every image as its original bytes', async () => {
    const [logdir, cwd] = [fixture('written/torch-every-kind'), newFolder()];
    const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');
    const expected = [];
    for await (const { value } of readSummaries(logdir, { types: ['image'] })) expected.push(digest(value.bytes));
    expect((await rankboard(['export', logdir, '--images'], { cwd })).status).toBe(0);
    expect(expected.length).toBeGreaterThan(1);
    expect(
      filesIn(cwd)
        .map((file) => digest(readFileSync(path.join(cwd, file))))
        .sort(),
    ).toEqual(expected.sort());
    expect((await rankboard(['export', logdir, '--images'], { cwd })).stderr).toContain('--force');
  });

  it('gives images safe and distinct names', async () => {
    const [logdir, cwd] = [newFolder(), newFolder()];
    const logger = new Logger(logdir, { rank: 0 });
    const dot = { width: 1, height: 1, data: [0] };
    for (const tag of ['../../a/b', 'A_B', 'A_B']) logger.image(tag, dot, 5);
    logger.image('list', [dot, dot], 5);
    logger.image('list', dot, 10);
    logger.close();
    await rankboard(['export', logdir, '--images'], { cwd });
    const names = ['A_B~2/step_5', 'A_B~2/step_5~2', 'a_b/step_5', 'list/step_05_0', 'list/step_05_1', 'list/step_10'];
    expect(filesIn(cwd)).toEqual(names.map((name) => `gpu_0/${name}.png`));
  });

  it('ends quietly when the reader of its pipe has had enough', async () => {
    const child = spawn(process.execPath, [CLI, 'export', DEMO]);
    let stderr = '';
    child.stderr.on('data', (text) => (stderr += text));
    child.stdout.destroy();
    expect([(await once(child, 'close'))[0], stderr]).toEqual([0, '']);
  });
});

describe('an export that does not finish', () => {
  async function* failing() {
    yield Uint8Array.of(1);
    throw new Error('stopped');
  }

  it('leaves the old file, and nothing else', async () => {
    const out = path.join(newFolder(), 'data.csv');
    writeFileSync(out, 'old');
    await expect(writeWhole(out, failing(), true)).rejects.toThrow('stopped');
    expect([filesIn(path.dirname(out)), readFileSync(out, 'utf8')]).toEqual([['data.csv'], 'old']);
  });

  it('does not replace a file that appeared while it ran', async () => {
    const out = path.join(newFolder(), 'data.csv');
    async function* overtaken() {
      yield Uint8Array.of(1);
      writeFileSync(out, 'theirs');
    }
    await expect(writeWhole(out, overtaken(), false)).rejects.toThrow('already exists');
    expect([filesIn(path.dirname(out)), readFileSync(out, 'utf8')]).toEqual([['data.csv'], 'theirs']);
  });
});
