import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { cleanAddress, hasScheme } from './address';
import { hostOptionsFrom } from './hosts/environment';
import { badAddress } from './hosts/host';
import { type HostedOptions, hostedSource } from './hosts/hosted';
import type { ListerOptions } from './listing';
import { diskSource } from './local/disk';
import { NODE_NETWORK } from './node/node-network';
import type { Source } from './source';

/** Any LOGDIR of the command line: a directory, a file, an archive or a URL. */
export function nodeSource(logdir: string, options?: ListerOptions): Source {
  const path = localPath(logdir);
  return path === undefined
    ? hostedSource(logdir, { ...nodeHostOptions(logdir), ...options })
    : diskSource(path, options);
}

/** How this machine reaches an address: by its endpoints, its proxy and its credentials. */
export function nodeHostOptions(address: string): HostedOptions {
  return {
    ...hostOptionsFrom(process.env, address),
    network: NODE_NETWORK,
    s3Profile: async () => (await import('./node/aws-profile')).profileSettings(),
  };
}

/** The path on disk that a LOGDIR names, or undefined if it names a host. */
export function localPath(logdir: string): string | undefined {
  if (existsSync(logdir)) return logdir;
  const text = cleanAddress(logdir);
  if (/^file:\/\/\//i.test(text)) return pathOfFileUrl(text);
  // A shell leaves the tilde alone in `--logdir=~/runs`.
  return hasScheme(text) ? undefined : text.replace(/^~(?=$|[/\\])/, homedir);
}

function pathOfFileUrl(url: string): string {
  try {
    return fileURLToPath(url);
  } catch {
    throw badAddress(`“${url}” is not a valid file URL.`, 'Give the plain path instead.');
  }
}
