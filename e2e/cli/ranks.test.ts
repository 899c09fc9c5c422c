import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { scalarLog, span } from '../../src/format/testing/write-log';
import { loadLogdir, readSummaries } from '../../lib/library.js';
import { readSnapshot } from '../../src/sources/local/snapshot';
import { removeTempFolders, snapshotBlocks, tempFolder } from '../../src/sources/testing/logdirs';
import { rankboard } from '../support/cli';

afterAll(removeTempFolders);

const E = 'events.out.tfevents.1700000000.box';
const logOf = (rank, isSlow = false) =>
  scalarLog(span(0, 200), {
    step_time: (step) => (isSlow && step > 90 ? 3 : 1) * (1 + 0.02 * Math.sin(step * step * (rank + 1))),
  });
const jobOf = (ranks, more = {}) =>
  tempFolder({ ...Object.fromEntries(ranks.map((rank) => [`gpu_${rank}/${E}`, logOf(rank)])), ...more });
const findingsIn = async (...args) =>
  JSON.parse((await rankboard(['check', '--json', ...args])).stdout).findings.map(({ message }) => message);

describe.concurrent('the writers of one folder', () => {
  const folder = () => tempFolder(Object.fromEntries(span(0, 4).map((n) => [`${E}.20${n}.0`, logOf(n, n === 2)])));

  it('are checked as ranks, also from an index', async () => {
    const logdir = folder();
    const expected = ["box.202: step_time is 3x the other ranks' from step 91."];
    expect(await findingsIn(logdir)).toEqual(expected);
    await rankboard(['index', logdir]);
    expect(await findingsIn(logdir)).toEqual(expected);
    expect(await findingsIn(logdir, '--exclude-runs', 'box.202')).toEqual([]);
  });

  it('have one name and rank in export and the library', async () => {
    const logdir = folder();
    const { stdout } = await rankboard(['export', logdir, '--runs', 'box.202']);
    expect(
      new Set(
        stdout
          .trim()
          .split('\n')
          .slice(1)
          .map((row) => row.split(',', 2).join()),
      ),
    ).toEqual(new Set(['box.202,2']));
    const streamed = new Set();
    for await (const { run, rank } of readSummaries(logdir)) streamed.add(`${run} ${rank}`);
    expect([...streamed]).toEqual((await loadLogdir(logdir)).runs.map(({ name, rank }) => `${name} ${rank}`));
  });
});

describe.concurrent('what publish leaves out', () => {
  it('is no missing rank, though a real gap still is', async () => {
    const [logdir, out] = [jobOf([0, 1, 2, 4, 5, 6], { [`secret/${E}`]: logOf(0) }), tempFolder()];
    await rankboard(['publish', logdir, '--out', out, '--exclude-runs', 'gpu_1|secret']);
    expect(await findingsIn(out)).toEqual(['Rank 3 has no log, though ranks run from 0 to 6.']);
    const manifest = readFileSync(path.join(out, 'logs/rankboard.json'), 'utf8');
    expect([JSON.parse(manifest).leftOut, manifest.includes('secret')]).toEqual([['gpu_1'], false]);

    const file = path.join(out, 'one.html');
    await rankboard(['publish', path.join(out, 'logs'), '--out', file, '--exclude-runs', 'gpu_5']);
    const { logdirs } = await readSnapshot(snapshotBlocks(readFileSync(file, 'utf8')));
    expect(logdirs[0].leftOut).toEqual(['gpu_1', 'gpu_5']);
  });

  it('ends no rank early where its archive was cut', async () => {
    const [logdir, out] = [jobOf([0, 1, 2, 3]), tempFolder()];
    const tar = path.join(tempFolder(), 'job.tar');
    execFileSync('tar', ['-b', '1', '-cf', tar, 'gpu_0', 'gpu_1', 'gpu_2', 'gpu_3'], { cwd: logdir });
    truncateSync(tar, Math.floor(0.87 * statSync(tar).size));
    await rankboard(['publish', tar, '--out', out]);
    expect(await findingsIn(out)).toEqual([]);
    rmSync(path.join(out, 'logs/rankboard.json'));
    expect(await findingsIn(out)).toEqual([expect.stringContaining('the log ends at')]);
  });
});
