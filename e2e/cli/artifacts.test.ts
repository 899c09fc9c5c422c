import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { rankboard } from '../support/cli';
import { scratchFolders } from '../support/scratch';
import { serve } from '../support/serve';

const scratch = scratchFolders();
const PASSED_ON = {
  'run/0/tensors.tsv': '1\t2\n',
  'run/projector_config.pbtxt':
    'embeddings { tensor_name: "x" tensor_path: "0/tensors.tsv" metadata_path: "../../outside.tsv" }',
  'run/w.pt.trace.json': '{"traceEvents": []}',
};
const KEPT_BACK = {
  '../outside.tsv': 'private',
  'run/notes.tsv': 'private',
  'run/plugins/profile/today/host.xplane.pb': 'private',
  'run/profile_settings.json': '{"token": "private"}',
};

function logdirWithoutEvents(): string {
  const logdir = path.join(scratch(), 'logs');
  for (const [name, text] of Object.entries({ ...PASSED_ON, ...KEPT_BACK })) {
    mkdirSync(path.dirname(path.join(logdir, name)), { recursive: true });
    writeFileSync(path.join(logdir, name), text);
  }
  return logdir;
}

it('serve passes on only the files that the panels need', async () => {
  const { url, stop } = await serve(logdirWithoutEvents());
  try {
    const address = new URL(url);
    const get = (name: string): Promise<Response> => fetch(new URL(`logs/logs/${name}${address.search}`, address));
    for (const [name, text] of Object.entries(PASSED_ON)) expect(await (await get(name)).text()).toBe(text);
    for (const name of Object.keys(KEPT_BACK)) expect((await get(name)).status).toBe(404);
  } finally {
    await stop();
  }
});

it('inspect gives the sizes of traces and of profiles that are not drawn', async () => {
  const { stdout } = await rankboard(['inspect', logdirWithoutEvents()]);
  expect(stdout).toMatch(/1 profiler trace, 19 bytes[^]*not drawn: profile \(7 bytes\)/);
});

it('inspect names a projector’s config that cannot be read', async () => {
  const logdir = logdirWithoutEvents();
  writeFileSync(path.join(logdir, 'run/projector_config.pbtxt'), 'embeddings = {}');
  expect((await rankboard(['inspect', logdir])).stdout).toContain('run/projector_config.pbtxt: Line 1 is not valid');
});

it('publish copies only those, and the copy lists the rest with its size', async () => {
  const out = scratch();
  expect(await rankboard(['publish', logdirWithoutEvents(), '--out', out])).toMatchObject({ status: 0 });
  const copied = readdirSync(path.join(out, 'logs/run'), { recursive: true }).map((name) => `run/${name}`);
  expect(copied.filter((name) => name.includes('.')).sort()).toEqual(Object.keys(PASSED_ON));
  expect(JSON.parse(readFileSync(path.join(out, 'logs/rankboard.json'), 'utf8')).artifacts).toContainEqual({
    path: 'run/plugins/profile/today/host.xplane.pb',
    role: 'undrawn',
    size: 7,
  });
});
