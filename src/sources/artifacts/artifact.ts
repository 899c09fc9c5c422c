import type { EmbeddingConfig } from '../../format/decode/projector-config';
import type { FileEntry } from '../source';

// An artifact is a file beside the event files that a panel decodes when it is shown.

/** `projected` is a file that a projector's config names. What is `undrawn` is only listed: never read or passed on. */
export const ARTIFACT_ROLES = ['trace', 'projector', 'projected', 'undrawn'] as const;
export type ArtifactRole = (typeof ARTIFACT_ROLES)[number];

/** A path in a config: that of an artifact, or why it leads to none, as sentences. */
export type NamedFile = { path: string; problem?: undefined } | { path?: undefined; problem: string };

export interface Embedding extends Pick<EmbeddingConfig, 'name' | 'shape' | 'spriteCell'> {
  /** Absent where the tensor is a variable of a checkpoint. */
  tensor?: NamedFile;
  metadata?: NamedFile;
  sprite?: NamedFile;
}

export interface Artifact extends FileEntry {
  role: ArtifactRole;
  /** Of a `projector`, in the order written. Entries may repeat. */
  embeddings?: Embedding[];
  /** Of a `projector`, as written. It is never followed. */
  checkpoint?: string;
  /** Why a `projector` could not be read whole, as sentences that name no place outside the logdir. */
  problem?: string;
}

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
