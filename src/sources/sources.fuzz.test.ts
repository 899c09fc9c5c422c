import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { expect, it } from 'vitest';
import { madeOf } from '../format/testing/made-of';
import { decodePath, encodePath, isInside, withoutSecrets } from './address';
import { hostedSource } from './hosts/hosted';
import { parseIndexPage } from './hosts/index-page';
import { foundInManifest, parseManifest } from './hosts/manifest';
import { parseBucketPage } from './hosts/s3-listing';
import { droppedSource } from './local/dropped';
import { SourceError } from './source';
import { eventBytes, EVENTS, readSource } from './testing/logdirs';

const FOLDER = 'http://logs.test/a%20b/';
const anyText = fc.string({ unit: 'binary' });
const anyPath = madeOf(
  '/',
  '..',
  '.',
  '%2e',
  '%2F',
  '%',
  '\\',
  '?',
  '#',
  'a b',
  '//other.test',
  'http:',
  '\ud800',
  EVENTS,
);

async function unlessRefused<T>(work: () => T): Promise<Awaited<T> | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
  }
}

const MEMBERS = { [`a/${EVENTS}`]: eventBytes(20), [`b/${'long'.repeat(40)}/${EVENTS}`]: eventBytes(30) };
const tar = await packTar(
  Object.entries(MEMBERS).map(([name, body]) => ({ header: { name, size: body.length, mtime: new Date(0) }, body })),
);
const ARCHIVES: [string, Uint8Array][] = [
  ['a.zip', zipSync(MEMBERS, { mtime: '2026-01-02' })],
  ['stored.zip', zipSync(MEMBERS, { level: 0, mtime: '2026-01-02' })],
  ['a.tar', tar],
  ['a.tgz', gzipSync(tar)],
  [`${EVENTS}.gz`, gzipSync(eventBytes(50))],
];

it('lists or refuses any damaged archive', () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...ARCHIVES),
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 6 }),
      fc.option(fc.nat(), { freq: 2 }),
      async ([path, sound], writes, cut) => {
        const bytes = new Uint8Array(sound);
        for (const [at, byte] of writes) bytes[at % bytes.length] = byte;
        const file = new File([bytes.subarray(0, cut === null ? undefined : cut % bytes.length)], path);
        const source = droppedSource({ name: path, areLoose: true, list: async () => [{ path, file }] });
        const files = await unlessRefused(() => readSource(source, { allowFailures: true }));
        expect(Object.keys(files ?? {}).every(isInside)).toBe(true);
      },
    ),
  ));

it('takes from an index only what lies one step below its folder', () => {
  const html = fc.array(fc.tuple(anyPath, madeOf('<td>', '02-Jan-2026 03:04', ' 880', '1.0K', '<a', '<title>', '&#')));
  const rows = fc.array(
    fc.record({ name: anyPath, size: fc.jsonValue(), is_dir: fc.boolean() }, { requiredKeys: ['name'] }),
  );
  const pages = fc.oneof(
    html.map((links) => links.map(([href, after]) => `<a href="${href}">x</a>${after}`).join('')),
    rows.map((value) => JSON.stringify(value)),
  );
  fc.assert(
    fc.property(pages, (page) => {
      for (const { url } of parseIndexPage(page, FOLDER).children) {
        expect(decodePath(new URL(url).href)).toMatch(/^http:\/\/logs\.test\/a b\/[^/]+\/?$/);
      }
    }),
  );
});

it('reads back any key of a bucket, and survives any XML', () => {
  const noise = madeOf(
    '<Contents>',
    '</Contents>',
    '<Key>',
    '</Key>',
    '<Size>',
    '&#',
    '<![CDATA[',
    '<IsTruncated>true',
  );
  fc.assert(
    fc.property(anyText, noise, (key, xml) => {
      const listing = `<EncodingType>url</EncodingType><Contents><Key>${encodePath(key).replaceAll('%20', '+')}</Key></Contents>`;
      expect(parseBucketPage(`<ListBucketResult>${listing}</ListBucketResult>`)?.objects[0].key).toBe(key);
      parseBucketPage(`<ListBucketResult>${xml}</ListBucketResult>`);
    }),
  );
});

it('lets no manifest name a file outside its folder', () => {
  const files = fc.array(fc.record({ path: anyPath, size: fc.jsonValue() }));
  const texts = fc.oneof(
    fc.json(),
    anyText,
    fc.record({ version: fc.constant(1), files, live: fc.jsonValue() }).map((value) => JSON.stringify(value)),
  );
  return fc.assert(
    fc.asyncProperty(texts, async (text) => {
      const manifest = await unlessRefused(() => parseManifest(text));
      const found = manifest && foundInManifest(manifest, (path) => ({ kind: 'url', url: FOLDER + encodePath(path) }));
      for (const { location } of found?.files ?? []) expect(new URL(location.url).href.startsWith(FOLDER)).toBe(true);
    }),
  );
});

it('understands or refuses any address, and never shows a signature', () => {
  const starts = fc.constantFrom(
    '',
    's3://',
    's3://b/',
    'gs://',
    'hf://',
    'hf://a/b',
    'https://',
    'https://github.com/',
    'https://hf.co/',
    'https://s3.amazonaws.com/',
    'https://storage.googleapis.com/',
  );
  const rest = madeOf(
    '/',
    '@',
    ':',
    '%',
    '?endpoint=',
    '?region=',
    'tree',
    'refs',
    'a',
    'rankboard.json',
    '"',
    '\ud800',
  );
  return fc.assert(
    fc.asyncProperty(starts, rest, async (start, text) => {
      const source = await unlessRefused(() => hostedSource(start + text, { baseUrl: FOLDER }));
      expect(source?.name).not.toBe('');
      expect(withoutSecrets(`${start}${text}?X-Amz-Signature=s3cr3t`)).not.toContain('s3cr3t');
    }),
  );
});
