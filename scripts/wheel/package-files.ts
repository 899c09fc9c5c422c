import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const NODE = realpathSync(process.execPath);

const BUNDLE = 'rankboard/_bundle';

/** What the Python package is made of: each file's place in the wheel, and where it is now. */
export function packageFiles(): [name: string, file: string][] {
  const filesIn = (folder: string, to: string, unwanted: RegExp): [string, string][] =>
    readdirSync(path.join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .map((name) => name.replaceAll(path.sep, '/'))
      .filter((name) => !unwanted.test(name) && statSync(path.join(ROOT, folder, name)).isFile())
      .sort()
      .map((name) => [`${to}/${name}`, path.join(ROOT, folder, name)]);
  return [
    ...filesIn('python/rankboard', 'rankboard', /^(__pycache__|\.)/),
    ...filesIn('lib', `${BUNDLE}/lib`, /^(browser|types)\//),
    ...filesIn('dist', `${BUNDLE}/dist`, /^\./),
    // It tells Node that the command is a module.
    [`${BUNDLE}/package.json`, path.join(ROOT, 'package.json')],
    [`${BUNDLE}/node${process.platform === 'win32' ? '.exe' : ''}`, NODE],
  ];
}

/** The licences of all that is inside, by their names in the wheel. */
export function licenceFiles(): [name: string, file: string][] {
  // As in Node's archives for Windows, in those for other systems, and in NodeSource's packages.
  const ofNode = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE']
    .map((relative) => path.resolve(path.dirname(NODE), relative))
    .find((file) => existsSync(file) && readFileSync(file, 'utf8').startsWith('Node.js is licensed'));
  if (!ofNode) throw new Error(`Node's LICENSE is not beside ${NODE}. Use Node from an archive of nodejs.org.`);
  return [
    ['LICENSE', path.join(ROOT, 'LICENSE')],
    ['LICENSE.node', ofNode],
    ['LICENSE.command.md', path.join(ROOT, 'lib/licenses.md')],
    ['LICENSE.page.md', path.join(ROOT, 'dist/licenses.md')],
  ];
}
