import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { imageValue } from '../format/encode/kinds';
import { valueLog } from '../format/testing/write-log';
import { diskSource } from '../sources/local/disk';
import { openNodeBytes } from '../sources/local/open-node-bytes';
import { EVENTS, NEVER, removeTempFolders, tempFolder } from '../sources/testing/logdirs';
import { inThreadParser, ParserPool } from './ingest/parser-pool';
import { memoryService, TestClient } from './testing/memory-service';

afterAll(removeTempFolders);

it('gives no bytes, as an image or in a snapshot, of a file that has taken the place of a log', async () => {
  const image = Buffer.from('<svg/>');
  const log = Buffer.from(valueLog([imageValue('picture', { width: 1, height: 1 }, image)]));
  const root = tempFolder({ [`a/${EVENTS}`]: log, private: Buffer.from('hunter2 '.repeat(100)) });
  const pool = new ParserPool([inThreadParser(openNodeBytes)]);
  const service = memoryService({ logs: diskSource(root) }, { pool, openBytes: openNodeBytes });
  const client = await new TestClient(service).settle();
  const query = { kind: 'image', tag: 'picture', runs: ['0:a'], frames: [{ step: 0, nth: 0 }] };
  const [[{ files }]] = await client.ask('items', query);
  expect(Buffer.from(await service.media.read(files[0], NEVER))).toEqual(image);

  rmSync(path.join(root, 'a', EVENTS));
  symlinkSync(path.join(root, 'private'), path.join(root, 'a', EVENTS));
  await expect(service.media.read(files[0], NEVER)).rejects.toThrow('no longer an event log');
  const request = { scope: client.scope, args: { runs: ['0:a'], places: [0], view: '' } };
  const snapshot = await service.download('snapshot', request, NEVER);
  await expect(snapshot[Symbol.asyncIterator]().next()).rejects.toThrow('not that of an event log');
});
