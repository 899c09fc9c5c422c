import { RecordScanner } from '../src/format/records/records';
import { openBlob } from '../src/sources/local/blob-bytes';

const READS_IN_FLIGHT = 4;

// Reads files and verifies their checksums, and nothing else.
onmessage = async ({ data: files }) => {
  let records = 0;
  const sink = { record: () => ++records > 0, problem: () => {} };
  const readSome = async () => {
    for (let file; (file = files.pop());) {
      const scanner = new RecordScanner(sink);
      for await (const chunk of openBlob(file, { start: 0 }, new AbortController().signal).chunks) scanner.push(chunk);
    }
  };
  await Promise.all(Array.from({ length: READS_IN_FLIGHT }, readSome));
  postMessage(records);
};
