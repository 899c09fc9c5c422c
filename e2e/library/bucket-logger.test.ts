import { execFile, spawn } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { loadLogdir, Logger } from '../../src/library/node';
import { type Files, removeTempFolders, tempFolder } from '../../src/sources/testing/logdirs';
import { keyVariables, setVariables } from '../hosts/environment';
import { keepToLoopback } from '../hosts/loopback-only';
import { type Minio, startMinio } from '../hosts/minio';
import { PROGRAMS } from '../hosts/real-servers';
import { type Service, startGcs } from '../hosts/services';
import { printedUrl } from '../support/printed-url';
import { lacksPython, PYTHON } from '../support/python';
import { serve } from '../support/serve';
import { lacks } from '../support/tools';

const PATIENTLY = { timeout: 100_000, interval: 200 };
const LIBRARY = path.resolve(import.meta.dirname, '../../lib/library.js');
const upTo = (count: number) => Array.from({ length: count }, (_, step) => step);

beforeAll(keepToLoopback);
afterEach(() => void vi.restoreAllMocks().unstubAllEnvs());
afterAll(removeTempFolders);

function log(logger, from: number, to: number): void {
  for (let step = from; step < to; step++) logger.scalar('loss', step, step);
}

async function stepsIn(logdir: string): Promise<Record<string, number[]>> {
  const { runs, problems } = await loadLogdir(logdir);
  expect(problems).toEqual([]);
  return Object.fromEntries(runs.map((run) => [run.name, [...run.scalars('loss').step]]));
}

/** By the route that TensorBoard and Rankboard's server both have. */
async function stepsAt(server: string, run: string): Promise<number[]> {
  const reply = await fetch(new URL(`data/plugin/scalars/scalars?run=${run}&tag=loss`, server));
  return reply.ok ? (await reply.json()).map(([, step]) => step) : [];
}

function startTensorBoard(logdir: string, ...flags: string[]) {
  const usual = [`--logdir=${logdir}`, '--host=127.0.0.1', '--port=0', '--reload_interval=1'];
  return spawn(PYTHON, ['-m', 'tensorboard.main', ...usual, ...flags]);
}

describe.skipIf(lacks('MinIO', PROGRAMS.minio, 'Run .ci/run, which installs it.'))('on MinIO', () => {
  let minio: Minio;
  beforeAll(async () => {
    minio = await startMinio();
    await minio.addBucket('closed', {}, []);
    return minio.stop;
  });
  beforeEach(() => setVariables({ ...keyVariables(minio.keys), AWS_ENDPOINT_URL: minio.url, S3_ENDPOINT: minio.url }));

  it.skipIf(lacksPython())('Rankboard and TensorBoard follow a log from file to file', async () => {
    const address = 's3://closed/job';
    const rankboard = await serve(address);
    const logger = new Logger(address, { rank: 0, rollBytes: 2000 });
    log(logger, 0, 10);
    await logger.flush();
    const tensorBoard = startTensorBoard(address, '--load_fast=false');
    try {
      const servers = [await printedUrl(tensorBoard), rankboard.url];
      const bothShow = (count: number) =>
        Promise.all(servers.map((url) => expect.poll(() => stepsAt(url, 'gpu_0'), PATIENTLY).toEqual(upTo(count))));
      await bothShow(10);
      log(logger, 10, 200);
      await logger.close();
      await bothShow(200);
    } finally {
      tensorBoard.kill();
      await rankboard.stop();
    }
  });

  it('rejects with the right that is missing', async () => {
    setVariables(keyVariables(await minio.temporaryKeys('s3:GetObject')));
    vi.spyOn(console, 'error').mockImplementation(() => {});
    const logger = new Logger('s3://closed/later');
    log(logger, 0, 3);
    await expect(logger.close()).rejects.toThrow(/^Could not write s3:\/\/closed\/later\/events.*s3:PutObject/);
    setVariables(keyVariables(minio.keys));
    await logger.close();
    expect(Object.values(await stepsIn('s3://closed/later'))).toEqual([upTo(3)]);
  });

  it('uploads when a program ends by itself, and says what `process.exit` loses', async () => {
    const run = (name: string, ending: string) => {
      const program = `const { Logger } = await import(${JSON.stringify(LIBRARY)});
        new Logger('s3://closed/${name}').scalar('loss', 1, 0); ${ending}`;
      return promisify(execFile)(process.execPath, ['--input-type=module', '-e', program]).catch((error) => error);
    };
    const [ended, exited] = await Promise.all([run('ended', ''), run('exited', 'process.exit()')]);
    expect([ended.stderr, Object.values(await stepsIn('s3://closed/ended'))]).toEqual(['', [[0]]]);
    expect([exited.code, exited.stderr]).toEqual([1, expect.stringContaining('were not uploaded')]);
  });
});

