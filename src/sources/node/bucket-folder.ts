import { shownUrl } from '../address';
import { badAddress } from '../hosts/host';
import { claim } from '../hosts/hosted';
import { readText, request } from '../http/request';
import type { Target } from '../http/target';
import { nodeHostOptions } from '../node-source';
import { NODE_NETWORK } from './node-network';

/** A place in a bucket that files are written to. */
export interface BucketFolder {
  /** A file's address, as a message may have it. */
  show(name: string): string;
  /** Makes or replaces the file. Throws a `SourceError`. */
  put(name: string, body: Uint8Array<ArrayBuffer>): Promise<void>;
}

const REPLY_BYTES = 16_384;

/** `folder` lies below the address, and is empty or ends in a slash. */
export function bucketFolder(address: string, folder: string): BucketFolder {
  const { put } = claim(address, nodeHostOptions(address)).logdir;
  if (!put) throw badAddress('That address cannot be written to.', 'Use a path, or an s3:// or gs:// address.');
  return {
    show: (name) => `${shownUrl(address).replace(/\/+$/, '')}/${folder}${name}`,
    put: (name, body) => put(folder + name, body, upload),
  };
}

async function upload(target: Target): Promise<void> {
  // A reply that is read to its end leaves the connection open for the next.
  await readText(await request(NODE_NETWORK, target, new AbortController().signal), REPLY_BYTES);
}
