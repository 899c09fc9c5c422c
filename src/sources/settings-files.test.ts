import { expect, it } from 'vitest';
import { zipSync } from 'fflate';
import { bytesOf } from '../format/bytes';
import { scalarLog } from '../format/testing/write-log';
import { droppedSource } from './local/dropped';
import type { Listing } from './source';

async function settingsIn(files: Record<string, string | Uint8Array>): Promise<Listing['settings']> {
  const dropped = Object.entries(files).map(([path, content]) => ({
    path,
    file: new File([content as BlobPart], path),
  }));
  const source = droppedSource({ name: 'logs', areLoose: false, list: async () => dropped });
  return (await source.list(new AbortController().signal)).settings;
}

const LOG = scalarLog([0, 1]);

it('reads what Lightning writes beside a log, without secrets', async () => {
  const yaml =
    'lr: 1.0e-05\nnet: !!python/object:argparse.Namespace\n  sizes: !!python/tuple\n  - 1\n  - 2\nhf_token: abc\nclip: .inf\n';
  expect(await settingsIn({ 'a/tfevents': LOG, 'a/hparams.yaml': yaml, 'elsewhere/hparams.yaml': yaml })).toEqual([
    {
      path: 'a/hparams.yaml',
      values: [
        ['lr', 1e-5],
        ['net/sizes', '[1,2]'],
        ['clip', 'Infinity'],
      ],
    },
  ]);
});

it('follows merge keys, and takes an empty file for no settings', async () => {
  const read = async (yaml: string): Promise<unknown> =>
    (await settingsIn({ tfevents: LOG, 'hparams.yaml': yaml }))?.[0];
  expect(await read('a: &a {lr: 1}\nb: {<<: *a}')).toMatchObject({
    values: [
      ['a/lr', 1],
      ['b/lr', 1],
    ],
  });
  for (const yaml of ['', '{}\n', '---\n', 'null\n...\n'])
    expect(await read(yaml)).toEqual({ path: 'hparams.yaml', values: [] });
});

it('finds them in an archive', async () => {
  const zip = zipSync({ 'a/tfevents': LOG, 'a/hparams.yaml': bytesOf('lr: 1') });
  expect(await settingsIn({ 'old.zip': zip })).toEqual([{ path: 'old/a/hparams.yaml', values: [['lr', 1]] }]);
});

it.each([
  ['a: 1\nb: [', /^Line 2 is not valid YAML/],
  ['a:\n\tb: 1', /^Line 2 .* not tabs/],
  ['lr=0.1\nseed=1', /^It has no lines such as/],
  ['- <<: ', /^It has no lines such as/],
  ['a: &a [*a]', /without end/],
  ['#'.repeat(2 ** 20 + 1), /^It is over/],
])('says what is wrong with a bad one: case %#', async (yaml, problem) => {
  expect((await settingsIn({ tfevents: LOG, 'hparams.yaml': yaml }))?.[0].problem).toMatch(problem);
});
