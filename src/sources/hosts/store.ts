import { isInside } from '../address';
import { Bystanders } from '../artifacts/bystanders';
import { baseName, isWorthListing, MANIFEST_NAME } from '../event-files';
import { checkFileCount, type FailureKind, failureOf, type FileEntry, SourceError } from '../source';
import type { Crawl } from './crawl';
import type { HostFound, UrlLocation } from './host';
import { findLoneFile, isNamedAsFile } from './lone-file';
import { foundInManifest, parseManifest } from './manifest';

export type StoredObject = Omit<FileEntry, 'path' | 'location'> & { key: string };

/** A host that lists whole keys by their prefix: a bucket or a repository. */
export interface Store {
  /** How a message names a key, such as `gs://bucket/key`. */
  show(key: string): string;
  locate(key: string, version?: string): UrlLocation;
  /** `prefix` is empty or ends in a slash. */
  list(prefix: string, crawl: Crawl, take: (object: StoredObject) => void): Promise<void>;
}

/** The logdir that a key names, given that it may end in a slash or in the manifest's name. */
export function rootKey(key: string): string {
  return (baseName(key) === MANIFEST_NAME ? key.slice(0, -MANIFEST_NAME.length) : key).replace(/(?<!\/)\/+$/, '');
}

export function keyIn(root: string, path: string): string {
  return root === '' ? path : `${root}/${path}`;
}

/** `root` may be a folder or a file. Where listing is forbidden but reading is not, a manifest stands in. */
export async function findInStore(store: Store, root: string, crawl: Crawl): Promise<HostFound> {
  const prefix = keyIn(root, '');
  const asFile = (): Promise<HostFound> => findLoneFile(baseName(root), store.locate(root), crawl);
  const asManifest = async (): Promise<HostFound | undefined> => {
    const manifest = parseManifest((await crawl.get(store.locate(prefix + MANIFEST_NAME))).text);
    return manifest && foundInManifest(manifest, (path) => store.locate(prefix + path));
  };

  const file = isNamedAsFile(root) ? await asFile().catch(unless('not-found', 'private')) : undefined;
  if (file) return file;
  try {
    return await asFolder(store, prefix, crawl);
  } catch (error) {
    const { kind } = failureOf(error);
    const missing = unless('not-found', 'private', 'cors', 'host-error');
    let found = kind === 'private' ? await asManifest().catch(missing) : undefined;
    if ((kind === 'private' || kind === 'not-found') && root !== '') found ??= await asFile().catch(missing);
    if (found) return found;
    throw error;
  }
}

async function asFolder(store: Store, prefix: string, crawl: Crawl): Promise<HostFound> {
  const files: FileEntry[] = [];
  const bystanders = new Bystanders();
  let exists = prefix === '';
  await store.list(prefix, crawl, ({ key, ...facts }) => {
    exists = true;
    if (!key.startsWith(prefix) || key.endsWith('_$folder$')) return;
    // Joining paths carelessly leaves doubled slashes in keys.
    const path = key.slice(prefix.length).split('/').filter(Boolean).join('/');
    if (!isInside(path)) return;
    const entry = (): FileEntry => ({ path, location: store.locate(key, facts.version), ...facts });
    if (isWorthListing(path)) checkFileCount(files.push(entry()));
    else bystanders.add(path, entry);
  });
  if (exists) return { files, failures: [], lookUp: bystanders.lookUp };
  const cause = `Nothing is stored under ${store.show(prefix)}.`;
  throw new SourceError({ kind: 'not-found', cause, cure: 'Check the path: capitals count.' });
}

/** For `catch`: these failures mean "try the next way", and the rest are passed on. */
export function unless(...kinds: FailureKind[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof SourceError && kinds.includes(error.failure.kind)) return undefined;
    throw error;
  };
}
