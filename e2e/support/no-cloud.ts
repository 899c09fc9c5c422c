import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** The user's own credentials and endpoints. */
const OF_A_CLOUD =
  /^(AWS_|S3_|GOOGLE_|GCE_|GCLOUD_|CLOUDSDK_|HF_|HUGGING_FACE_|GH_TOKEN|GITHUB_TOKEN|RANKBOARD_TOKEN)/i;

const SWITCHES = { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' };
/** AWS_ENDPOINT_URL stands for S3, STS and SSO alike. On Google's own machines, its library ignores the switch above. */
const ENDPOINTS = [
  'AWS_ENDPOINT_URL',
  'AWS_EC2_METADATA_SERVICE_ENDPOINT',
  'GCE_METADATA_HOST',
  'CLOUDSDK_AUTH_TOKEN_HOST',
  'STORAGE_EMULATOR_HOST',
  'HF_ENDPOINT',
  'GITHUB_API_URL',
  'RANKBOARD_GITHUB_RAW_URL',
  'RANKBOARD_GITHUB_MEDIA_URL',
];
/** Each would otherwise lie in the home folder. */
const PLACES = ['AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE', 'CLOUDSDK_CONFIG', 'HF_HOME'];

/**
 * The global setup of Vitest, Playwright and the benchmark. Whatever they start finds no credentials and asks no
 * metadata service, and every cloud is a server on loopback that refuses all.
 */
export default async function keepFromClouds(): Promise<() => void> {
  const deadEnd = createServer((_, response) => response.writeHead(421).end('Tests reach no cloud.'));
  await once(deadEnd.listen(0, '127.0.0.1').unref(), 'listening');
  const home = mkdtempSync(path.join(tmpdir(), 'rankboard-no-cloud-'));
  const { env } = process;
  for (const name of Object.keys(env)) if (OF_A_CLOUD.test(name)) delete env[name];
  Object.assign(env, SWITCHES);
  for (const name of ENDPOINTS) env[name] = `http://127.0.0.1:${(deadEnd.address() as AddressInfo).port}`;
  for (const name of PLACES) env[name] = path.join(home, name.toLowerCase());
  return () => {
    deadEnd.close();
    rmSync(home, { recursive: true, force: true });
  };
}

/** The same, for a process that is given an environment of its own. */
export function noCloudVariables(): Record<string, string | undefined> {
  const names = [...Object.keys(SWITCHES), ...ENDPOINTS, ...PLACES];
  return Object.fromEntries(names.map((name) => [name, process.env[name]]));
}
