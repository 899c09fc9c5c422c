import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { inspect } from 'node:util';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import type { S3Keys } from '../../src/sources/address';
import { nodeSource } from '../../src/sources/node-source';
import {
  awkwardLogdir,
  below,
  eventBytes,
  EVENTS,
  failureFrom,
  readFolder,
  readSource,
  removeTempFolders,
  tempFolder,
} from '../../src/sources/testing/logdirs';
import { rankboard } from '../support/cli';
import { serve } from '../support/serve';
import { lacks } from '../support/tools';
import { keyVariables, setVariables } from './environment';
import { keepToLoopback } from './loopback-only';
import { type Minio, startMinio } from './minio';
import { PROGRAMS } from './real-servers';
import { json, startStandIn } from './stand-in';

const LOGDIR = awkwardLogdir();
const ADDRESS = 's3://closed/my logs';
const read = (address = ADDRESS) => readSource(nodeSource(address));

beforeAll(keepToLoopback);
afterEach(() => void vi.useRealTimers().unstubAllEnvs());
afterAll(removeTempFolders);

function awsFiles(config: string, credentials = '') {
  const home = tempFolder({ config: Buffer.from(config), credentials: Buffer.from(credentials) });
  return {
    HOME: home,
    AWS_CONFIG_FILE: path.join(home, 'config'),
    AWS_SHARED_CREDENTIALS_FILE: path.join(home, 'credentials'),
  };
}

const keyLines = ({ accessKeyId, secretAccessKey, sessionToken = '' }: S3Keys) =>
  `aws_access_key_id = ${accessKeyId}\naws_secret_access_key = ${secretAccessKey}\n` +
  (sessionToken && `aws_session_token = ${sessionToken}\n`);

