import { execFileSync } from 'node:child_process';
import { readdirSync, statSync, writeFileSync, writeSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { imageSizeOf } from '../../src/format/decode/media-headers';
import { histogramValue } from '../../src/format/encode/kinds';
import { Logger, readSummaries } from '../../src/library/node';
import { scratchFolders } from '../support/scratch';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, writeSync: vi.fn(fs.writeSync) };
});

const newFolder = scratchFolders();
afterEach(() => vi.useRealTimers());

async function written(logdir, types = ['scalar']) {
  const rows = [];
  for await (const { tag, step, value } of readSummaries(logdir, { types })) rows.push([tag, step, value]);
  return rows;
}

describe('Logger', () => {
  it('writes a rank into its own folder, and no rank into the logdir', () => {
    const logdir = newFolder();
    const loggers = [{ rank: 3, suffix: '.try2' }, { rank: 0 }, {}, {}].map((options) => new Logger(logdir, options));
    for (const logger of loggers) logger.close();
    const names = loggers.map((logger) => path.relative(logdir, logger.path));
    expect(names[0]).toMatch(/^gpu_3\/events\.out\.tfevents\.\d{10}\..+\.try2\.rank_3$/);
    expect(names[1]).toMatch(/^gpu_0\/.*rank_0$/);
    expect(names[2]).toMatch(/^events\.out\.tfevents\..*\.\d+$/);
    expect(names[3]).not.toBe(names[2]);
  });

  it('writes debug scalars only in debug mode, and nothing when disabled', async () => {
    const [plain, debug, disabled] = [{}, { debug: true }, { disabled: true, debug: true, rank: 1 }].map((options) => {
      const logdir = newFolder();
      const logger = new Logger(logdir, options);
      logger.debugScalar('d', 1, 2);
      logger.flush();
      logger.close();
      return logdir;
    });
    expect([await written(plain), await written(debug), readdirSync(disabled)]).toEqual([[], [['d', 2, 1]], []]);
  });

  it('writes when the queue is full, or has waited long enough', () => {
    vi.useFakeTimers();
    const logger = new Logger(newFolder(), { queueSize: 3, flushSeconds: 10 });
    const start = statSync(logger.path).size;
    const events = () => (statSync(logger.path).size - start) / 39;
    const counts = [1, 2, 3, 4].map((step) => (logger.scalar('a', 1, step), events()));
    vi.advanceTimersByTime(9_999);
    counts.push(events());
    vi.advanceTimersByTime(1);
    expect([...counts, events()]).toEqual([0, 0, 3, 3, 3, 4]);
    logger.close();
  });

  it('flushes when the program ends without closing it', async () => {
    const logdir = newFolder();
    const script = `import { Logger } from 'rankboard'; new Logger(process.argv[1], { flushSeconds: 1e9 }).scalar('a', 1, 2);`;
    execFileSync(process.execPath, ['--input-type=module', '-e', script, logdir], { cwd: import.meta.dirname });
    expect(await written(logdir)).toEqual([['a', 2, 1]]);
  });

  it.each([
    ['an exit handler', `const logger = new Logger(logdir); process.on('exit', () => logger.scalar('a', 1, 2));`],
    ['a logger made in an exit handler', `process.on('exit', () => new Logger(logdir).scalar('a', 1, 2));`],
    [
      'a program whose exit handler ends it at once',
      `process.on('exit', () => process.exit()); new Logger(logdir).scalar('a', 1, 2);`,
    ],
    [
      'a worker thread when the main thread exits',
      `const code = "import('rankboard').then(async ({ Logger }) => {" +
         "const { workerData, parentPort } = await import('node:worker_threads');" +
         "new Logger(workerData).scalar('a', 1, 2); parentPort.postMessage(0); setInterval(() => {}, 1000); })";
       const { Worker } = await import('node:worker_threads');
       new Worker(code, { eval: true, workerData: logdir }).on('message', () => process.exit());`,
    ],
  ])('keeps the point of %s', async (_, program) => {
    const logdir = newFolder();
    const script = `import { Logger } from 'rankboard'; const logdir = process.argv[1]; ${program}`;
    execFileSync(process.execPath, ['--input-type=module', '-e', script, logdir], { cwd: import.meta.dirname });
    expect(await written(logdir)).toEqual([['a', 2, 1]]);
  });

  it('may be closed twice, and then refuses to write', () => {
    const logger = new Logger(newFolder());
    logger.close();
    logger.close();
    expect(() => logger.scalar('a', 1, 0)).toThrow('is closed');
  });

  it('throws a write error to the caller, and completes the record once there is room', async () => {
    const logdir = newFolder();
    const logger = new Logger(logdir);
    const write = vi.mocked(writeSync).getMockImplementation();
    const fail = () => {
      throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    };
    vi.mocked(writeSync)
      .mockImplementationOnce((descriptor, bytes) => write(descriptor, bytes.subarray(0, 5)))
      .mockImplementationOnce(fail)
      .mockImplementationOnce(fail);
    logger.scalar('a', 1, 0);
    expect(() => logger.flush()).toThrow(`${logger.path}: no space`);
    expect(() => logger.scalar('a', 2, 1)).toThrow(expect.objectContaining({ code: 'ENOSPC' }));
    logger.scalar('a', 3, 2);
    logger.close();
    expect((await written(logdir)).map(([, , value]) => value)).toEqual([1, 3]);
  });

  it('refuses what it cannot write, naming it', async () => {
    const logdir = newFolder();
    writeFileSync(path.join(logdir, 'file'), '');
    expect(() => new Logger(path.join(logdir, 'file/logs'))).toThrow('ENOTDIR');
    expect(() => new Logger(logdir, { rank: '1' })).toThrow("“rank” must be a whole number from 0, not '1'");
    expect(() => new Logger(logdir, { suffix: '/../x' })).toThrow('no slash');
    const logger = new Logger(logdir);
    expect(() => logger.scalar('a', 1)).toThrow('The step must be a whole number');
    expect(() => logger.dictionary({ a: 1, b: '2' }, 0)).toThrow('The value of “b” must be a number');
    expect(() => logger.histogram('h', [[1, 2]])).toThrow('a flat array of numbers');
    expect(() => logger.image('i', Uint8Array.of(1, 2))).toThrow('a PNG, JPEG or GIF file');
    expect(() => logger.image('i', { width: 2, height: 2, data: [1, 2, 3] })).toThrow('1 to 4 numbers a pixel');
    logger.close();
    expect(await written(logdir, ['scalar', 'histogram', 'image'])).toEqual([]);
  });

  it('puts every finite value in a bucket between rising edges', () => {
    fc.assert(
      fc.property(fc.array(fc.oneof(fc.double(), fc.integer())), (values) => {
        const { bucket, bucketLimit } = histogramValue('h', values).histo;
        expect(bucket.reduce((a, b) => a + b)).toBe(values.filter(Number.isFinite).length);
        expect(bucketLimit.every((limit, at) => Number.isFinite(limit) && !(limit < bucketLimit[at - 1]))).toBe(true);
      }),
    );
  });

  it("finds a JPEG's size behind its other segments", () => {
    const jpeg = Buffer.from('ffd8' + 'ffe000040000' + 'ffc4000300' + 'ffc2001108012c0280', 'hex');
    expect([imageSizeOf(jpeg), imageSizeOf(jpeg.subarray(0, 18))]).toEqual([{ width: 640, height: 300 }, undefined]);
  });
});
