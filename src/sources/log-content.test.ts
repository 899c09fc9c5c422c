import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { frameRecord } from '../format/records/records';
import { whyNotALog } from './log-content';
import { openBytes } from './open-bytes';
import { eventBytes, NEVER } from './testing/logdirs';

const LOG = eventBytes(300);
const TEXT = Buffer.from('password = hunter2\n'.repeat(500));
const judge = (bytes: Uint8Array) => whyNotALog(openBytes, { kind: 'blob', blob: new Blob([bytes]) }, NEVER);
const flipped = (bytes: Buffer, at: number) => Buffer.from(bytes.map((byte, index) => (index === at ? ~byte : byte)));

it.each(
  Object.entries({
    'a sound log': LOG,
    'an empty file': Buffer.alloc(0),
    'nothing but zeros': Buffer.alloc(10_000),
    'a log whose first length is damaged': flipped(LOG, 0),
    'a lone record whose length is damaged': flipped(eventBytes(0), 5),
    'a log whose first megabytes are lost': Buffer.concat([randomBytes(3e6), LOG.subarray(5000)]),
    'a gzipped log': gzipSync(LOG),
    'a gzipped log that is cut': gzipSync(eventBytes(5000)).subarray(0, 20_000),
    'a gzipped empty file': gzipSync(''),
  }),
)('passes %s', async (_, bytes) => expect(await judge(bytes)).toBeUndefined());

it('passes a log that is cut anywhere in its first record', async () => {
  for (let length = 1; length < 45; length++) expect(await judge(LOG.subarray(0, length))).toBeUndefined();
});

it.each(
  Object.entries({
    text: TEXT,
    'a short text': Buffer.from('hunter2'),
    'text behind zeros': Buffer.concat([Buffer.alloc(10_000), TEXT]),
    'a script about logs': Buffer.from('VERSION = "brain.Event:2"\n'),
    'a key': randomBytes(5000),
    'gzipped text': gzipSync(TEXT),
    'gzipped text that is damaged': flipped(gzipSync(TEXT), 10),
    'records of training data': frameRecord(Buffer.from('\n\x05hello')),
    'an archive with a log in it': zipSync({ log: LOG, notes: TEXT }, { level: 0 }),
  }),
)('holds back %s', async (_, bytes) => expect(await judge(bytes)).toMatchObject({ kind: 'not-a-log' }));

it('says what stands in the place of a log', async () => {
  expect((await judge(Buffer.from('version https://git-lfs.github.com/spec/v1\n')))?.cure).toContain('git lfs pull');
});
