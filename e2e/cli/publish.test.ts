import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { zipSync } from 'fflate';
import { afterAll, afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { hostedSource } from '../../src/sources/hosts/hosted';
import { droppedSource } from '../../src/sources/local/dropped';
import { readSnapshot } from '../../src/sources/local/snapshot';
import {
  awkwardLogdir,
  below,
  eventBytes,
  EVENTS,
  type Files,
  NEVER,
  readFolder,
  readSource,
  removeTempFolders,
  snapshotBlocks,
  tempFolder,
} from '../../src/sources/testing/logdirs';
import { PAGE_FILES, runCommand } from '../hosts/commands';
import { keepToLoopback } from '../hosts/loopback-only';
import { ranged, startStandIn } from '../hosts/stand-in';

vi.mock('../../src/cli/page-files', () => ({ pageDirectory: () => PAGE }));

const PAGE = tempFolder(PAGE_FILES);
const LOGDIR = awkwardLogdir();
const newJob = (more: Files = {}) =>
  path.join(tempFolder(below('job', { ...LOGDIR, 'notes.txt': Buffer.from('x'), ...more })), 'job');

beforeEach(() => {
  vi.spyOn(console, 'log').mockImplementation(() => {});
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  return keepToLoopback();
});
afterEach(() => void vi.restoreAllMocks());
afterAll(removeTempFolders);

/** A host that lists nothing, as GitHub Pages does. */
async function hostStatically(root: string) {
  const files = readFolder(root);
  const host = await startStandIn((asked) =>
    ranged(asked, files[asked.path.slice(1).replace(/(^|\/)$/, '$1index.html')]),
  );
  onTestFinished(host.stop);
  return host;
}

it('publishes a folder whose page opens the logdir', async () => {
  const out = tempFolder();
  await runCommand('publish', newJob(), '--out', out);
  const site = readFolder(out);
  const expected = [
    '.nojekyll',
    'index.html',
    'snapshot.html',
    'assets/page.js',
    'logs/rankboard.json',
    'logs/rankboard-index/summaries',
    ...Object.keys(below('logs', LOGDIR)),
  ];
  const isSegment = (name: string) => name.endsWith('.segment');
  expect(Object.keys(site).filter(isSegment)).toHaveLength(1);
  expect(
    Object.keys(site)
      .filter((name) => !isSegment(name))
      .sort(),
  ).toEqual(expected.sort());
  expect(`${site['index.html']}`).toMatch(/<meta name="rankboard-logdir" content="logs\/rankboard.json">\s*<\/head>/);
  const { url } = await hostStatically(out);
  for (const address of ['logs/rankboard.json', 'logs', './']) {
    const source = hostedSource(address, { baseUrl: url });
    expect(await readSource(source)).toEqual(LOGDIR);
    expect(source.name).toBe('job');
  }
});

it('writes over a folder only with --force, and then removes only its own stale runs', async () => {
  const job = newJob({ 'site/CNAME': Buffer.from('mine') });
  const out = path.join(job, 'site');
  await expect(runCommand('publish', job, '--out', out)).rejects.toThrow('--force');
  await runCommand('publish', job, '--out', out, '--force');
  await runCommand('publish', job, '--out', out, '--force', '--runs', '^lr=');
  const logs = readFolder(path.join(out, 'logs'));
  expect(Object.keys(logs).sort()).toEqual([
    `lr=0.1,bs 32/${EVENTS}`,
    expect.stringMatching(/segment$/),
    'rankboard-index/summaries',
    'rankboard.json',
  ]);
  expect(`${logs['rankboard-index/summaries']}`.match(/"path":/g)).toHaveLength(1);
  expect(existsSync(path.join(out, 'CNAME'))).toBe(true);
});

it('never writes over the logdir itself', async () => {
  const root = tempFolder(below('logs', LOGDIR));
  await expect(runCommand('publish', path.join(root, 'logs'), '--out', root, '--force')).rejects.toThrow(
    'another --out',
  );
  expect(readFolder(root)).toEqual(below('logs', LOGDIR));
});

it('never replaces or removes a log through a link in the folder', async () => {
  const [job, site] = [newJob(), tempFolder({})];
  const run = 'lr=0.1,bs 32';
  const inodeOfLog = () => statSync(path.join(job, run, EVENTS)).ino;
  const before = inodeOfLog();
  mkdirSync(path.join(site, 'logs'));
  symlinkSync(path.join(job, run), path.join(site, 'logs', run));
  await expect(runCommand('publish', job, '--out', site, '--force')).rejects.toThrow('another --out');

  unlinkSync(path.join(site, 'logs', run));
  mkdirSync(path.join(site, 'logs', run));
  symlinkSync(path.join(job, run, EVENTS), path.join(site, 'logs', run, EVENTS));
  await runCommand('publish', job, '--out', site, '--force');
  expect(lstatSync(path.join(site, 'logs', run, EVENTS)).isFile()).toBe(true);
  expect(inodeOfLog()).toBe(before);

  rmSync(path.join(site, 'logs', run), { recursive: true });
  symlinkSync(path.join(job, run), path.join(site, 'logs', run));
  await expect(runCommand('publish', job, '--out', site, '--force', '--exclude-runs', '^lr=')).rejects.toThrow(
    'a link',
  );
  expect(inodeOfLog()).toBe(before);
});

it('writes nothing where there is nothing to publish', async () => {
  const out = tempFolder();
  await expect(runCommand('publish', tempFolder(), '--out', out)).rejects.toThrow('no event files');
  await expect(runCommand('publish', newJob(), '--out', out, '--runs', 'nothing')).rejects.toThrow('No run is left');
  expect(readdirSync(out)).toEqual([]);
});

it('publishes one HTML file with the view of a link', async () => {
  const out = path.join(tempFolder(), 'new', 'report.html');
  await runCommand('publish', newJob(), '--out', out, '--view', 'http://a.test/?logdir=x&token=secret#v=1');
  const { logdirs, view } = (await readSnapshot(snapshotBlocks(readFileSync(out, 'utf8'))))!;
  expect([view, logdirs[0].name]).toEqual(['#v=1', 'job']);
  expect(await readSource(droppedSource({ name: '', areLoose: false, list: async () => logdirs[0].files }))).toEqual(
    LOGDIR,
  );
  await expect(runCommand('publish', newJob(), '--out', out)).rejects.toThrow('--force');
});

it('writes a manifest that opens the logdir on such a host, archives included', async () => {
  const job = newJob({ 'old.zip': Buffer.from(zipSync(LOGDIR)) });
  await runCommand('manifest', job);
  const { files } = JSON.parse(readFileSync(path.join(job, 'rankboard.json'), 'utf8'));
  expect(files).toContainEqual({ path: EVENTS, size: LOGDIR[EVENTS].length });
  expect(await readSource(hostedSource((await hostStatically(job)).url))).toEqual({
    ...LOGDIR,
    ...below('old', LOGDIR),
  });
});

it('publishes the rest of a hosted logdir when one file fails, and says so', async () => {
  const job = newJob();
  await runCommand('manifest', job);
  const host = await hostStatically(job);
  host.interfere = ({ path }) => (path === `/${EVENTS}` ? { status: 404 } : undefined);
  const out = tempFolder();
  await expect(runCommand('publish', host.url, '--out', out)).rejects.toThrow('1 file could not be read');
  const { [EVENTS]: lost, ...rest } = LOGDIR;
  const published = hostedSource((await hostStatically(out)).url);
  expect(await readSource(published, { allowFailures: true })).toEqual(rest);
  expect((await published.list(NEVER)).failures).toMatchObject([{ path: EVENTS }]);
});

it('passes on only event logs, the damaged and the empty too, and names a log that is something else', async () => {
  const secret = path.join(tempFolder({ secret: Buffer.from('password = hunter2') }), 'secret');
  const damaged = { [`damaged/${EVENTS}`]: Buffer.concat([Buffer.from('a stray line\n'), eventBytes(3)]) };
  const job = newJob({ ...damaged, 'read_tfevents.py': Buffer.from('print("hunter2")') });
  symlinkSync(secret, path.join(job, 'events.out.tfevents.1.link'));
  const out = tempFolder();
  await runCommand('publish', job, '--out', out);
  expect(Object.values(readFolder(out)).filter((bytes) => bytes.includes('hunter2'))).toEqual([]);
  const source = hostedSource((await hostStatically(out)).url);
  expect(await readSource(source, { allowFailures: true })).toEqual({ ...LOGDIR, ...damaged });
  expect(JSON.parse(readFileSync(path.join(out, 'logs/rankboard.json'), 'utf8')).failures).toMatchObject([
    { path: 'events.out.tfevents.1.link', cause: expect.stringContaining('not that of an event log') },
  ]);

  const file = path.join(tempFolder(), 'report.html');
  await runCommand('publish', job, '--out', file);
  const { logdirs, leftOut } = (await readSnapshot(snapshotBlocks(readFileSync(file, 'utf8'))))!;
  expect(logdirs[0].files.map((each) => each.path).sort()).toEqual(Object.keys({ ...LOGDIR, ...damaged }).sort());
  expect(leftOut?.files).toEqual([{ path: 'events.out.tfevents.1.link', reason: 'not-a-log' }]);
  await expect(runCommand('publish', job, '--out', file)).rejects.toThrow('--force');
});

it.each(['new/site', 'new/report.html'])('may simply be run again after it failed to write %s', async (name) => {
  const job = newJob();
  await runCommand('manifest', job);
  const [host, root] = [await hostStatically(job), tempFolder()];
  const publish = () => runCommand('publish', host.url, '--out', path.join(root, name));
  host.interfere = ({ path, headers }) =>
    path.includes('tfevents') && headers.range === 'bytes=0-' ? { status: 404 } : undefined;
  await expect(publish()).rejects.toThrow(/no event file/i);
  expect(readdirSync(root)).toEqual([]);

  host.interfere = ({ path }) => (path === `/${EVENTS}` ? { status: 404 } : undefined);
  await expect(publish()).rejects.toThrow('1 file could not be read');
  host.interfere = undefined;
  await publish();
  await expect(publish()).rejects.toThrow('--force');
});

it('takes over the folder of a publish that was killed, and clears what that left', async () => {
  const out = tempFolder({
    [`logs/old/${EVENTS}`]: eventBytes(1),
    'logs/old/.rankboard-0123456789ab.partial': eventBytes(1),
  });
  writeFileSync(path.join(out, '.rankboard-unfinished'), JSON.stringify([`old/${EVENTS}`]));
  await runCommand('publish', newJob(), '--out', out);
  expect(Object.keys(readFolder(out)).filter((name) => /old\/|\.rankboard-/.test(name))).toEqual([]);
});
