// Packs the build and the Node that runs this as a wheel, in python/dist or the folder given. It needs no Python.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import { description, version } from '../../package.json';
import { licenceFiles, NODE, packageFiles, ROOT } from './package-files';
import { platformTagOf } from './platform-tag';

const INFO = `rankboard-${version}.dist-info`;
/** One date for every file, so that the same build gives the same wheel. */
const DATE = new Date(2020, 0, 1);

const sharedLibraries = Object.entries(process.config.variables).filter(
  ([name, value]) => name.startsWith('node_shared') && String(value) === 'true',
);
if (sharedLibraries.length > 0)
  throw new Error(`${NODE} needs libraries of this machine, so a copy would not run. Use Node from nodejs.org.`);

const tag = `py3-none-${platformTagOf(readFileSync(NODE), process.platform, process.arch)}`;
const licences = licenceFiles();
const lines = (...texts: string[]): Buffer => Buffer.from(`${texts.join('\n')}\n`);
const contents = new Map<string, Buffer>([
  ...packageFiles().map(([name, file]) => [name, readFileSync(file)] as const),
  ...licences.map(([name, file]) => [`${INFO}/licenses/${name}`, readFileSync(file)] as const),
  [`${INFO}/WHEEL`, lines('Wheel-Version: 1.0', 'Generator: rankboard', 'Root-Is-Purelib: false', `Tag: ${tag}`)],
  [`${INFO}/entry_points.txt`, lines('[console_scripts]', 'rankboard = rankboard.__main__:main')],
  [
    `${INFO}/METADATA`,
    lines(
      'Metadata-Version: 2.4',
      'Name: rankboard',
      `Version: ${version}`,
      `Summary: ${description}`,
      'License: MIT',
      ...licences.map(([name]) => `License-File: ${name}`),
      'Classifier: Typing :: Typed',
      'Requires-Python: >=3.9',
      'Provides-Extra: pandas',
      'Requires-Dist: pandas>=1.3; extra == "pandas"',
      'Description-Content-Type: text/markdown',
      '',
      readFileSync(path.join(ROOT, 'docs/python.md'), 'utf8'),
    ),
  ],
]);
const records = [...contents].map(
  ([name, bytes]) => `"${name}",sha256=${createHash('sha256').update(bytes).digest('base64url')},${bytes.length}`,
);
contents.set(`${INFO}/RECORD`, lines(...records, `${INFO}/RECORD,,`));

const zip = new ZipWriter(new Uint8ArrayWriter(), {
  lastModDate: DATE,
  extendedTimestamp: false,
  dataDescriptor: false,
});
for (const [name, bytes] of contents) {
  const unixMode = name.endsWith('/_bundle/node') ? 0o100755 : 0o100644;
  await zip.add(name, new Uint8ArrayReader(new Uint8Array(bytes)), { unixMode });
}

const folder = path.resolve(process.argv[2] ?? path.join(ROOT, 'python/dist'));
mkdirSync(folder, { recursive: true });
// With an older one beside it, `pip install rankboard-*.whl` would be refused.
for (const name of readdirSync(folder)) if (/^rankboard-.*\.whl$/.test(name)) rmSync(path.join(folder, name));
const wheel = path.join(folder, `rankboard-${version}-${tag}.whl`);
writeFileSync(wheel, await zip.close());
console.log(wheel);
