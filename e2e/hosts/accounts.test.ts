import { createVerify, generateKeyPairSync } from 'node:crypto';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { nodeSource } from '../../src/sources/node-source';
import {
  awkwardLogdir,
  below,
  failureFrom,
  readSource,
  removeTempFolders,
  tempFolder,
} from '../../src/sources/testing/logdirs';
import { rankboard } from '../support/cli';
import { setVariables } from './environment';
import { keepToLoopback } from './loopback-only';
import { type Service, startGcs, startHuggingFace } from './services';
import { json, type StandIn, startStandIn } from './stand-in';

const LOGDIR = awkwardLogdir();
const TOKEN = 'secret-token';

beforeAll(keepToLoopback);
afterEach(() => void vi.unstubAllEnvs());
afterAll(removeTempFolders);

async function wordsFor(address: string): Promise<string> {
  const failure = await failureFrom(() => readSource(nodeSource(address)));
  expect(JSON.stringify(failure)).not.toMatch(/secret-|PRIVATE KEY/);
  return `${failure.cause} ${failure.cure}`;
}

describe("Google's default credentials, against stand-ins", () => {
  const ADDRESS = 'gs://bucket/logs';
  const USER = { type: 'authorized_user', client_id: 'c', client_secret: 'secret-c', refresh_token: 'secret-r' };
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const private_key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const ROBOT = { type: 'service_account', client_email: 'robot@example.test', private_key };
  let gcs: Service;
  let issuer: StandIn;

  beforeAll(async () => {
    gcs = await startGcs(below('logs', LOGDIR), { token: TOKEN });
    issuer = await startStandIn(({ body }) => {
      const form = new URLSearchParams(`${body}`);
      const [, signed, signature] = /^(.+)\.(.+)$/.exec(form.get('assertion') ?? '') ?? [];
      const isKnown = signed
        ? createVerify('sha256').update(signed).verify(publicKey, signature, 'base64url')
        : form.get('refresh_token') === USER.refresh_token;
      return isKnown ? json({ access_token: TOKEN, expires_in: 3600 }) : json({ error: 'invalid_grant' }, 400);
    });
    return () => Promise.all([gcs.stop(), issuer.stop()]);
  });
  afterEach(() => void (issuer.interfere = undefined));

  /** As gcloud's own file, or with `isNamed` as the one that a variable names. */
  function use(content: object | string | undefined, { isNamed = false } = {}): void {
    const name = isNamed ? 'key.json' : 'application_default_credentials.json';
    const text = typeof content === 'object' ? JSON.stringify(content) : content;
    const folder = tempFolder(text ? { [name]: Buffer.from(text) } : {});
    setVariables({
      STORAGE_EMULATOR_HOST: gcs.api.url,
      CLOUDSDK_AUTH_TOKEN_HOST: issuer.url,
      CLOUDSDK_CONFIG: folder,
      GOOGLE_APPLICATION_CREDENTIALS: isNamed ? path.join(folder, name) : undefined,
    });
    issuer.log.length = 0;
  }

  it("reads with gcloud's login, and asks for one token", async () => {
    use(USER);
    expect(await readSource(nodeSource(ADDRESS))).toEqual(LOGDIR);
    expect(issuer.log).toHaveLength(1);
  });

  it("gives the command a service account's bucket, with one token, and loads only the library that it needs", async () => {
    use(ROBOT, { isNamed: true });
    const exported = (logdir: string) => rankboard(['export', logdir], { env: { NODE_DEBUG: 'esm' } });
    const librariesOf = ({ stderr }) => [...new Set(stderr.match(/(?<=lib\/)((aws|google)-account|undici)/g))];
    const folder = path.join(tempFolder(below('logs', LOGDIR)), 'logs');
    const [hosted, local] = await Promise.all([exported(ADDRESS), exported(folder)]);
    expect([hosted.status, hosted.stdout]).toEqual([0, local.stdout]);
    expect(issuer.log).toHaveLength(1);
    expect([librariesOf(hosted).includes('google-account'), librariesOf(local)]).toEqual([true, []]);
  });

  it('names credentials that are missing, damaged or wrong', async () => {
    use(undefined);
    expect(await wordsFor(ADDRESS)).toMatch(/No Google credentials were found: run "gcloud auth application-default/);
    for (const content of [undefined, '{"private_key": secret-k', { ...ROBOT, private_key: 'secret-k' }]) {
      use(content, { isNamed: true });
      expect(await wordsFor(ADDRESS)).toMatch(/missing, or holds no usable key.*GOOGLE_APPLICATION_CREDENTIALS/);
    }
    use({ ...USER, refresh_token: 'secret-other' });
    expect(await wordsFor(ADDRESS)).toMatch(/they are wrong.*Sign in again/);
  });

  it.each([
    [USER, 'Token has been expired or revoked.', /have expired.*gcloud auth/],
    [ROBOT, 'Invalid JWT: Check your iat and exp values in the JWT claim.', /time of the request.*clock/],
  ])('names an expired login and a wrong clock (%#)', async (content, error_description, words) => {
    use(content);
    issuer.interfere = () => json({ error: 'invalid_grant', error_description }, 400);
    expect(await wordsFor(ADDRESS)).toMatch(words);
  });

  it('names a token that the bucket refuses', async () => {
    use(USER);
    issuer.interfere = () => json({ access_token: 'secret-other', expires_in: 3600 });
    expect(await wordsFor(ADDRESS)).toMatch(/refused the credentials.*may use the bucket/);
  });
});

it('uses the saved Hugging Face token, only at the hub, and names one that is missing or wrong', async () => {
  const ADDRESS = 'hf://acme/tiny/logs';
  const hub = await startHuggingFace(below('logs', LOGDIR), { token: TOKEN });
  const save = (token: string) =>
    setVariables({ HF_ENDPOINT: hub.api.url, HF_HOME: tempFolder(token ? { token: Buffer.from(token) } : {}) });
  try {
    save(`${TOKEN}\r\n`);
    expect(await readSource(nodeSource(ADDRESS))).toEqual(LOGDIR);
    expect(hub.content.log.filter(({ headers }) => headers.authorization)).toEqual([]);
    save('');
    expect(await wordsFor(ADDRESS)).toContain('No Hugging Face token was found: run "hf auth login"');
    save('secret-old');
    expect(await wordsFor(ADDRESS)).toMatch(/refused the credentials.*"hf auth login" again/);
    setVariables({ HF_TOKEN: TOKEN });
    expect(await readSource(nodeSource(ADDRESS))).toEqual(LOGDIR);
  } finally {
    await hub.stop();
  }
});
