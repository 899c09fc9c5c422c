import { vi } from 'vitest';
import type { S3Keys } from '../../src/sources/address';
import { forgetCredentials } from '../../src/sources/node/node-network';

/** Until `vi.unstubAllEnvs`, for this process and those that it starts. Undefined unsets. */
export function setVariables(variables: object): void {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  forgetCredentials();
}

export function keyVariables({ accessKeyId, secretAccessKey, sessionToken }: S3Keys): Record<string, string> {
  return { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN: sessionToken };
}
