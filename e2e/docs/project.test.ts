import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { findProgram, lacks } from '../support/tools';

const ROOT = path.resolve(import.meta.dirname, '../..');
const TOPICS = readdirSync(path.join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
const PAGES = ['README.md', 'CONTRIBUTING.md', ...TOPICS.map((name) => `docs/${name}`)];
const ACTIONLINT = findProgram('actionlint');

const read = (file) => readFileSync(path.resolve(ROOT, file), 'utf8');
const anchorsOf = (file) =>
  [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it.skipIf(lacks('actionlint', ACTIONLINT, 'Run .ci/run, which installs it.'))('the workflows pass actionlint', () => {
  const { status, stdout } = spawnSync(
    ACTIONLINT,
    ['ci', 'wheels'].map((name) => `.github/workflows/${name}.yml`),
    { cwd: ROOT, encoding: 'utf8' },
  );
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

it.each(PAGES)('every link of %s leads somewhere', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const target = file ? path.resolve(ROOT, path.dirname(page), file) : page;
    return !existsSync(path.resolve(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

it('every source path that the guide for contributors names exists', () => {
  const named = [...read('CONTRIBUTING.md').matchAll(/`((?:src|e2e)\/[^`]*)`/g)].map(([, name]) => name);
  expect(named).toContain('src/protocol/requests.ts');
  expect(named.filter((name) => !existsSync(path.join(ROOT, name)))).toEqual([]);
});

it('the README lists every page of the manual', () => {
  expect(TOPICS.filter((name) => !read('README.md').includes(`(docs/${name})`))).toEqual([]);
});

it('no source file imports itself through others, even for a type', () => {
  const files = readdirSync(path.join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((name) => /(?<!\.test)\.tsx?$/.test(name))
    .map((name) => path.join('src', name));
  const byStem = new Map(files.map((file) => [file.replace(/\.tsx?$/, ''), file]));
  const importsOf = (file: string) =>
    [...read(file).matchAll(/ from '(\.[^']*)';$/gm)].flatMap(([, to]) => byStem.get(path.join(file, '..', to)) ?? []);
  const [seen, cycles] = [new Set<string>(), []];
  function walk(file: string, trail: string[]): void {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    if (seen.has(file)) return;
    seen.add(file);
    for (const next of importsOf(file)) walk(next, [...trail, file]);
  }
  for (const file of files) walk(file, []);
  expect(importsOf('src/ui/main.tsx')).not.toEqual([]);
  expect(cycles).toEqual([]);
});
