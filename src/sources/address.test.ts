import { expect, it } from 'vitest';
import { identityOf, splitLogin } from './address';

it.each([
  ['https://ann:p%40ss@b.test/x', 'https://b.test/x', 'p@ss'],
  ['https://ann:p@s:s@b.test/x@y', 'https://b.test/x@y', 'p@s:s'],
  ['https://ann:p/s#s?@b.test/x', 'https://b.test/x', 'p/s#s?'],
  ['ann:pass@b.test/x', 'https://b.test/x', 'pass'],
  ['ann:pass@localhost:8000/x', 'http://localhost:8000/x', 'pass'],
  ['s3://b/x?endpoint=https://ann:pass@b.test', 's3://b/x?endpoint=https://b.test', undefined],
])('takes the password out of %s', (given, address, password) => {
  expect(splitLogin(given)).toEqual({ address, login: password && { user: 'ann', password } });
});

it.each(['hf://acme/tiny@main', 'https://b.test:8000/a@b', 'http://[::1]:80/a@b', 'logs/03:04@x', 'C:\\a@b', 'run@2'])(
  'finds no password in %s',
  (address) => expect(splitLogin(address)).toEqual({ address }),
);

it.each([
  ['http://localhost:8000/a b', 'localhost:8000/a%20b/', '../a b/rankboard.json', 'HTTP://LOCALHOST:8000/a b//#x'],
  ['s3://b/x?region=r', 's3://b/x/?region=r'],
  ['gs://b', 'gs://b/'],
])('takes %s and its other spellings for one logdir', (...spellings) => {
  expect(new Set(spellings.map((each) => identityOf(each, 'http://localhost:8000/app/'))).size).toBe(1);
});

it('tells logdirs apart by their case and their query', () => {
  const addresses = ['https://b.test/x', 'https://b.test/X', 's3://b/x?region=a', 's3://b/x?region=b'];
  expect(new Set(addresses.map((each) => identityOf(each))).size).toBe(4);
});
