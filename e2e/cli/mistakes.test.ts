import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { scalarLog } from '../../src/format/testing/write-log';
import { capped } from '../limits/capped';
import { scratchFolders } from '../support/scratch';

const cwd = scratchFolders()();
for (const dir of ['logs', 'empty']) mkdirSync(path.join(cwd, dir));
writeFileSync(path.join(cwd, 'logs/events.out.tfevents.1'), scalarLog([0, 1]));
writeFileSync(path.join(cwd, 'notes.txt'), 'not a log');
writeFileSync(path.join(cwd, 'broken.zip'), 'PK\x03\x04 and nothing more');
symlinkSync('loop', path.join(cwd, 'loop'));

describe.concurrent('a mistake gets a message, status 2 and no stack trace', () => {
  it.each([
    ['check missing', /missing does not exist/],
    ['check empty', /holds no event files/],
    ['check notes.txt', /holds no event files/],
    ['check broken.zip', /broken\.zip/],
    ['check loop', /loop could not be read/],
    ['check logs logs', /too many arguments/],
    ['check file:///%zz', /not a valid file URL/],
    ['serve file:///a%2Fb', /not a valid file URL/],
    ['check http://', /address/],
    ['check ftp://127.0.0.1/logs', /ftp/],
    ['check logs --max-memory 0GB', /such as 500MB/],
    [`check logs --runs ${'a'.repeat(1001)}`, /at most 1,000 characters/],
    ['check logs --tags .{999}.{999}.{999}.{999}', /repeats too much/],
    ['export logs --format xls', /xls/],
    ['export logs --rank one', /such as/],
    ['export logs --out notes.txt', /--force/],
    ['export logs --out notes.txt/a.csv', /notes\.txt/],
    ['export logs --images --out empty', /no images/],
    ['publish logs', /--out/],
    ['publish logs --out notes.txt', /notes\.txt is a file/],
    ['publish logs --out notes.txt/site', /notes\.txt/],
    ['manifest missing', /missing does not exist/],
    ['manifest logs --out missing/rankboard.json', /missing/],
    ['serve logs --port 70000', /port/],
    ['serve logs --runs (', /not valid/],
  ])('mistake %#', async (command, words) => {
    const { status, stdout, stderr } = await capped(100, command.split(' '), { cwd });
    expect([status, stdout, stderr], command).toEqual([2, '', expect.stringMatching(words)]);
  });
});