describe.skipIf(lacks('MinIO', PROGRAMS.minio, 'Run .ci/run, which installs it.'))('a private bucket on MinIO', () => {
  let minio: Minio;
  let temporary: Required<S3Keys>;
  const use = (variables: object) => setVariables({ AWS_ENDPOINT_URL: minio.url, ...variables });
  const ssoLines = () => `sso_start_url = ${minio.url}\nsso_region = eu-west-1\nsso_account_id = 1\nsso_role_name = r`;
  const expectNoSecretIn = (text: string) => {
    const secrets = [minio.keys.secretAccessKey, ...Object.values(temporary), 'Credential=rankboard', 'hunter2'];
    expect(secrets.filter((secret) => text.includes(secret))).toEqual([]);
  };
  async function wordsFor(variables: object, address = ADDRESS): Promise<string> {
    use(variables);
    const failure = await failureFrom(() => read(address));
    expectNoSecretIn(JSON.stringify(failure));
    return `${failure.cause} ${failure.cure}`;
  }

  beforeAll(async () => {
    minio = await startMinio('eu-west-1');
    await minio.addBucket('closed', below('my logs', LOGDIR), []);
    await minio.addBucket('open', below('logs', LOGDIR));
    temporary = await minio.temporaryKeys();
    return minio.stop;
  });

  it('is read with keys from variables, in the region that it names', async () => {
    use(keyVariables(minio.keys));
    expect(await read()).toEqual(LOGDIR);
    use(keyVariables(temporary));
    expect(await read(`${minio.url}/closed/my%20logs`)).toEqual(LOGDIR);
  });

  it.each([(url) => `endpoint_url = ${url}`, (url) => `services = lab\n[services lab]\ns3 =\n  endpoint_url = ${url}`])(
    'is found by the endpoint of a profile (%#)',
    async (endpointLines) => {
      const config = `[profile lab]\nregion = eu-west-1\n${endpointLines(minio.url)}\n`;
      use({ ...awsFiles(config, `[lab]\n${keyLines(minio.keys)}`), AWS_PROFILE: 'lab', AWS_ENDPOINT_URL: undefined });
      expect(await read()).toEqual(LOGDIR);
    },
  );

  it("is read with a container's keys", async () => {
    const { accessKeyId: AccessKeyId, secretAccessKey: SecretAccessKey, sessionToken: Token } = temporary;
    const body = JSON.stringify({ AccessKeyId, SecretAccessKey, Token, Expiration: new Date(Date.now() + 3.6e6) });
    const agent = await startStandIn(() => ({ body }));
    use({ AWS_CONTAINER_CREDENTIALS_FULL_URI: agent.url });
    expect(await read().finally(agent.stop)).toEqual(LOGDIR);
    expect(agent.log).toHaveLength(1);
  });

  it('is read with a web identity, and with a login by SSO', async () => {
    const { accessKeyId, secretAccessKey, sessionToken } = temporary;
    const later = new Date(Date.now() + 3.6e6);
    const fields = `<AccessKeyId>${accessKeyId}</AccessKeyId><SecretAccessKey>${secretAccessKey}</SecretAccessKey><SessionToken>${sessionToken}</SessionToken><Expiration>${later.toISOString()}</Expiration>`;
    const issuer = await startStandIn(({ headers, body }) => {
      if (headers['x-amz-sso_bearer_token'] === 'login')
        return json({ roleCredentials: { ...temporary, expiration: +later } });
      const name = 'AssumeRoleWithWebIdentity';
      const xml = `<${name}Response><${name}Result><Credentials>${fields}</Credentials></${name}Result></${name}Response>`;
      return `${body}`.includes('WebIdentityToken=pod') ? { body: xml } : { status: 403 };
    });
    const login = Buffer.from(JSON.stringify({ accessToken: 'login', expiresAt: later }));
    const loginName = createHash('sha1').update(minio.url).digest('hex');
    const HOME = tempFolder({ token: Buffer.from('pod'), [`.aws/sso/cache/${loginName}.json`]: login });
    use({ AWS_ENDPOINT_URL_STS: issuer.url, AWS_ENDPOINT_URL_SSO: issuer.url });
    use({ AWS_WEB_IDENTITY_TOKEN_FILE: path.join(HOME, 'token'), AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/r' });
    expect(await read()).toEqual(LOGDIR);
    use({ ...awsFiles(`[default]\n${ssoLines()}`), HOME, AWS_WEB_IDENTITY_TOKEN_FILE: undefined });
    expect(await read().finally(issuer.stop)).toEqual(LOGDIR);
    expect(issuer.log.map(({ method }) => method)).toEqual(['POST', 'GET']);
  });

  it('takes up keys that were renewed in their file', async () => {
    const files = awsFiles('', `[default]\n${keyLines({ ...temporary, sessionToken: 'hunter2' })}`);
    expect(await wordsFor(files)).toMatch(/session token is wrong.*default profile/);
    writeFileSync(files.AWS_SHARED_CREDENTIALS_FILE, `[default]\n${keyLines(temporary)}`);
    expect(await read()).toEqual(LOGDIR);
  });

  it('leaves a public bucket open to one whose keys are no good', async () => {
    use(keyVariables({ accessKeyId: 'gone', secretAccessKey: 'hunter2' }));
    expect(await read('s3://open/logs')).toEqual(LOGDIR);
  });

  it('names credentials that are missing, wrong, or not allowed', async () => {
    const withKeys = (keys: S3Keys) => wordsFor(keyVariables(keys));
    expect(await wordsFor({})).toMatch(/No AWS credentials were found: set AWS_ACCESS_KEY_ID/);
    expect(await withKeys({ ...minio.keys, accessKeyId: 'nobody' })).toMatch(/not know the access key.*AWS_ACCESS/);
    expect(await withKeys({ ...minio.keys, secretAccessKey: 'hunter2' })).toMatch(/secret access key is wrong/);
    expect(await withKeys({ ...temporary, sessionToken: undefined })).toMatch(/session token/);
    expect(await withKeys({ ...temporary, sessionToken: 'hunter2\nx' })).toMatch(/line break.*Copy them again/);
    expect(await withKeys(await minio.temporaryKeys('s3:PutObject'))).toMatch(/may not read.*s3:ListBucket/);
    expect(await wordsFor(keyVariables(minio.keys), 's3://nowhere/x')).toMatch(/NoSuchBucket.*Check the bucket/);
  });

  it('names a profile that gives no credentials, and quotes nothing of it', async () => {
    const inProfile = (lines: string) => wordsFor({ ...awsFiles(`[profile lab]\n${lines}\n`), AWS_PROFILE: 'lab' });
    expect(await wordsFor({ AWS_PROFILE: 'lob' })).toContain('“lob” gave no credentials');
    expect(await inProfile('credential_process = echo hunter2')).toContain('“lab”');
    expect(await inProfile(ssoLines())).toContain('Run "aws sso login --profile lab"');
  });

  it('names a wrong region and a wrong clock', async () => {
    expect(await wordsFor({ ...keyVariables(minio.keys), AWS_REGION: 'us-west-2' })).toMatch(
      /region eu-west-1, not us-west-2.*AWS_REGION=eu-west-1/,
    );
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3 * 3.6e6, shouldAdvanceTime: true });
    expect(await wordsFor({ AWS_REGION: 'eu-west-1' })).toMatch(/clock is 1[78]\d minutes ahead.*Set the clock/);
  });

  it('is exported and published through a role, with no secret in what is left on disk', async () => {
    const script = path.join(tempFolder(), 'keys.json');
    const { accessKeyId: AccessKeyId, secretAccessKey: SecretAccessKey } = minio.keys;
    writeFileSync(script, JSON.stringify({ Version: 1, AccessKeyId, SecretAccessKey }));
    const config = `[default]\nregion = eu-west-1\nrole_arn = arn:aws:iam::123456789012:role/reader\nsource_profile = own
[profile own]\ncredential_process = cat ${script}\n`;
    const out = tempFolder();
    const env = { ...awsFiles(config), AWS_ENDPOINT_URL: minio.url, RANKBOARD_CACHE: path.join(out, 'cache') };
    // Large enough to be cached.
    await minio.addBucket('large', { [`logs/long/${EVENTS}`]: eventBytes(190_000) }, []);

    const [exported, published] = await Promise.all([
      rankboard(['export', 's3://large/logs'], { env }),
      rankboard(['publish', 's3://large/logs', '--out', path.join(out, 'site')], { env }),
    ]);
    const rows = exported.stdout.trimEnd().split('\n');
    expect([rows.length, rows.at(-1)], exported.stderr).toEqual([190_001, 'long,,1767513044,loss,189999,189999']);
    expect(published.status, published.stderr).toBe(0);
    const written = Object.entries(readFolder(out));
    for (const part of ['cache/', 'rankboard-index/']) expect(written.map(([name]) => name).join()).toContain(part);
    for (const [, bytes] of written) expectNoSecretIn(bytes.toString('latin1'));
  });

  it('is passed on by the server, which shows no key', async () => {
    use(keyVariables(temporary));
    const server = await serve(ADDRESS);
    try {
      const address = new URL(new URL(server.url).searchParams.get('logdir'), server.url).href;
      expect(await readSource(nodeSource(address))).toEqual(LOGDIR);
      const told = [`${address}/rankboard.json`, new URL('data/environment', server.url)];
      for (const url of told) expectNoSecretIn(server.url + (await (await fetch(url)).text()));
    } finally {
      await server.stop();
    }
  });
});

it('names keys that have expired, and repeats nothing that the store echoes', async () => {
  const store = await startStandIn(({ headers }) =>
    headers.authorization
      ? { status: 400, body: `<Error><Code>ExpiredToken</Code><Token-0>${headers['x-amz-security-token']}</Token-0>` }
      : { status: 403 },
  );
  const keys = { accessKeyId: 'id', secretAccessKey: 'hunter2', sessionToken: 'hunter2' };
  setVariables({ ...keyVariables(keys), AWS_ENDPOINT_URL: store.url });
  const error = await read().catch((failure) => failure);
  await store.stop();
  expect(`${error.failure.cause} ${error.failure.cure}`).toMatch(/have expired.*AWS_SESSION_TOKEN/);
  expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
});

it('shows no keys to a web server that only looks like a bucket', async () => {
  const host = await startStandIn(() => ({ status: 403, body: '<Error><Code>AccessDenied</Code></Error>' }));
  setVariables(keyVariables({ accessKeyId: 'id', secretAccessKey: 'hunter2' }));
  await failureFrom(() => read(`${host.url}/closed/logs`)).finally(host.stop);
  expect(host.log.filter(({ headers }) => headers.authorization)).toEqual([]);
});
