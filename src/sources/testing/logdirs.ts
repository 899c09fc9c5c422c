import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { scalarValue, summaryRecord, versionRecord } from '../../format/encode/events';
import { openNodeBytes } from '../local/open-node-bytes';
import { readRange } from '../open-bytes';
import { type Failure, type Source, SourceError } from '../source';

/** Contents by path, with `/` between segments. */
export type Files = Record<string, Buffer>;

export const NEVER = new AbortController().signal;
export const EVENTS = 'events.out.tfevents.1767323045.node0';
const AWKWARD_RUNS = ['lr=0.1,bs 32', '2026-01-02T03:04:05', 'a+b#c%d?é&x', `${'long-name-'.repeat(12)}/eval`];

/** An event file whose `loss` at step i is `first + i`. */
export function eventBytes(steps: number, first = 0): Buffer {
  const records = Array.from({ length: steps }, (_, step) =>
    summaryRecord(1767323045 + step, step, [scalarValue('loss', first + step)]),
  );
  return Buffer.concat([versionRecord(1767323045), ...records]);
}

/** The event files of a logdir whose names trip up careless encoding. One is empty. */
export function awkwardLogdir(): Files {
  const runs = AWKWARD_RUNS.map((run, index) => [`${run}/${EVENTS}`, eventBytes(200 + index, 1000 * index)]);
  return { ...Object.fromEntries(runs), [EVENTS]: eventBytes(50), [`starting/${EVENTS}`]: Buffer.alloc(0) };
}

export function below(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`${folder}/${name}`, bytes]));
}

const made: string[] = [];

/** A new folder that holds `files`. Anyone may read it, as a server's workers must. */
export function tempFolder(files: Files = {}): string {
  const root = mkdtempSync(path.join(tmpdir(), 'rankboard-'));
  made.push(root);
  chmodSync(root, 0o755);
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), bytes);
  }
  return root;
}

export function removeTempFolders(): void {
  for (const root of made.splice(0)) rmSync(root, { recursive: true, force: true });
}

export function readFolder(root: string): Files {
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => statSync(path.join(root, name)).isFile());
  return Object.fromEntries(files.map((name) => [name.replaceAll(path.sep, '/'), readFileSync(path.join(root, name))]));
}

/** Every file of a source. Throws if a part could not be listed, or a size that claims to be exact is not. */
export async function readSource(source: Source, { allowFailures = false } = {}): Promise<Files> {
  const { files, failures } = await source.list(NEVER);
  if (failures.length > 0 && !allowFailures) throw new SourceError(failures[0].failure);
  const contents: Files = {};
  for (const { path: name, location, size } of files) {
    contents[name] = Buffer.from(await readRange(openNodeBytes, location, { start: 0 }, NEVER));
    if (size !== undefined && size !== contents[name].length) throw new Error(`${name} is not of its listed size`);
  }
  return contents;
}

export async function failureFrom(work: () => unknown): Promise<Failure> {
  try {
    await work();
  } catch (error) {
    if (error instanceof SourceError) return error.failure;
    throw error;
  }
  throw new Error('It did not fail');
}

export function snapshotBlocks(html: string): string[] {
  // The page's own code, in its head, has the same words.
  const body = html.slice(html.lastIndexOf('</head>') + 1);
  return [...body.matchAll(/<script type="application\/json" data-rankboard-snapshot>(.*?)<\/script>/gs)].map(
    (match) => match[1],
  );
}
