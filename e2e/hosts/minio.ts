import { createHash, createHmac, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { AwsClient } from 'aws4fetch';
import type { S3Keys } from '../../src/sources/address';
import type { Files } from '../../src/sources/testing/logdirs';
import { launch, type RunningHost } from './real-servers';

export interface Minio extends RunningHost {
  /** Its owner's. */
  keys: S3Keys;
  /** From its token service. `allowed` narrows them to those actions. */
  temporaryKeys(...allowed: string[]): Promise<Required<S3Keys>>;
  addBucket(bucket: string, files: Files, allowed?: ('ListBucket' | 'GetObject')[]): Promise<void>;
  put(bucket: string, key: string, bytes: Buffer): Promise<void>;
  presign(bucket: string, key: string): string;
}

const USER = 'rankboard';

export async function startMinio(region = ''): Promise<Minio> {
  const password = randomUUID();
  const server = await launch('minio', (port) => ({
    args: ['server', 'data', '--address', `127.0.0.1:${port}`, '--quiet'],
    env: {
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
      MINIO_ROOT_USER: USER,
      MINIO_ROOT_PASSWORD: password,
      MINIO_SITE_REGION: region,
    },
    readyPath: '/minio/health/cluster',
  }));

  /** Signature V4 in its query form, which serves for filling the store too. */
  function sign(method: string, path: string, extra: Record<string, string> = {}): string {
    const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
    const scope = [time.slice(0, 8), region || 'us-east-1', 's3', 'aws4_request'];
    const query = Object.entries({
      'X-Amz-Algorithm': 'AWS4-HMAC-SHA256',
      'X-Amz-Credential': [USER, ...scope].join('/'),
      'X-Amz-Date': time,
      'X-Amz-Expires': '3600',
      'X-Amz-SignedHeaders': 'host',
      ...extra,
    })
      .map(([name, value]) => `${name}=${strictlyEncoded(value)}`)
      .join('&');
    const encodedPath = path.split('/').map(strictlyEncoded).join('/');
    const request = [method, encodedPath, query, `host:${new URL(server.url).host}`, '', 'host', 'UNSIGNED-PAYLOAD'];
    const digest = createHash('sha256').update(request.join('\n')).digest('hex');
    const signature = [...scope, ['AWS4-HMAC-SHA256', time, scope.join('/'), digest].join('\n')].reduce(
      (key: Buffer, text) => createHmac('sha256', key).update(text).digest(),
      Buffer.from(`AWS4${password}`),
    );
    return `${server.url}${encodedPath}?${query}&X-Amz-Signature=${signature.toString('hex')}`;
  }

  async function send(url: string, body?: Buffer | string, tries = 100): Promise<void> {
    const reply = await fetch(url, { method: 'PUT', body });
    const text = await reply.text();
    if (reply.status === 503 && tries > 0) return sleep(100).then(() => send(url, body, tries - 1));
    if (!reply.ok) throw new Error(`MinIO answered ${reply.status}: ${text}`);
  }

  const put: Minio['put'] = (bucket, key, bytes) => send(sign('PUT', `/${bucket}/${key}`), bytes);
  const keys = { accessKeyId: USER, secretAccessKey: password };
  return {
    ...server,
    keys,
    async temporaryKeys(...allowed) {
      const Statement = [
        { Effect: 'Allow', Action: allowed.length > 0 ? allowed : 's3:*', Resource: 'arn:aws:s3:::*' },
      ];
      const Policy = JSON.stringify({ Version: '2012-10-17', Statement });
      const body = String(new URLSearchParams({ Action: 'AssumeRole', Version: '2011-06-15', Policy }));
      const headers = { 'content-type': 'application/x-www-form-urlencoded' };
      const reply = await new AwsClient({ ...keys, service: 'sts', region }).fetch(server.url, { body, headers });
      const xml = await reply.text();
      const field = (name: string) => xml.split(new RegExp(`</?${name}>`))[1];
      return {
        accessKeyId: field('AccessKeyId'),
        secretAccessKey: field('SecretAccessKey'),
        sessionToken: field('SessionToken'),
      };
    },
    put,
    presign: (bucket, key) => sign('GET', `/${bucket}/${key}`),
    async addBucket(bucket, files, allowed = ['ListBucket', 'GetObject']) {
      await send(sign('PUT', `/${bucket}`));
      const Statement = allowed.map((action) => ({
        Effect: 'Allow',
        Principal: '*',
        Action: `s3:${action}`,
        Resource: `arn:aws:s3:::${bucket}${action === 'GetObject' ? '/*' : ''}`,
      }));
      const policy = JSON.stringify({ Version: '2012-10-17', Statement });
      if (allowed.length > 0) await send(sign('PUT', `/${bucket}`, { policy: '' }), policy);
      for (const [key, bytes] of Object.entries(files)) await put(bucket, key, bytes);
    },
  };
}

function strictlyEncoded(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}
