import { spawn } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Logger } from '../../src/library/node';
import { CLI, rankboard } from '../support/cli';
import { printedUrl } from '../support/printed-url';
import { lacksPython, PYTHON, python } from '../support/python';
import { scratchFolders } from '../support/scratch';
import { serve } from '../support/serve';

const FIXTURES = path.resolve(import.meta.dirname, '../fixtures');
const scratch = scratchFolders();
const PATIENTLY = { timeout: 60_000, interval: 200 };

async function routesOf(...args: string[]) {
  const server = await serve(...args);
  onTestFinished(() => server.stop());
  return asker(server.url);
}

const asker =
  (url: string) =>
  async (route: string, query = {}) => {
    const reply = await fetch(new URL(`data/${route}?${new URLSearchParams(query)}`, url));
    return { status: reply.status, text: (await reply.text()).replace(/(?<!\r)\n$/, '') };
  };

describe.skipIf(lacksPython())('beside TensorBoard itself', () => {
  it('gives its replies', async () => {
    const logdir = path.join(FIXTURES, 'written/torch-every-kind');
    const flags = [`--logdir=${logdir}`, '--host=127.0.0.1', '--port=0', '--window_title=Heat'];
    const real = spawn(PYTHON, ['-m', 'tensorboard.main', ...flags]);
    onTestFinished(() => void real.kill());
    const [theirs, ours] = await Promise.all([printedUrl(real).then(asker), routesOf(...flags)]);
    const json = async (ask, route, query?) => JSON.parse((await ask(route, query)).text);

    const tags = await json(ours, 'plugin/scalars/tags');
    // Its default loader drops scalars of 64 bits.
    expect(tags['.']).toHaveProperty(['style/double']);
    delete tags['.']['style/double'];
    await expect.poll(() => json(theirs, 'plugin/scalars/tags'), PATIENTLY).toEqual(tags);
    for (const route of ['runs', 'logdir', 'plugins_listing'])
      await expect.poll(() => json(theirs, route), PATIENTLY).toEqual(await json(ours, route));
    expect(await json(theirs, 'environment')).toMatchObject({
      ...(await json(ours, 'environment')),
      version: '2.20.0',
    });
    const series = Object.entries(tags).flatMap(([run, own]) => Object.keys(own).map((tag) => ({ run, tag })));
    const rising = [];
    for (const query of series) {
      const route = 'plugin/scalars/scalars';
      const [all, kept] = [await json(ours, route, query), await json(theirs, route, query)];
      // Of the points at one step it keeps the last, and we give them all.
      expect([...new Map(all.map((point) => [point[1], point])).values()]).toEqual(kept);
      if (all.length === kept.length) rising.push(query);
    }
    expect(rising.length).toBeGreaterThan(5);
    for (const query of [...rising, { run: '.', tag: 'absent' }, { run: '.' }]) {
      for (const format of ['json', 'csv']) {
        const ask = (server) => server('plugin/scalars/scalars', { ...query, format });
        expect(await ask(ours)).toEqual(await ask(theirs));
      }
    }
  });

  it('is started, found again and forgotten by its launcher', async () => {
    const [cwd, temp] = [path.join(scratch(), 'déjà 🙂'), scratch()];
    mkdirSync(cwd);
    const script = `
import os, signal, sys, tempfile, urllib.request
from tensorboard import manager
os.environ.update(TENSORBOARD_BINARY=sys.argv[1], TMPDIR=sys.argv[2])
tempfile.tempdir = sys.argv[2]
args = ["--logdir", sys.argv[3], "--port", "0", "--window_title", "é"]
first = manager.start(args)
try:
    runs = urllib.request.urlopen(f"http://127.0.0.1:{first.info.port}/data/runs").read().decode()
    print(type(first).__name__, type(manager.start(args)).__name__, runs, end="")
finally:
    os.kill(first.info.pid, signal.SIGTERM)`;
    const program = path.join(temp, 'rankboard');
    writeFileSync(program, `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`);
    chmodSync(program, 0o755);
    const printed = await python(['-c', script, program, temp, path.join(FIXTURES, 'written/tf1-style')], cwd);
    expect(printed).toBe('StartLaunched StartReused ["."]\n');
    await expect.poll(() => readdirSync(path.join(temp, '.tensorboard-info')), PATIENTLY).toEqual([]);
  });
});

it('gives scripts every point of named logdirs, and follows the job', async () => {
  const logdir = scratch();
  const logger = new Logger(logdir);
  for (let step = 0; step < 20_000; step++) logger.scalar('loss', step, step % 15_000);
  logger.flush();
  const ask = await routesOf(`--logdir_spec=new:${logdir},old:${FIXTURES}/written/resumed`, '--reload_interval=0.01');
  const points = async () => JSON.parse((await ask('plugin/scalars/scalars', { run: 'new/.', tag: 'loss' })).text);
  expect(JSON.parse((await ask('runs')).text).sort()).toEqual(['new/.', 'old/plain', 'old/purge_step']);
  expect((await points()).map(([, , value]) => value)).toEqual([...Array(20_000).keys()]);
  logger.scalar('loss', NaN, 5000);
  logger.close();
  await expect.poll(async () => (await points()).at(-1).slice(1), PATIENTLY).toEqual([5000, 'NaN']);
});

it('takes every server flag, and says which are needless', async () => {
  const needless = [
    ...['--reuse_port=True', '--load_fast=auto', '--extra_data_server_flags=-v', '--grpc_creds_type=ssl'],
    ...['--grpc_data_provider=', '--purge_orphaned_data=False', '--db=', '--db_import', '--reload_task=auto'],
    ...['--reload_multifile=true', '--generic_data=auto', '--samples_per_plugin=scalars=0', '--verbosity=1'],
    ...['--detect_file_replacement=true', '--alsologtostderr', '--reload_multifile_inactive_secs'],
  ];
  const flags = ['--max_reload_threads', '128', '--reload_interval', '5.0', '--port', '0', ...needless, '-1'];
  const server = spawn(process.execPath, [CLI, ...flags]);
  onTestFinished(() => void server.kill());
  let warnings = '';
  server.stderr.on('data', (text) => (warnings += text));
  await printedUrl(server);
  await expect
    .poll(() => warnings.match(/--\w+(?= is not needed: )/g)?.sort())
    .toEqual(needless.map((flag) => flag.split('=')[0]).sort());
});

it('inspects when asked to as TensorBoard is', async () => {
  const logdir = path.join(FIXTURES, 'written/torch-every-kind');
  const { status, stdout } = await rankboard(['--inspect', '--logdir', logdir, '--tag', 'Loss/train']);
  expect([status, stdout.includes('Loss/train'), stdout.includes('Loss/aux')]).toEqual([0, true, false]);
});

it.each(['a:x,b:y', 'ranks,written', 'mine:written', 'a:s3://k/x,b:gs://k/y'])(
  'points from --logdir %s to --logdir_spec',
  async (list) => {
    const { status, stderr } = await rankboard(['--logdir', list], { cwd: FIXTURES });
    expect([status, stderr]).toEqual([2, expect.stringContaining(`use --logdir_spec ${list}`)]);
  },
);
