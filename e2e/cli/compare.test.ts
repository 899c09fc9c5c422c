import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { sampleOf, welch } from '../../src/analysis/experiments/welch';
import { readSnapshot } from '../../src/sources/local/snapshot';
import { rankboard } from '../support/cli';
import { TRAINED, writeExperiments } from '../support/experiments';
import { lacksPython, python } from '../support/python';
import { scratchFolders } from '../support/scratch';
import { serve } from '../support/serve';
import { lacksRealLogs } from '../support/tools';

const scratch = scratchFolders();
const logs = writeExperiments(scratch());

async function compare(logdir: string, ...flags: string[]) {
  const { status, stdout, stderr } = await rankboard(['compare', logdir, '--metric', 'val/loss', '--json', ...flags]);
  expect(status, stderr).toBe(0);
  return Object.fromEntries(JSON.parse(stdout).variants.map((variant: { name: string }) => [variant.name, variant]));
}

const near = (value: number, digits: number): unknown => expect.closeTo(value, digits);

describe.concurrent('rankboard compare', () => {
  it.skipIf(lacksRealLogs(TRAINED))('gives the known table of a real experiment', async () => {
    const table = await compare(TRAINED, '--baseline', '^baseline/');
    expect(table).toMatchObject({
      baseline: { isBaseline: true, n: 3, mean: near(0.6876, 4), sd: near(0.0057, 4), difference: null, p: null },
      wide: {
        n: 3,
        unfinished: [],
        mean: near(0.6393, 4),
        sd: near(0.0023, 4),
        difference: near(-0.0483, 4),
        p: near(0.002, 3),
      },
      dropout: { n: 3, mean: near(0.6878, 4), sd: near(0.0059, 4), difference: near(0.0002, 4), p: near(0.96, 2) },
      high_lr: { n: 3, mean: near(0.903, 3), sd: near(0.438, 3), difference: near(0.215, 3), p: near(0.48, 2) },
      wide_high_lr: { n: 0, unfinished: ['wide_high_lr/seed_0/version_0'], mean: null, sd: null, interval: null },
    });
    expect(['baseline', 'wide', 'dropout', 'high_lr'].map((name) => table[name].changed)).toEqual([
      {},
      { hidden: [32, 128] },
      { dropout: [0, 0.02] },
      { lr: [0.003, 0.01], warmup: [50, 20] },
    ]);
  });

  it('counts an unfinished run if asked, at a step that all have reached', async () => {
    const { wide, wide_high_lr: lone } = await compare(logs, '--unfinished', '--at', 'common', '--baseline', 'wide');
    expect(wide).toMatchObject({ isBaseline: true, n: 3, mean: near(0.6393 + 0.58 ** 2, 5) });
    expect(wide.runs).toContain('wide/seed_1/version_1');
    expect(lone).toMatchObject({ n: 1, sd: null, difference: near(-0.0393, 5), interval: null, p: null });
  });

  it('says that it cannot tell with one run a side', async () => {
    const { stdout } = await rankboard(['compare', logs, '--runs', 'seed_0']);
    expect(stdout).toMatch(/^With one run a side, the test cannot tell/);
  });

  it.each([
    [['--metric', 'loss'], /“loss” is no scalar tag.*such as val\/loss/],
    [['--metric', 'val/loss', '--baseline', 'seed_0'], /runs of 4 variants. Name one of: baseline; /],
  ])('refuses %s', async (flags, message) => {
    expect(await rankboard(['compare', logs, ...flags])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  });

  it('has the settings from the cache, a server, a published folder with its index, and a snapshot', async () => {
    const [cache, site, file] = [scratch(), scratch(), path.join(scratch(), 'report.html')];
    const expected = await compare(logs, '--cache', cache);
    expect(expected.wide.changed).toEqual({ hidden: [32, 128] });
    const [server] = await Promise.all([
      serve(logs),
      ...[site, file].map((out) => rankboard(['publish', logs, '--out', out])),
    ]);
    const hosted = new URL(new URL(server.url).searchParams.get('logdir'), server.url).href;
    const tables = Promise.all([compare(logs, '--cache', cache), compare(hosted), compare(path.join(site, 'logs'))]);
    expect(await tables.finally(server.stop)).toEqual([expected, expected, expected]);
    const blocks = readFileSync(file, 'utf8').matchAll(/data-rankboard-snapshot>(\{".*)<\/script>/g);
    expect((await readSnapshot([...blocks].map(([, text]) => text))).logdirs[0].settings).toHaveLength(11);
  });

  it('passes on nothing of a file that a link named hparams.yaml leads to', async () => {
    const [own, secret] = [writeExperiments(scratch()), path.join(scratch(), 'private.yaml')];
    const link = path.join(own, 'wide/seed_0/version_0/hparams.yaml');
    writeFileSync(secret, 'salary: 1');
    rmSync(link);
    symlinkSync(secret, link);
    expect((await rankboard(['manifest', own, '--out', '-'])).stdout).toMatch(/^(?![^]*salary)[^]*"hidden"/);
  });
});

it.skipIf(lacksPython())('Welch’s test agrees with SciPy', async () => {
  const sample = (n: number, mean: number, spread: number): number[] =>
    Array.from({ length: n }, (_, at) => mean + spread * Math.sin(7 * at + n));
  const pairs = [2, 3, 10, 200].flatMap((n) =>
    [0, 1e-3, 1, 50].flatMap((spread) =>
      [0.01, 1, 30].map((gap) => [sample(n, gap, spread), sample(2 + (n % 3), 0, 1)]),
    ),
  );
  const script = `import json, sys; from scipy.stats import ttest_ind
tests = [ttest_ind(a, b, equal_var=False) for a, b in json.loads(sys.argv[1])]
print(json.dumps([[test.pvalue, *test.confidence_interval()] for test in tests]))`;
  const expected: number[][] = JSON.parse(await python(['-c', script, JSON.stringify(pairs)]));
  pairs.forEach(([a, b], at) => {
    const { p, interval } = welch(sampleOf(a), sampleOf(b));
    [p, ...interval].forEach((value, part) => expect(value / expected[at][part]).toBeCloseTo(1, 5));
  });
});
