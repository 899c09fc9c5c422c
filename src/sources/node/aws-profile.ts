import { getProfileName, loadSharedConfigFiles } from '@smithy/core/config';
import type { S3Settings } from '../hosts/host';

/** The region and the endpoint in `~/.aws/config`. A profile's keys are often for a store that is not AWS. */
export async function profileSettings(): Promise<S3Settings> {
  const { configFile, credentialsFile } = await loadSharedConfigFiles({ ignoreCache: true });
  const name = getProfileName({});
  const { region, endpoint_url: forAll, services } = { ...credentialsFile[name], ...configFile[name] };
  return { region, endpoint: configFile[`services.${services}`]?.['s3.endpoint_url'] ?? forAll };
}
