import { describe, expect, it } from 'vitest';
import { rankboard } from '../support/cli';
import { corpusCases, fixture } from '../support/corpus';
import { expectInspection } from '../support/expected';

describe('rankboard inspect', () => {
  it.concurrent.each(corpusCases())('agrees with the expected file of $name', async ({ dir, expectedPath }) => {
    const { status, stdout } = await rankboard(['inspect', dir, '--json']);
    const inspection = JSON.parse(stdout);
    expectInspection(inspection, expectedPath);
    expect(status).toBe(Object.keys(inspection.unreadBytes).length > 0 ? 1 : 0);
  });

  it.concurrent.each([
    ['cut-in-payload', 'last record is incomplete'],
    ['flipped-length-bit', 'length fails its checksum'],
    ['flipped-value-bit', 'contents fail their checksum'],
    ['impossible-length', 'claims more bytes'],
    ['not-an-event', 'not an event'],
    ['lfs-pointer', 'git lfs pull'],
    ['html-error-page', 'HTML page'],
    ['empty-file', 'is empty'],
  ])('names what happened to damaged/%s', async (name, words) => {
    const { stdout } = await rankboard(['inspect', fixture(`damaged/${name}`)]);
    expect(stdout).toMatch(new RegExp(`events\\.out\\.tfevents\\S+: .*${words}`));
  });

  it('loads only the runs and tags asked for', async () => {
    const args = ['--runs', '^gpu_1$', '--tags', 'Loss|time', '--exclude-tags', 'put', '--json'];
    const { series } = JSON.parse((await rankboard(['inspect', fixture('written/melissa-tf'), ...args])).stdout);
    expect(series.map(({ dir, tag }) => `${dir} ${tag}`)).toEqual([
      'gpu_1 get_time',
      'gpu_1 Loss/train',
      'gpu_1 Loss/valid',
    ]);
  });

  it.concurrent.each([
    [['inspect', 'no/such/folder'], /no\/such\/folder/],
    [['inspect', import.meta.dirname], /holds no event files.*tfevents/],
    [['inspect', fixture('ranks/nan'), '--tags', 'a(b'], /not valid.*character 2/],
    [['inspect', fixture('ranks/nan'), '--runs', 'nothing'], /filter leaves out every file/],
    [['inspect', fixture('ranks/nan'), '--max-memory', '100kB'], /limit of 100 kB of data in memory.*--max-memory/],
    [['inspect', fixture('ranks/nan'), '--max-memory', 'lots'], /such as 500MB/],
    [['inspect'], /missing required argument/],
  ])('refuses %j with status 2 and no stack', async (args, words) => {
    const { status, stdout, stderr } = await rankboard(args);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(words);
    expect(stderr).not.toMatch(/\n\s+at /);
  });
});

it('advises more memory only where memory ran out', async () => {
  const { stderr } = await rankboard(['inspect', 'runs in memory']);
  expect(stderr).toMatch(/does not exist\. Check the path\.\n$/);
});
