import type { Artifact, Embedding, FileEntry, NamedFile } from '../source';

/** The entry of a file that the listing passed by, if it is there. `folder` is that of the config that names it. */
export type LookUp = (path: string, folder: string) => Promise<FileEntry | undefined>;

export function filesOfEmbedding({ tensor, metadata, sprite }: Embedding): NamedFile[] {
  return [tensor, metadata, sprite].filter((file) => file !== undefined);
}

/** The artifacts whose paths are wanted, with the files that their configs name, wherever those lie. */
export function artifactsWhere(artifacts: readonly Artifact[] = [], isWanted: (path: string) => boolean): Artifact[] {
  const own = new Set(artifacts.filter(({ role, path }) => role !== 'projected' && isWanted(path)));
  const embeddings = [...own].flatMap(({ embeddings = [] }) => embeddings);
  const named = new Set(embeddings.flatMap(filesOfEmbedding).map(({ path }) => path));
  return artifacts.filter((artifact) => own.has(artifact) || named.has(artifact.path));
}

/**
 * The artifacts whose bytes `serve`, `publish` and snapshots hand on. A config in which nothing was understood is held
 * back, since it could be any file.
 */
export function passedOn(artifacts: readonly Artifact[] = []): Artifact[] {
  return artifacts.filter(
    ({ role, embeddings, checkpoint }) =>
      role !== 'undrawn' && (role !== 'projector' || embeddings?.length || checkpoint),
  );
}