describe('on the stand-in for Google Cloud Storage', () => {
  let files: Files;
  let gcs: Service;
  beforeEach(async () => {
    gcs = await startGcs((files = {}), { token: 'secret' });
    setVariables({ STORAGE_EMULATOR_HOST: gcs.api.url, GOOGLE_OAUTH_ACCESS_TOKEN: 'secret' });
    return gcs.stop;
  });

  it('rolls at the stated size, and the files are one run for each rank, with no restart', async () => {
    const loggers = [0, 1].map((rank) => new Logger('gs://bucket/a b+c/', { rank, rollBytes: 1000 }));
    for (const logger of loggers) log(logger, 0, 300);
    await Promise.all(loggers.map((logger) => logger.close()));
    const sizes = Object.values(files).map(({ length }) => length);
    expect([sizes.length > 20, Math.max(...sizes) <= 1000]).toEqual([true, true]);
    expect(files).toHaveProperty([loggers[1].path.replace('gs://bucket/', '')]);
    expect(await stepsIn('gs://bucket/a b+c')).toEqual({ gpu_0: upTo(300), gpu_1: upTo(300) });
    expect(await (await loadLogdir('gs://bucket/a b+c')).notes()).toEqual([]);
  });

  it.skipIf(lacksPython())("writes files that TensorBoard's Rust loader joins", async () => {
    const logger = new Logger('gs://bucket/run', { rollBytes: 1000 });
    log(logger, 0, 300);
    await logger.close();
    // That loader knows no endpoint but Google's own, so it is given the objects on disk.
    const tensorBoard = startTensorBoard(tempFolder(files), '--load_fast=true');
    try {
      const url = await printedUrl(tensorBoard);
      await expect.poll(() => stepsAt(url, 'run'), PATIENTLY).toEqual(upTo(300));
    } finally {
      tensorBoard.kill();
    }
  });

  it('keeps what a failed upload held, and stores no file before those ahead of it are whole', async () => {
    const logger = new Logger('gs://bucket/run', { rollBytes: 1000 });
    log(logger, 0, 5);
    await logger.flush();
    const before = { ...files };
    gcs.api.interfere = () => (Object.assign(files, before), { status: 503 });
    log(logger, 5, 100);
    await expect(logger.flush()).rejects.toThrow(/Could not write gs:\/\/bucket\/run\/.*503/);
    expect(files).toEqual(before);
    gcs.api.interfere = undefined;
    log(logger, 100, 110);
    await logger.close();
    expect(Object.values(await stepsIn('gs://bucket/run'))).toEqual([upTo(110)]);
    expect(() => log(logger, 0, 1)).toThrow(/closed/);
  });

  it('uploads unasked, and says once that it cannot', async () => {
    const said = vi.spyOn(console, 'error').mockImplementation(() => {});
    gcs.api.interfere = ({ url }) => (delete files[url.searchParams.get('name')], { status: 403 });
    const logger = new Logger('gs://bucket/run', { flushSeconds: 0 });
    log(logger, 0, 5);
    await expect.poll(() => gcs.api.log.length, PATIENTLY).toBeGreaterThan(1);
    gcs.api.interfere = undefined;
    await expect.poll(() => Object.keys(files), PATIENTLY).toHaveLength(1);
    expect(Object.values(await stepsIn('gs://bucket/run'))).toEqual([upTo(5)]);
    expect(said.mock.calls).toEqual([[expect.stringContaining('refused the credentials')]]);
    await logger.close();
  });

  it('gives promises when disabled too, and refuses an address that is no bucket', async () => {
    await expect(new Logger('gs://bucket/run', { disabled: true }).close()).resolves.toBeUndefined();
    expect(() => new Logger('gs://')).toThrow(/names no bucket/);
    expect(() => new Logger('https://ann:hunter2@host.test/x')).toThrow(/^(?!.*hunter2).*s3:\/\/ or gs:\/\//);
    expect(gcs.api.log).toEqual([]);
  });
});
