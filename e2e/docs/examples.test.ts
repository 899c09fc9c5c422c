// Runs the examples of each page in order, in a folder of its own where `runs/heat`, `runs/a` and `runs/b` are the demo,
// and `runs/traced` has profiler traces:
// every `js`, `python` and `ipython` block, and every line of an `sh` block that starts with `rankboard`. A server is given a free
// port, fetched from and stopped. A line that names a URL or ends in a comment `# needs ...` is not run, though its
// command and flags must exist.
import { execFile, spawn } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';
import { CLI, rankboard } from '../support/cli';
import { DEMO } from '../support/corpus';
import { noCloudVariables } from '../support/no-cloud';
import { printedUrl } from '../support/printed-url';
import { lacksPython, python } from '../support/python';
import { unpackedPackage } from '../support/python-package';
import { scratchFolders } from '../support/scratch';
import { findProgram } from '../support/tools';
import { writeTraces } from '../support/traces';

const ROOT = path.resolve(import.meta.dirname, '../..');
const PAGES = ['README.md', ...readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)];
const ENDING_COMMANDS =
  /^rankboard (check|compare|profile|inspect|export|publish|manifest|index|cache|help|--help|--version)\b/;
/** All that an example may call besides `rankboard`, so that none can cancel a job or reach another machine. */
const FILTERS = ['cat', 'grep', 'head', 'sort', 'tail', 'wc'];
const newFolder = scratchFolders();

function examplesOf(page) {
  const text =
    page.endsWith('.md') && existsSync(path.join(ROOT, page)) ? readFileSync(path.join(ROOT, page), 'utf8') : '';
  return [...text.matchAll(/^ *```(\w*)\n(.*?)^ *```$/gms)].flatMap(([, language, code]) => {
    if (/^(m?js|javascript)$/.test(language)) return [{ kind: 'js', code }];
    if (/^i?python$/.test(language)) return [{ kind: language, code }];
    if (!/^(sh|bash|shell|console)$/.test(language)) return [];
    const lines = code.replaceAll('\\\n', ' ').split('\n');
    return lines
      .map((line) => line.trim().replace(/^(\$ )?(npx )?/, ''))
      .filter((line) => /^rankboard( |$)/.test(line))
      .map((line) => {
        const kind = /:\/\/|# needs /.test(line) ? 'flags' : ENDING_COMMANDS.test(line) ? 'command' : 'server';
        return { kind, code: line.replace(/\s+# .*/, '') };
      });
  });
}

function prepareFolder() {
  const cwd = newFolder();
  for (const name of ['heat', 'a', 'b']) cpSync(DEMO, path.join(cwd, 'runs', name), { recursive: true });
  writeTraces(path.join(cwd, 'runs/traced'), { slow: { rank: 2, dataUs: 160_000 } });
  const bin = path.join(cwd, 'node_modules/.bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(ROOT, path.join(cwd, 'node_modules/rankboard'));
  writeFileSync(path.join(bin, 'rankboard'), `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, { mode: 0o755 });
  for (const name of FILTERS) symlinkSync(findProgram(name), path.join(bin, name));
  return {
    cwd,
    env: { ...noCloudVariables(), PATH: bin, HOME: cwd, RANKBOARD_CACHE: process.env.RANKBOARD_CACHE },
    maxBuffer: 2 ** 30,
  };
}

const run = promisify(execFile);
const shell = (line) => [findProgram('bash'), ['-o', 'pipefail', '-c', line]];

let unpacked;
const pythonPackage = () => (unpacked ??= { ...unpackedPackage(newFolder()), IPYTHONDIR: newFolder() });
const IN_A_KERNEL = 'from ipykernel.inprocess.ipkernel import InProcessKernel; InProcessKernel().shell.run_cell';

const RUNNERS = {
  js: (code, options) => run(process.execPath, ['--input-type=module', '-e', code], options),
  python: (code, options, skip) => (lacksPython() ? skip() : python(['-c', code], options.cwd, pythonPackage())),
  ipython: (code, options, skip) =>
    RUNNERS.python(`${IN_A_KERNEL}(${JSON.stringify(code)}).raise_error()`, options, skip),
  async command(line, options) {
    const { code = 0, stderr } = await run(...shell(line), options).catch((failure) => failure);
    // The demo has a slow rank, which is what `check` reports with status 1.
    expect(line.startsWith('rankboard check') ? [0, 1] : [0], stderr).toContain(code);
  },
  async server(line, options) {
    // Whatever the example says, the test listens on a free port of the loopback address.
    const local = line.replace(/ --(port|host)[ =]\S+| --bind_all/g, '');
    const server = spawn(...shell(`exec ${local} --port 0`), options);
    try {
      const url = await printedUrl(server);
      expect(await (await fetch(url)).text()).toContain('<title>');
      for (const logdir of new URL(url).searchParams.getAll('logdir')) {
        const manifest = await fetch(new URL(`${logdir.replace(/\/$/, '')}/rankboard.json`, url));
        expect(await manifest.text(), 'The example names a logdir that the test does not have').toContain('tfevents');
      }
    } finally {
      server.kill();
    }
  },
  async flags(line) {
    const { stdout } = await rankboard([ENDING_COMMANDS.exec(line)?.[1] ?? 'serve', '--help']);
    const flags = line.split(/ [|&;>]/)[0].match(/(?<= )--[\w-]+/g) ?? [];
    expect(stdout.match(/--[\w-]+/g)).toEqual(expect.arrayContaining(flags));
  },
};

for (const page of PAGES) {
  const examples = examplesOf(page);
  if (examples.length === 0) continue;
  describe(page, () => {
    let options;
    beforeAll(() => void (options = prepareFolder()));
    for (const { kind, code } of examples) {
      it(`${kind}: ${code.split('\n')[0]}`, ({ skip }) => RUNNERS[kind](code, options, skip));
    }
  });
}
