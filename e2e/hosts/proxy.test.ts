import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { eventBytes, EVENTS, removeTempFolders, tempFolder } from '../../src/sources/testing/logdirs';
import { rankboard } from '../support/cli';
import { findProgram, lacks } from '../support/tools';
import { startGcs } from './services';
import { startStandIn } from './stand-in';

/** On loopback, and yet none of the names that always go direct. Only Linux has it from the start. */
const FAR = '127.0.0.2';
const OPENSSL = findProgram('openssl');

const isSkipped = process.platform !== 'linux' || lacks('OpenSSL', OPENSSL, 'Run .ci/run, which installs it.');
afterAll(removeTempFolders);

describe.skipIf(isSkipped)('a bucket on https, behind a proxy with a password', () => {
  const tunnels: string[] = [];
  let env: Record<string, string>;
  const exported = (more: object) => rankboard(['export', 'gs://bucket/logs'], { env: { ...env, ...more } });
  const join = (socket: Socket, port: number, host: string) => pipeline(socket, connect(port, host), socket, () => {});
  async function portOf(server: Server, host: string): Promise<number> {
    await once(server.listen(0, host), 'listening');
    return (server.address() as AddressInfo).port;
  }

  beforeAll(async () => {
    const pem = path.join(tempFolder(), 'host.pem');
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:${FAR}`;
    execFileSync(OPENSSL, [...request.split(' '), '-keyout', `${pem}.key`, '-out', pem], { stdio: 'ignore' });
    const gcs = await startGcs({ [`logs/a/${EVENTS}`]: eventBytes(3) });
    const front = createTlsServer({ key: readFileSync(`${pem}.key`), cert: readFileSync(pem) }, (socket) =>
      join(socket, Number(new URL(gcs.api.url).port), '127.0.0.1'),
    );
    const frontPort = await portOf(front, FAR);
    const proxy = createServer().on('connect', ({ url, headers }, socket: Socket) => {
      if (headers['proxy-authorization'] !== `Basic ${btoa('ann:p@ss')}`) return socket.end('HTTP/1.1 407 No\r\n\r\n');
      tunnels.push(url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      join(socket, frontPort, FAR);
    });
    env = {
      STORAGE_EMULATOR_HOST: `https://${FAR}:${frontPort}`,
      HTTPS_PROXY: `http://ann:p%40ss@127.0.0.1:${await portOf(proxy, '127.0.0.1')}`,
      NODE_EXTRA_CA_CERTS: pem,
      ...{ https_proxy: '', no_proxy: '', NO_PROXY: '' },
    };
    return () => (front.close(), proxy.close(), gcs.stop());
  });

  it('is read through it, unless NO_PROXY covers the host', async () => {
    const direct = await exported({ NO_PROXY: 'example.test,127.0.0.0/8' });
    expect([direct.stdout.match(/loss/g), tunnels], direct.stderr).toEqual([['loss', 'loss', 'loss'], []]);
    expect(await exported({})).toEqual(direct);
    expect(new Set(tunnels)).toEqual(new Set([new URL(env.STORAGE_EMULATOR_HOST).host]));
  });

  it('names the proxy that refuses, and a certificate that is not trusted', async () => {
    const [refused, untrusted] = await Promise.all([
      exported({ HTTPS_PROXY: env.HTTPS_PROXY.replace('p%40ss', 'hunter2') }),
      exported({ NODE_EXTRA_CA_CERTS: '' }),
    ]);
    expect(refused.stderr).toMatch(/through the proxy 127\.0\.0\.1:\d+: check HTTPS_PROXY/);
    expect(refused.stderr).not.toContain('hunter2');
    expect(untrusted.stderr).toContain('NODE_EXTRA_CA_CERTS');
  });

  it('names the same cure where the certificate is a token service’s', async () => {
    const bucket = await startStandIn(() => ({ status: 403 }));
    const login = { type: 'authorized_user', client_id: 'c', client_secret: 's', refresh_token: 'r' };
    const key = path.join(tempFolder({ key: Buffer.from(JSON.stringify(login)) }), 'key');
    const variables = {
      ...{ NODE_EXTRA_CA_CERTS: '', NO_PROXY: '*', STORAGE_EMULATOR_HOST: bucket.url, AWS_ENDPOINT_URL: bucket.url },
      ...{ CLOUDSDK_AUTH_TOKEN_HOST: env.STORAGE_EMULATOR_HOST, GOOGLE_APPLICATION_CREDENTIALS: key },
      ...{ AWS_ENDPOINT_URL_STS: env.STORAGE_EMULATOR_HOST, AWS_WEB_IDENTITY_TOKEN_FILE: key, AWS_ROLE_ARN: 'role' },
    };
    const outcomes = await Promise.all(
      ['gs', 's3'].map((scheme) => rankboard(['export', `${scheme}://bucket/logs`], { env: variables })),
    ).finally(bucket.stop);
    for (const { stderr } of outcomes) expect(stderr).toMatch(/service.*could not be reached.*NODE_EXTRA_CA_CERTS/);
  });
});
