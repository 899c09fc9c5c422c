import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { hostOptionsFrom } from '../../src/sources/hosts/environment';
import { hostedSource } from '../../src/sources/hosts/hosted';
import {
  awkwardLogdir,
  below,
  eventBytes,
  EVENTS,
  failureFrom,
  NEVER,
  readSource,
} from '../../src/sources/testing/logdirs';
import { keepToLoopback } from './loopback-only';
import { type Service, startGcs, startGitHub, startHuggingFace } from './services';
import { flakiness, json } from './stand-in';

const LOGDIR = awkwardLogdir();
const TOKEN = 'secret-t0ken';
const stored = () => ({
  ...below('my logs', LOGDIR),
  [`my logs 2/${EVENTS}`]: eventBytes(3),
  'README.md': Buffer.from('#'),
});

beforeAll(keepToLoopback);

async function started(starting: Promise<Service>) {
  const service = await starting;
  onTestFinished(service.stop);
  return {
    ...service,
    open: (address: string, tokens = {}) => hostedSource(address, { endpoints: service.endpoints, tokens }),
  };
}

describe.each([
  {
    name: 'Google Cloud Storage',
    start: startGcs,
    root: 'gs://bucket',
    variables: ['STORAGE_EMULATOR_HOST', 'GOOGLE_OAUTH_ACCESS_TOKEN'],
    spellings: [
      'gs://bucket/my logs',
      ' "gs://bucket/my logs/" ',
      'https://storage.googleapis.com/bucket/my%20logs',
      'https://bucket.storage.googleapis.com/my%20logs/',
      'https://storage.cloud.google.com/bucket/my%20logs?authuser=1',
      'https://console.cloud.google.com/storage/browser/bucket/my%20logs;tab=objects?project=p',
    ],
  },
  {
    name: 'Hugging Face',
    start: startHuggingFace,
    root: 'https://huggingface.co/acme/tiny/tensorboard',
    variables: ['HF_ENDPOINT', 'HF_TOKEN'],
    spellings: [
      'hf://acme/tiny/my logs',
      'hf://models/acme/tiny@main/my logs/',
      'hf://datasets/acme/tiny@feature%2Fx/my logs',
      'hf://acme/tiny@refs/pr/3/my logs',
      'hf://buckets/acme/tiny/my logs',
      'https://huggingface.co/acme/tiny/tree/main/my%20logs?x=1#y',
      'https://hf.co/datasets/acme/tiny/tree/refs%2Fpr%2F3/my%20logs',
      'huggingface.co/acme/tiny/tree/refs/pr/3/my logs',
      'https://huggingface.co/buckets/acme/tiny/tree/my%20logs',
    ],
  },
  {
    name: 'GitHub',
    start: startGitHub,
    root: 'https://github.com/acme/tiny.git',
    variables: ['GITHUB_API_URL', 'GITHUB_TOKEN'],
    spellings: [
      'https://github.com/acme/tiny/tree/main/my%20logs',
      'github.com/acme/tiny/tree/exp/warmup/my logs/',
      'https://github.com/acme/tiny/tree/v1/final/my%20logs',
      'https://github.com/acme/tiny/raw/main/my%20logs',
      'https://raw.githubusercontent.com/acme/tiny/refs/heads/main/my%20logs',
    ],
  },
])('$name', ({ start, root, spellings, variables }) => {
  const [address] = spellings;

  it.each(spellings)('gives the same files as the folder at %s', async (spelling) => {
    const source = (await started(start(stored()))).open(spelling);
    expect(await readSource(source)).toEqual(LOGDIR);
    expect(source.name).toBe('my logs');
  });

  it('opens the root, and one file', async () => {
    const { open } = await started(start(stored()));
    expect(Object.keys(await readSource(open(root)))).toHaveLength(Object.keys(LOGDIR).length + 1);
    expect(await readSource(open(`${address}/${EVENTS}`))).toEqual({ [EVENTS]: LOGDIR[EVENTS] });
  });

  it('gets through 429s and broken bodies', async () => {
    const { api, content, open } = await started(start(stored()));
    api.interfere = flakiness();
    content.interfere = flakiness();
    expect(await readSource(open(address))).toEqual(LOGDIR);
  });

  it('shows a change in the next listing', async () => {
    const files = stored();
    const source = (await started(start(files))).open(address);
    const versions = async () =>
      Object.fromEntries((await source.list(NEVER)).files.map((file) => [file.path, file.version]));
    const before = await versions();
    files[`my logs/${EVENTS}`] = eventBytes(60);
    expect(await versions()).toEqual({ ...before, [EVENTS]: expect.not.stringMatching(before[EVENTS]!) });
    expect(await readSource(source)).toEqual({ ...LOGDIR, [EVENTS]: eventBytes(60) });
  });

  it('offers a token for private data, and sends it to its own origin only', async () => {
    const { api, content, open } = await started(start(stored(), { token: TOKEN }));
    expect((await failureFrom(() => readSource(open(address)))).token?.origin).toBe(api.url);
    const refusal = await failureFrom(() => readSource(open(address, { [api.url]: 'wrong-t0ken' })));
    expect(JSON.stringify(refusal)).not.toContain('t0ken');
    expect(await readSource(open(address, { [api.url]: TOKEN }))).toEqual(LOGDIR);
    if (content !== api) expect(content.log.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  it('takes its endpoint and token from the usual variables', async () => {
    const { api } = await started(start(stored(), { token: TOKEN }));
    const options = hostOptionsFrom({ [variables[0]]: `${api.url}/`, [variables[1]]: TOKEN }, address);
    expect(await readSource(hostedSource(address, options))).toEqual(LOGDIR);
  });

  it('says when a rate limit ends', async () => {
    const { api, open } = await started(start(stored()));
    api.interfere = () => ({ status: 429, headers: { ratelimit: '"api";r=0;t=290' } });
    const failure = await failureFrom(() => readSource(open(address)));
    expect(failure).toMatchObject({ kind: 'rate-limited', cause: expect.stringContaining('5 minutes') });
    expect(api.log).toHaveLength(1);
  });

  it.each([503, 500])('asks again after a %i, whatever is said of the quota', async (status) => {
    const { api, open } = await started(start(stored()));
    const quota = { ratelimit: '"api";r=0;t=290', 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '9999999999' };
    api.interfere = () => (api.log.length === 0 ? { status, headers: quota } : undefined);
    expect(await readSource(open(address))).toEqual(LOGDIR);
  });

  it('says that a wrong path is not found', async () => {
    const { open } = await started(start(stored()));
    expect(await failureFrom(() => readSource(open(`${address}x`)))).toMatchObject({ kind: 'not-found' });
  });

  it('names a sign-in page in place of the listing', async () => {
    const { api, open } = await started(start(stored()));
    api.interfere = () => ({ body: '<!DOCTYPE html><title>Guest network</title>' });
    expect(await failureFrom(() => readSource(open(address)))).toMatchObject({ kind: 'sign-in-page' });
  });
});

it('stops at a listing that loops', async () => {
  const { api, open } = await started(startGcs(stored()));
  api.interfere = () => json({ nextPageToken: 'again' });
  expect((await failureFrom(() => readSource(open('gs://bucket')))).cause).toContain('loops');
});

it('does not follow a next page to another host', async () => {
  const { api, content, open } = await started(startHuggingFace(stored()));
  api.interfere = () => json([], 200, { link: `<${content.url}/more>; rel="next"` });
  expect((await failureFrom(() => readSource(open('hf://acme/tiny')))).cause).toContain('another host');
  expect(content.log).toEqual([]);
});

it('starts again from the Hub when a signed URL has expired', async () => {
  const { content, open } = await started(startHuggingFace({ [EVENTS]: eventBytes(4) }));
  content.interfere = () => (content.log.length === 0 ? { status: 403 } : undefined);
  expect(await readSource(open('hf://acme/tiny'))).toEqual({ [EVENTS]: eventBytes(4) });
});

describe('GitHub', () => {
  const address = 'https://github.com/acme/tiny/tree/main/my logs';

  it('reads LFS files, and trees too large for one reply', async () => {
    const { open } = await started(startGitHub(stored(), { inLfs: (path) => path.includes('lr='), mostEntries: 3 }));
    expect(await readSource(open(address))).toEqual(LOGDIR);
  });

  it('spends two API requests on a logdir, and does not poll without a token', async () => {
    const { api, open } = await started(startGitHub(stored()));
    await readSource(open(address));
    expect(api.log).toHaveLength(2);
    expect(open(address).pollSeconds).toBeUndefined();
    expect(open(address, { [api.url]: TOKEN }).pollSeconds).toBe(60);
  });

  it('tells its rate limit from a refusal, and offers a token', async () => {
    const { api, open } = await started(startGitHub(stored()));
    const reset = Math.round(Date.now() / 1000) + 1800;
    api.interfere = () => json({}, 403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${reset}` });
    const failure = await failureFrom(() => readSource(open(address)));
    expect(failure).toMatchObject({ kind: 'rate-limited', retryAtMs: reset * 1000, token: { origin: api.url } });
  });

  it.each([403, 429])('waits a minute after a %i from its secondary limit', async (status) => {
    const { api, open } = await started(startGitHub(stored()));
    const message = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.';
    api.interfere = () => json({ message }, status, { 'x-ratelimit-remaining': '4000' });
    const before = Date.now();
    const failure = await failureFrom(() => readSource(open(address, { [api.url]: TOKEN })));
    expect(failure).toMatchObject({ cause: expect.stringContaining('a minute'), cure: 'Try again then.' });
    expect(failure.retryAtMs).toBeGreaterThanOrEqual(before + 60_000);
    expect([failure.token, api.log.length]).toEqual([undefined, 1]);
  });

  it('takes a 403 that gives another reason for a refusal', async () => {
    const { api, open } = await started(startGitHub(stored()));
    api.interfere = () => json({ message: 'Resource not accessible by personal access token' }, 403);
    expect(await failureFrom(() => readSource(open(address, { [api.url]: TOKEN })))).toMatchObject({ kind: 'private' });
  });

  it('lists an empty repository as empty', async () => {
    expect(await readSource((await started(startGitHub({}))).open('https://github.com/acme/tiny'))).toEqual({});
  });
});
