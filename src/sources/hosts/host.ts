import { decodePath } from '../address';
import type { Found } from '../found';
import type { Target } from '../http/target';
import { type HostAdvice, type Location, type Realm, SourceError } from '../source';
import type { Crawl } from './crawl';

/** Where each service is. Mirrors, emulators and tests change them. */
export interface Endpoints {
  gcs: string;
  huggingFace: string;
  githubApi: string;
  githubRaw: string;
  githubMedia: string;
  /** For an `s3://` address that names no endpoint, or no region. */
  s3?: string;
  s3Region?: string;
}

export const ENDPOINTS: Endpoints = {
  gcs: 'https://storage.googleapis.com',
  huggingFace: 'https://huggingface.co',
  githubApi: 'https://api.github.com',
  githubRaw: 'https://raw.githubusercontent.com',
  githubMedia: 'https://media.githubusercontent.com',
};

export interface S3Settings {
  region?: string;
  endpoint?: string;
}

export interface HostContext {
  endpoints: Endpoints;
  /** What the user's AWS profile says, for an address that leaves it open. */
  s3Profile?(): Promise<S3Settings>;
  /** Makes the location of a URL. Every request starts here, so this is the only place where credentials are added. */
  target(url: string, advice: HostAdvice, headers?: Record<string, string>, realm?: Realm): UrlLocation;
}

export type UrlLocation = Extract<Location, { kind: 'url' }>;

/** What a listing may reveal about the logdir. */
export interface Traits {
  name: string;
  pollSeconds: number | undefined;
  followsByDefault: boolean;
}

export type HostFound = Found & { traits?: Partial<Traits> };

export interface HostedLogdir extends Omit<Traits, 'followsByDefault'> {
  find(crawl: Crawl): Promise<HostFound>;
  /** Only a bucket has it. Makes or replaces the file at `path`, with a request that `send` carries out. */
  put?(path: string, body: Uint8Array<ArrayBuffer>, send: (target: Target) => Promise<void>): Promise<void>;
}

/** Undefined if the address is another host's. `url` is absent unless the address is http or https. */
export type Host = (address: { text: string; url?: URL }, context: HostContext) => HostedLogdir | undefined;

export function badAddress(cause: string, cure: string): SourceError {
  return new SourceError({ kind: 'bad-address', cause, cure });
}

/** A URL's path as decoded segments. An encoded slash stays inside its segment. */
export function segmentsOf(url: URL): string[] {
  return url.pathname.split('/').filter(Boolean).map(decodePath);
}
