import { expect, it } from 'vitest';
import { proxyFor } from './proxy';

const proxyOf = (url: string, environment: object) => proxyFor(new URL(url), { ...environment })?.host;

it("takes the variable of the URL's scheme, in either case, with or without a scheme of its own", () => {
  const environment = { HTTPS_PROXY: 'upper:1', https_proxy: 'http://ann:pw@lower:2', HTTP_PROXY: 'plain:3' };
  expect(['https://a.test', 'http://a.test'].map((url) => proxyOf(url, environment))).toEqual(['lower:2', 'plain:3']);
  expect(proxyOf('http://a.test', { HTTPS_PROXY: 'upper:1' })).toBeUndefined();
  expect(proxyOf('http://localhost:9000', environment)).toBeUndefined();
});

it.each([
  ['*', 'https://a.test', true],
  ['b.test, A.test', 'https://a.test', true],
  ['a.test', 'https://s3.a.test', true],
  ['.a.test', 'https://a.test', true],
  ['*.a.test', 'https://s3.a.test', true],
  ['a.test', 'https://data.test', false],
  ['a.test:443', 'https://a.test', true],
  ['a.test:9000', 'https://a.test', false],
  ['192.0.2.0/24', 'https://192.0.2.7:9000', true],
  ['192.0.2.0/30,192.0.2.0/99,x/8', 'https://192.0.2.7', false],
  ['2001:db8::/32', 'https://[2001:db8::1]', true],
  ['2001:db8::1', 'https://[2001:db8::1]', true],
  [',', 'https://a.test', false],
])('NO_PROXY=%s for %s is direct: %s', (NO_PROXY, url, isDirect) => {
  expect(proxyOf(url, { HTTPS_PROXY: 'proxy:1', NO_PROXY })).toBe(isDirect ? undefined : 'proxy:1');
});

it('names a proxy that it cannot use, and not its password', () => {
  expect(() => proxyOf('https://a.test', { HTTPS_PROXY: 'socks5://ann:pw@proxy' })).toThrow(
    /^HTTPS_PROXY is not an http or https URL\.[^@]*$/,
  );
});
