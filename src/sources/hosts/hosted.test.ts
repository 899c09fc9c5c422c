import { afterEach, expect, it, vi } from 'vitest';
import { isPresigned, withoutSecrets } from '../address';
import { failureFrom, NEVER } from '../testing/logdirs';
import { hostedSource } from './hosted';
import { parseBucketPage } from './s3-listing';

const LISTING = '<ListBucketResult><Contents><Key>a b/x.tfevents</Key></Contents></ListBucketResult>';

afterEach(() => void vi.unstubAllGlobals());

it.each([
  ['s3://logs/a b', 'https://logs.s3.amazonaws.com'],
  ['s3://logs/a b/?region=eu-west-1', 'https://logs.s3.eu-west-1.amazonaws.com'],
  ['s3://my.logs/a b?region=eu-west-1', 'https://s3.eu-west-1.amazonaws.com/my.logs'],
  ['s3://logs/a b?region=auto&endpoint=https://store.test:9000/', 'https://store.test:9000/logs'],
  ['https://logs.s3.eu-west-1.amazonaws.com/a+b', 'https://logs.s3.eu-west-1.amazonaws.com'],
  ['https://logs.s3-us-west-2.amazonaws.com/a%20b/', 'https://logs.s3.us-west-2.amazonaws.com'],
  ['https://logs.s3.amazonaws.com/a%20b', 'https://logs.s3.amazonaws.com'],
  ['https://s3.eu-west-1.amazonaws.com/logs/a%20b', 'https://logs.s3.eu-west-1.amazonaws.com'],
  [
    'https://s3.console.aws.amazon.com/s3/buckets/logs?region=eu-west-1&prefix=a+b/',
    'https://logs.s3.eu-west-1.amazonaws.com',
  ],
])('finds the bucket of %s', async (address, bucketUrl) => {
  const fetch = vi.fn(async () => new Response(LISTING));
  vi.stubGlobal('fetch', fetch);
  const { files } = await hostedSource(address).list(NEVER);
  expect(fetch.mock.calls.map(([url]) => url)).toEqual([`${bucketUrl}/?list-type=2&encoding-type=url&prefix=a%20b%2F`]);
  expect(files).toMatchObject([{ path: 'x.tfevents', location: { url: `${bucketUrl}/a%20b/x.tfevents` } }]);
});

it('moves to the region that AWS names', async () => {
  const moved = { status: 301, headers: { 'x-amz-bucket-region': 'eu-north-1' } };
  vi.stubGlobal('fetch', async (url) => (url.includes('eu-north-1') ? new Response(LISTING) : new Response('', moved)));
  expect((await hostedSource('s3://logs/a b').list(NEVER)).files).toHaveLength(1);
});

it('decodes keys only where the listing says that they are encoded, and refuses a cut listing', () => {
  const page = (extra: string) =>
    `<ListBucketResult><Contents><Key>a+b%2B&amp;&#34;</Key></Contents>${extra}</ListBucketResult>`;
  expect(parseBucketPage(page(''))?.objects[0].key).toBe('a+b%2B&"');
  expect(parseBucketPage(page('<EncodingType>url</EncodingType>'))?.objects[0].key).toBe('a b+&"');
  expect(parseBucketPage(page('').slice(0, -5))).toBeUndefined();
});

it.each([
  '',
  '  ""',
  'ftp://host/x',
  'file:///logs',
  'C:\\logs',
  '\\\\server\\share',
  '~ann/logs',
  's3://',
  'gs:///x',
  'hf://acme',
  'https://github.com/acme',
  'http://',
  'logs',
])('refuses the address %j', async (address) =>
  expect(await failureFrom(() => hostedSource(address))).toMatchObject({ kind: 'bad-address' }),
);

it.each([
  ['https://b.test/x?X-Amz-Credential=me&X-Amz-Signature=abc', 'https://b.test/x'],
  ['https://b.test/x?sv=1&sig=abc', 'https://b.test/x'],
  ['https://ann:p@ss@b.test/x', 'https://b.test/x'],
  ['s3://b/x?region=eu-west-1', 's3://b/x?region=eu-west-1'],
  ['hf://acme/tiny@main', 'hf://acme/tiny@main'],
])('shows %s without its secrets', (address, shown) => {
  expect(withoutSecrets(address)).toBe(shown);
  expect(isPresigned(address)).toBe(address !== shown);
});
