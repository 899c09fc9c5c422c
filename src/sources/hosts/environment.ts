import { cleanAddress, parseUrl } from '../address';
import { badAddress, ENDPOINTS, type Endpoints } from './host';
import type { HostedOptions } from './hosted';

type Environment = Record<string, string | undefined>;

/** The first variable that is set counts. */
const ENDPOINT_VARIABLES = {
  gcs: ['STORAGE_EMULATOR_HOST'],
  huggingFace: ['HF_ENDPOINT'],
  githubApi: ['GITHUB_API_URL'],
  githubRaw: ['RANKBOARD_GITHUB_RAW_URL'],
  githubMedia: ['RANKBOARD_GITHUB_MEDIA_URL'],
  s3: ['AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL', 'S3_ENDPOINT'],
} satisfies Partial<Record<keyof Endpoints, string[]>>;

/** Endpoints and tokens from the variables that each host's own tools read. */
export function hostOptionsFrom(environment: Environment, address: string): HostedOptions {
  const first = (...names: string[]): string | undefined => names.map((name) => environment[name]).find(Boolean);
  const endpoints: Endpoints = { ...ENDPOINTS, s3Region: first('AWS_REGION', 'AWS_DEFAULT_REGION') };
  for (const [service, names] of Object.entries(ENDPOINT_VARIABLES)) {
    const value = first(...names);
    if (value === undefined) continue;
    // An emulator's address is often given with no scheme.
    const url = parseUrl(value.includes('://') ? value : `${service === 'gcs' ? 'http' : 'https'}://${value}`);
    if (!url || !/^https?:$/.test(url.protocol))
      throw badAddress(`${names.join(' or ')} is not a URL.`, 'Correct or unset it.');
    endpoints[service as keyof Endpoints] = url.origin + url.pathname.replace(/\/$/, '');
  }

  const tokens: Record<string, string> = {};
  const grant = (to: string, token: string | undefined): void => {
    const origin = parseUrl(to)?.origin;
    if (token && origin) tokens[origin] = token;
  };
  const services = [endpoints.gcs, endpoints.huggingFace, endpoints.githubApi, endpoints.s3 ?? []]
    .flat()
    .map((url) => new URL(url).origin);
  const own = parseUrl(cleanAddress(address));
  if (own && !services.includes(own.origin) && !own.hostname.endsWith('.amazonaws.com'))
    grant(own.href, environment.RANKBOARD_TOKEN);
  grant(endpoints.gcs, first('GOOGLE_OAUTH_ACCESS_TOKEN', 'CLOUDSDK_AUTH_ACCESS_TOKEN'));
  grant(endpoints.huggingFace, first('HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN'));
  grant(endpoints.githubApi, first('GH_TOKEN', 'GITHUB_TOKEN'));
  return { endpoints, tokens };
}
