import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, it, onTestFinished } from 'vitest';
import { timedLog } from '../../src/engine/testing/timed-log';
import { scalarValue, summaryRecord } from '../../src/format/encode/events';
import { scalarLog, span, START_TIME } from '../../src/format/testing/write-log';
import { loadLogdir } from '../../src/library/node';
import { CLI, rankboard } from '../support/cli';
import { DEMO, fixture } from '../support/corpus';
import { scratchFolders } from '../support/scratch';

const newFolder = scratchFolders();

function written(runs: Record<string, Uint8Array>, logdir = newFolder()): string {
  for (const [run, bytes] of Object.entries(runs)) {
    mkdirSync(path.join(logdir, run), { recursive: true });
    appendFileSync(path.join(logdir, run, 'events.out.tfevents.1.node'), bytes);
  }
  return logdir;
}

describe('rankboard check', () => {
  it('gives a resumed job and its note, as the library does, and passes', async () => {
    const logdir = written({
      version_0: timedLog({ steps: [10, 700] }),
      version_1: timedLog({ steps: [510, 1000], at: 1500 }),
    });
    const [json, text] = await Promise.all([rankboard(['check', logdir, '--json']), rankboard(['check', logdir])]);
    const message = 'version_*: the job restarts after step 700, and loses 200 steps and 17 min.';
    const { findings, notes, jobs } = JSON.parse(json.stdout);
    expect([json.status, findings, notes]).toEqual([
      0,
      [],
      [{ kind: 'restart', group: 'version_0', ranks: [], hosts: [], tags: ['loss'], step: 700, message }],
    ]);
    const runs = ['version_0', 'version_1'];
    expect(jobs).toEqual([
      { name: 'version_*', runs, state: 'stopped', lastStep: 1000, goodput: 0.5, lostSteps: 200, lostSeconds: 1000 },
    ]);
    expect(text.stdout).toBe(`No findings in 2 runs without ranks.\nNote: [restart] ${message}\n`);
    const loaded = await loadLogdir(logdir);
    expect([await loaded.findings(), await loaded.notes(), await loaded.jobs()]).toEqual([findings, notes, jobs]);
  });

  it('says that logs were too short to compare', async () => {
    const { stdout } = await rankboard([
      'check',
      written({ gpu_0: scalarLog(span(0, 9)), gpu_1: scalarLog(span(0, 9)) }),
    ]);
    expect(stdout).toMatch(/^No findings in gpu_\* \(2 ranks\)\. The logs are too short to compare ranks/);
  });

  it('fails only on the kinds asked for', async () => {
    const [other, own] = await Promise.all(
      ['non-finite,stall', 'outlier'].map((kinds) => rankboard(['check', DEMO, '--kinds', kinds])),
    );
    expect([other.status, own.status, other.stdout]).toEqual([0, 1, own.stdout]);
  });

  it('groups as the page does', async () => {
    const results = await Promise.all(
      ['folder', 'hparam:lr', 'pattern:(lr=[^,]+)'].map((by) =>
        rankboard(['check', fixture('written/sweep'), '--json', '--group-by', by]),
      ),
    );
    for (const { stdout } of results)
      expect(JSON.parse(stdout).groups.map(({ runs }) => runs.length)).toEqual([3, 3, 3]);
  });

  it.concurrent.each([
    [['--kinds', 'stal'], /no kind of finding. Choose from non-finite/],
    [['--kinds', 'restart'], /is a note/],
    [['--group-by', 'lr'], /No run has the hyperparameter “lr”/],
    [['--group-by', '(nothing)'], /puts no run in a group/],
    [['--silence', '5m'], /needs --watch/],
  ])('refuses %s', async (args, words) => {
    const { status, stdout, stderr } = await rankboard(['check', DEMO, ...args]);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(words);
  });

  it('waits for a job, prints each finding once, and reports its silence', { timeout: 60_000 }, async () => {
    const logdir = path.join(newFolder(), 'logs');
    const child = spawn(process.execPath, [CLI, 'check', logdir, '--watch', '--json', '--silence', '1s']);
    onTestFinished(() => void child.kill());
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    expect(String(await once(child.stderr, 'data'))).toMatch(/Still watching/);
    const now = Date.now() / 1000;
    const nan = summaryRecord(now, 410, [scalarValue('loss', NaN)]);
    written({ run: Buffer.concat([timedLog({ steps: [10, 400], at: now - START_TIME - 410 }), nan]) }, logdir);
    expect(JSON.parse((await lines.next()).value)).toMatchObject({ kind: 'non-finite', step: 410, hosts: [] });
    expect(JSON.parse((await lines.next()).value)).toMatchObject({
      kind: 'stall',
      message: expect.stringMatching(/silent since/),
    });
    child.kill('SIGTERM');
    expect([await once(child, 'exit'), await lines.next()]).toMatchObject([[1, null], { done: true }]);
  });
});
