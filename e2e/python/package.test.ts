// The Python tests are in python/tests. They run here against the wheel, as pip installs it.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';
import { ROOT } from '../../scripts/wheel/package-files';
import { realLogs } from '../support/corpus';
import { lacksPython, PYTHON } from '../support/python';
import { scratchFolders } from '../support/scratch';

const newFolder = scratchFolders();

async function run(program, args, env = process.env) {
  const {
    code = 0,
    stdout,
    stderr,
  } = await promisify(execFile)(program, args, { cwd: ROOT, env }).catch((error) => error);
  expect(code, stdout + stderr).toBe(0);
  return stdout.trim();
}

describe.skipIf(lacksPython())('the Python code', () => {
  it.each(['ruff check', 'ruff format --diff', 'mypy --config-file python/mypy.ini python/rankboard'])(
    'passes %s',
    (line) => run(PYTHON, ['-m', ...line.split(' ')]),
  );
});

describe.skipIf(lacksPython())('the wheel', () => {
  let bin, packages, wheel;

  beforeAll(async () => {
    const folder = newFolder();
    bin = path.join(folder, 'a new environment/bin');
    wheel = await run(process.execPath, ['--import', 'tsx', 'scripts/wheel/main.ts', folder]);
    await run(PYTHON, ['-m', 'venv', '--without-pip', path.dirname(bin)]);
    await run(PYTHON, ['-m', 'pip', '--python', path.join(bin, 'python'), 'install', '--no-index', wheel]);
    packages = await run(path.join(bin, 'python'), ['-c', 'import site; print(site.getsitepackages()[0])']);
  });

  it('is for one platform, has a true record of its files, and carries Node’s licence', async () => {
    expect(path.basename(wheel)).toMatch(/^rankboard-[\d.]+-py3-none-(manylinux|macosx)_\d+_\d+_\w+\.whl$/);
    await run(PYTHON, ['-m', 'wheel', 'unpack', '--dest', newFolder(), wheel]);
    const info = readdirSync(packages).find((name) => name.endsWith('.dist-info'));
    expect(readFileSync(path.join(packages, info, 'licenses/LICENSE.node'), 'utf8')).toContain('Node.js is licensed');
  });

  it('serves, reads and checks real logs with no Node on the PATH, and no other package', async () => {
    expect(existsSync(path.join(bin, 'node'))).toBe(false);
    const logs = realLogs('public/lightning-lstm', 'written/melissa-tf');
    const expected = JSON.parse(readFileSync(`${logs}.expected.json`, 'utf8'));
    const points = expected.series.reduce((sum, { kind, points }) => sum + (kind === 'scalar' ? points : 0), 0);
    const env = { PATH: bin, RANKBOARD_CACHE: newFolder() };
    const printed = await run(path.join(bin, 'python'), ['python/tests/try_installed.py', logs], env);
    expect(printed).toBe(`Served, read and checked ${points} points.`);
  });

  it('passes pytest', async () => {
    const env = { ...process.env, PYTHONPATH: packages, PATH: bin };
    expect(await run(PYTHON, ['-P', '-m', 'pytest', '-q', 'python/tests'], env)).toMatch(/\d+ passed in/);
  }, 300_000);
});
